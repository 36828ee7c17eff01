from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

from numpy.typing import NDArray

class _HasDLPack(Protocol):
    @property
    def __dlpack__(self) -> Any: ...

_Array = TypeVar("_Array", bound=_HasDLPack)
_ForNumPy: TypeAlias = NDArray[Any] | Sequence[Any]
_Precision: TypeAlias = Literal["native", "tf32", "fp16", "bf16"]
_Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu"] | None
_Backend: TypeAlias = Literal["auto", "inlay", "cublas", "cpu"]
_SolverBackend: TypeAlias = Literal["auto", "inlay", "cpu"]

version: str

@overload
def matmul(
    a: _ForNumPy,
    b: _ForNumPy,
    *,
    precision: _Precision = "native",
    mantissa_bits: int = 0,
    backend: _Backend = "auto",
) -> NDArray[Any]: ...
@overload
def matmul(
    a: _Array,
    b: _Array,
    *,
    precision: _Precision = "native",
    mantissa_bits: int = 0,
    backend: _Backend = "auto",
) -> _Array: ...
@overload
def linear(
    x: _ForNumPy,
    weight: _ForNumPy,
    bias: _ForNumPy | None = None,
    *,
    activation: _Activation = None,
    precision: _Precision = "native",
    mantissa_bits: int = 0,
    backend: _Backend = "auto",
) -> NDArray[Any]: ...
@overload
def linear(
    x: _Array,
    weight: _Array,
    bias: _Array | None = None,
    *,
    activation: _Activation = None,
    precision: _Precision = "native",
    mantissa_bits: int = 0,
    backend: _Backend = "auto",
) -> _Array: ...
@overload
def cholesky(
    a: _ForNumPy, *, upper: bool = False, check: bool = True, backend: _SolverBackend = "auto"
) -> NDArray[Any]: ...
@overload
def cholesky(
    a: _Array, *, upper: bool = False, check: bool = True, backend: _SolverBackend = "auto"
) -> _Array: ...
@overload
def solve(
    a: _ForNumPy, b: _ForNumPy, *, check: bool = True, backend: _SolverBackend = "auto"
) -> NDArray[Any]: ...
@overload
def solve(a: _Array, b: _Array, *, check: bool = True, backend: _SolverBackend = "auto") -> _Array: ...
@overload
def solve_triangular(
    a: _ForNumPy,
    b: _ForNumPy,
    *,
    lower: bool = False,
    unit_diagonal: bool = False,
    check: bool = True,
    backend: _SolverBackend = "auto",
) -> NDArray[Any]: ...
@overload
def solve_triangular(
    a: _Array,
    b: _Array,
    *,
    lower: bool = False,
    unit_diagonal: bool = False,
    check: bool = True,
    backend: _SolverBackend = "auto",
) -> _Array: ...
@overload
def inv(a: _ForNumPy, *, check: bool = True, backend: _SolverBackend = "auto") -> NDArray[Any]: ...
@overload
def inv(a: _Array, *, check: bool = True, backend: _SolverBackend = "auto") -> _Array: ...
def last_report() -> tuple[str, str, bool] | None: ...
