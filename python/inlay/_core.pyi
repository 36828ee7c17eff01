from typing import Any, Literal, Protocol, TypeAlias, TypeVar, overload

from numpy.typing import ArrayLike, NDArray

class _HasShape(Protocol):
    @property
    def shape(self) -> Any: ...

_Array = TypeVar("_Array", bound=_HasShape)
_Precision: TypeAlias = Literal["native", "tf32", "fp16", "bf16"]
_Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu"] | None
_Backend: TypeAlias = Literal["auto", "inlay", "cublas", "cpu"]
_SolverBackend: TypeAlias = Literal["auto", "inlay", "cpu"]

version: str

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
def matmul(
    a: ArrayLike,
    b: ArrayLike,
    *,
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
def linear(
    x: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    activation: _Activation = None,
    precision: _Precision = "native",
    mantissa_bits: int = 0,
    backend: _Backend = "auto",
) -> NDArray[Any]: ...
@overload
def cholesky(
    a: _Array, *, upper: bool = False, check: bool = True, backend: _SolverBackend = "auto"
) -> _Array: ...
@overload
def cholesky(
    a: ArrayLike, *, upper: bool = False, check: bool = True, backend: _SolverBackend = "auto"
) -> NDArray[Any]: ...
@overload
def solve(a: _Array, b: _Array, *, check: bool = True, backend: _SolverBackend = "auto") -> _Array: ...
@overload
def solve(
    a: ArrayLike, b: ArrayLike, *, check: bool = True, backend: _SolverBackend = "auto"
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
def solve_triangular(
    a: ArrayLike,
    b: ArrayLike,
    *,
    lower: bool = False,
    unit_diagonal: bool = False,
    check: bool = True,
    backend: _SolverBackend = "auto",
) -> NDArray[Any]: ...
@overload
def inv(a: _Array, *, check: bool = True, backend: _SolverBackend = "auto") -> _Array: ...
@overload
def inv(a: ArrayLike, *, check: bool = True, backend: _SolverBackend = "auto") -> NDArray[Any]: ...
def last_report() -> tuple[str, str, bool] | None: ...
