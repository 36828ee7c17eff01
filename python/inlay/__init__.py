"""Batched products and solvers for NumPy, PyTorch, CuPy and JAX arrays.

A function runs where its arrays are, in their library's current stream, and returns an array of that library.
"""

import pathlib as _pathlib
import typing as _typing

from numpy.linalg import LinAlgError

from . import _core
from ._core import cholesky, inv, linear, matmul, solve, solve_triangular

__all__ = [
    "LinAlgError",
    "Report",
    "cholesky",
    "get_include",
    "inv",
    "last_report",
    "linear",
    "matmul",
    "solve",
    "solve_triangular",
]
__version__: str = _core.version


class Report(_typing.NamedTuple):
    """Which backend ran a call, and why."""

    backend: str
    reason: str
    is_emulated: bool


def last_report() -> Report | None:
    """The report of this thread's latest call that ran, or None if there has been none."""
    fields = _core.last_report()
    return None if fields is None else Report(*fields)


def get_include() -> str:
    """The folder to put on a kernel's include path for <inlay/inlay.cuh>."""
    return str(_pathlib.Path(__file__).parent.absolute() / "include")
