"""As much of CuPy as Inlay and its tests use, on the fake driver of tests/host/fake.

There, work runs only when its own stream is waited for, and memory is freed in a stream's order. So a call
that takes the wrong stream, or lets an array go too early, gives NaN or aborts.
"""

import ctypes
import os
import weakref
from ctypes import byref, c_size_t, c_void_p
from types import SimpleNamespace

import numpy as np

driver = ctypes.CDLL(os.environ["INLAY_DRIVER_LIBRARY"])
capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
devices, streams = [0], [0]


def on_device(device, function, *arguments):
    context = c_void_p()
    driver.cuDevicePrimaryCtxRetain(byref(context), device)
    driver.cuCtxPushCurrent_v2(context)
    status = function(*arguments)
    driver.cuCtxPopCurrent_v2(byref(context))
    assert status == 0, status


class Current:
    def __init__(self, stack, value):
        self.stack, self.value = stack, value

    def __enter__(self):
        self.stack.append(self.value)

    def __exit__(self, *_):
        self.stack.pop()


cuda = SimpleNamespace(
    Device=lambda device: Current(devices, device),
    ExternalStream=lambda pointer: Current(streams, pointer),
    get_current_stream=lambda device: SimpleNamespace(ptr=streams[-1]),
    is_available=lambda: True,
)


class Memory:
    """Its contents arrive in the current stream."""

    def __init__(self, contents):
        self.device_id, self.stream, self.contents = devices[-1], c_void_p(streams[-1]), contents
        self.address, self.size = c_void_p(), c_size_t(contents.nbytes)
        if contents.size:
            on_device(self.device_id, driver.cuMemAlloc_v2, byref(self.address), self.size)
            self.copy(driver.cuMemcpyHtoDAsync_v2, self.address, c_void_p(contents.ctypes.data))
            weakref.finalize(
                self, self.free, self.device_id, self.address, self.stream, contents
            ).atexit = False
        data = (self.address.value or 256, False)
        self.__array_interface__ = {**contents.__array_interface__, "data": data}

    @staticmethod
    def free(device, address, stream, contents, uploads=[]):  # noqa: B006
        uploads.append(contents)  # the copy from it may not have run yet
        on_device(device, driver.cuMemFreeAsync, address, stream)

    def copy(self, function, to, source):
        on_device(self.device_id, function, to, source, self.size, self.stream)


class ndarray:  # noqa: N801
    """`phantom` has the device's address, at which the host would fault."""

    def __init__(self, data, phantom):
        self.data, self.phantom = data, phantom
        self.shape, self.dtype, self.device = phantom.shape, phantom.dtype, cuda.Device(data.device_id)

    def __getitem__(self, index):
        return ndarray(self.data, self.phantom[index])

    def swapaxes(self, *axes):
        return ndarray(self.data, self.phantom.swapaxes(*axes))

    def astype(self, dtype):
        return array(self.get().astype(dtype))

    def get(self):
        memory = self.data
        if not self.phantom.size:
            return np.empty(self.shape, self.dtype)
        whole = np.empty_like(memory.contents)
        memory.copy(driver.cuMemcpyDtoHAsync_v2, c_void_p(whole.ctypes.data), memory.address)
        on_device(memory.device_id, driver.cuStreamSynchronize, memory.stream)
        offset = self.phantom.ctypes.data - memory.address.value
        return np.ndarray(self.shape, self.dtype, whole, offset, self.phantom.strides)

    def __dlpack__(self, stream):
        assert stream == -1
        capsule = self.phantom.__dlpack__()
        tensor = capsule_pointer(capsule, b"dltensor")
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = 2, self.data.device_id
        if self.phantom.ndim and (strides := c_void_p.from_address(tensor + 32).value):
            unsigned = [
                stride % 2**64 // self.dtype.itemsize for stride in self.phantom.strides
            ]  # as in CuPy
            (ctypes.c_uint64 * len(unsigned)).from_address(strides)[:] = unsigned
        return capsule


def array(values):
    memory = Memory(np.array(values, order="C"))
    return ndarray(memory, np.asarray(memory))


def empty(shape, dtype):
    dirt = b"\xff" * (int(np.prod(shape)) * dtype.itemsize)
    return array(np.frombuffer(dirt, dtype).reshape(shape))


def broadcast_to(x, shape):
    strides = np.broadcast_to(x.phantom, shape).strides
    return ndarray(x.data, np.lib.stride_tricks.as_strided(x.phantom, shape, strides))
