"""How the compiled module gets at each library's arrays, streams and allocator.

No library but NumPy is imported: an array's own has been, by whoever made the array.
"""

import functools
import sys
from types import ModuleType
from typing import Any

import numpy

_HOST_DEVICES = (1, 3)  # DLPack's kDLCPU and kDLCUDAHost


class Library:
    """The array API standard, which has no streams. So a call on a GPU takes the legacy default stream, for
    which `__dlpack__()` readies an array, and waits."""

    name = "the array API"
    waits = True
    exchange: object = None

    def adopt(self, x: Any, name: str) -> Any:
        """An array whose memory holds the values of the argument `x`."""
        if getattr(x, "requires_grad", False):
            raise TypeError(f"{name} requires gradients, which Inlay does not compute: detach it first")
        return x

    def rebuild(self, x: Any) -> Any:
        """A copy of an array that cannot be used where it lies, if a copy helps."""
        return x

    def refusal(self, x: Any, name: str) -> str:
        return (
            f"{name} holds {getattr(x, 'dtype', 'elements')} on {getattr(x, 'device', 'cpu')}. "
            "Inlay takes dense, aligned arrays on the CPU or a CUDA GPU, of bool, integers, float16, "
            "bfloat16, float32, float64, complex64 or complex128"
        )

    def export(self, x: Any) -> object:
        """A DLPack capsule or an ndarray, ready for work in `stream(x)`."""
        return x.__dlpack__()

    def stream(self, x: Any) -> int:
        return 0

    def empty(self, like: Any, shape: tuple[int, ...]) -> Any:
        return like.__array_namespace__().empty(shape, dtype=like.dtype, device=like.device)

    def cast(self, x: Any, dtype: str) -> Any:
        namespace = x.__array_namespace__()
        return namespace.astype(x, getattr(namespace, dtype))

    def finish(self, result: Any) -> Any:
        """What the caller gets."""
        return result


class NumPy(Library):
    """Also takes what NumPy converts, such as lists."""

    name = "NumPy"
    waits = False

    def adopt(self, x: Any, name: str) -> Any:
        x = super().adopt(x, name)
        if isinstance(x, numpy.ma.MaskedArray):
            raise TypeError(
                f"{name} is a masked array, whose mask would be ignored: pass {name}.filled(value)"
            )
        if isinstance(x, numpy.ndarray) or not hasattr(x, "__dlpack__"):
            return numpy.asarray(x)
        if x.__dlpack_device__()[0] not in _HOST_DEVICES:
            raise TypeError(
                f"{name} is on a GPU, and Inlay cannot make a {type(x).__name__} for the result: "
                "pass it through torch.from_dlpack or cupy.from_dlpack"
            )
        return numpy.from_dlpack(x)

    def rebuild(self, x: Any) -> Any:
        return x.astype(x.dtype.newbyteorder("="), order="C") if x.dtype.kind in "iufc" else x

    def export(self, x: Any) -> object:
        return x

    def empty(self, like: Any, shape: tuple[int, ...]) -> Any:
        return numpy.empty(shape, like.dtype)

    def cast(self, x: Any, dtype: str) -> Any:
        return x.astype(dtype)

    def finish(self, result: Any) -> Any:
        return result if result.ndim else result[()]


class PyTorch(Library):
    """Where it has DLPack's C functions, the compiled module comes here only for unusual tensors."""

    name = "PyTorch"
    waits = False

    def __init__(self, torch: ModuleType) -> None:
        self.torch = torch
        self.exchange = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)

    def adopt(self, x: Any, name: str) -> Any:
        x = super().adopt(x, name)
        if x.layout != self.torch.strided or x.is_nested or x.is_meta or x.is_quantized:
            raise TypeError(self.refusal(x, name))
        if self.torch.autograd.forward_ad.unpack_dual(x).tangent is not None:
            raise TypeError(f"{name} has a tangent, and Inlay does not compute gradients: detach it first")
        return x.resolve_conj().resolve_neg()

    def rebuild(self, x: Any) -> Any:
        return x.clone()

    def export(self, x: Any) -> object:
        return self.torch.utils.dlpack.to_dlpack(x)

    def stream(self, x: Any) -> int:
        return int(self.torch.cuda.current_stream(x.device).cuda_stream)

    def empty(self, like: Any, shape: tuple[int, ...]) -> Any:
        return like.new_empty(shape)

    def cast(self, x: Any, dtype: str) -> Any:
        return x.to(getattr(self.torch, dtype))


class CuPy(Library):
    name = "CuPy"
    waits = False

    def __init__(self, cupy: ModuleType) -> None:
        self.cupy = cupy

    def export(self, x: Any) -> object:
        return x.__dlpack__(stream=-1)  # the work goes into CuPy's own stream, so there is nothing to order

    def stream(self, x: Any) -> int:
        return int(self.cupy.cuda.get_current_stream(x.data.device_id).ptr)

    def empty(self, like: Any, shape: tuple[int, ...]) -> Any:
        with like.device:
            return self.cupy.empty(shape, like.dtype)

    def cast(self, x: Any, dtype: str) -> Any:
        with x.device:
            return x.astype(dtype)


class Jax(Library):
    """JAX keeps its streams to itself."""

    name = "JAX"

    def __init__(self, jax: ModuleType) -> None:
        self.jax = jax

    def adopt(self, x: Any, name: str) -> Any:
        if isinstance(x, self.jax.core.Tracer):
            raise TypeError(f"{name} is being traced, and Inlay works under none of jit, grad and vmap")
        if len(x.devices()) > 1:
            raise TypeError(f"{name} is sharded over several devices: pass its shards one at a time")
        return x

    def export(self, x: Any) -> object:
        return x.block_until_ready().__dlpack__()

    def empty(self, like: Any, shape: tuple[int, ...]) -> Any:
        (device,) = like.devices()
        with self.jax.ensure_compile_time_eval():
            # A scalar may share its memory with the value that it was made from.
            zeros = self.jax.numpy.zeros(shape or (1,), like.dtype, device=device)
            return zeros if shape else zeros.reshape(())

    def cast(self, x: Any, dtype: str) -> Any:
        with self.jax.ensure_compile_time_eval():
            return x.astype(self.jax.dtypes.canonicalize_dtype(dtype))

    def finish(self, result: Any) -> Any:
        """JAX takes an array for immutable, so the memory that was written becomes a new one."""
        with self.jax.ensure_compile_time_eval():
            return self.jax.dlpack.from_dlpack(result)


@functools.cache
def _one(library: type[Library], *arguments: object) -> Library:
    return library(*arguments)


def library_of(kind: type) -> Library:
    """Arrays that may be arguments of one call get the same object."""
    torch, cupy, jax = (sys.modules.get(name) for name in ("torch", "cupy", "jax"))
    if torch and issubclass(kind, torch.Tensor):
        if getattr(kind, "__torch_dispatch__", None) is not getattr(torch.Tensor, "__torch_dispatch__", None):
            raise TypeError(f"a {kind.__name__} may have no memory of its own: pass a plain tensor")
        return _one(PyTorch, torch)
    if cupy and issubclass(kind, cupy.ndarray):
        return _one(CuPy, cupy)
    if jax and issubclass(kind, (jax.Array, jax.core.Tracer)):
        return _one(Jax, jax)
    is_standard = hasattr(kind, "__array_namespace__") and hasattr(kind, "__dlpack__")
    return _one(Library if is_standard and not issubclass(kind, numpy.ndarray | numpy.generic) else NumPy)
