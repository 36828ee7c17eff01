"""Batched products and solvers for NumPy, PyTorch, CuPy and JAX arrays.

A function runs where its arrays are, in their library's current stream, and returns an array of that library.
"""

import pathlib as _pathlib
import typing as _typing

from numpy.linalg import LinAlgError

from . import _core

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

_Function = _typing.TypeVar("_Function", bound=_typing.Callable[..., _typing.Any])


def _picklable(function: _Function) -> _Function:
    def call(*arguments: object, **keywords: object) -> object:
        return function(*arguments, **keywords)

    call.__name__ = call.__qualname__ = function.__name__
    call.__doc__ = function.__doc__
    return _typing.cast(_Function, call)


cholesky = _picklable(_core.cholesky)
inv = _picklable(_core.inv)
linear = _picklable(_core.linear)
matmul = _picklable(_core.matmul)
solve = _picklable(_core.solve)
solve_triangular = _picklable(_core.solve_triangular)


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
