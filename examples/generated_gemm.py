"""Generates a block's product through the C API, links it into a kernel, and runs that with CuPy.

python examples/generated_gemm.py $prefix/lib/inlay/libmathdx.so.0
"""

import argparse
import ctypes
import sys
from ctypes import byref, c_longlong, c_size_t
from pathlib import Path

import cupy
from cuda.core import Linker, LinkerOptions, ObjectCode, Program, ProgramOptions

# From libcublasdx.h and libcommondx.h.
FUNCTION, SIZE, PRECISION, SM, EXECUTION, BLOCK_DIM, API, ARRANGEMENT = 0, 1, 3, 4, 5, 6, 9, 10
MM, F32, BLOCK, ON_POINTERS, ROW_MAJOR, SYMBOL_NAME = 0, 5, 1, 0, 1, 0

N, THREADS, COUNT = 24, 64, 1000
KERNEL = f"""
extern "C" __device__ void my_gemm(float* alpha, float* a, float* b, float* beta, float* c);

extern "C" __global__ void __launch_bounds__({THREADS}) cube(const float* from, float* to) {{
  __shared__ float x[{N * N}], square[{N * N}];
  float one = 1, zero = 0;
  for (int i = threadIdx.x; i < {N * N}; i += {THREADS}) x[i] = from[blockIdx.x * {N * N} + i];
  __syncthreads();
  my_gemm(&one, x, x, &zero, square);
  __syncthreads();
  my_gemm(&one, square, x, &zero, to + blockIdx.x * {N * N});
}}
"""


def generate(library: ctypes.CDLL, capability: int) -> bytes:
    def call(name: str, *arguments: object) -> None:
        if getattr(library, name)(*arguments) != 0:
            cause = ctypes.create_string_buffer(4096)
            library.commondxGetLastErrorStr(byref(ctypes.c_int()), c_size_t(len(cause)), cause)
            sys.exit(cause.value.decode())

    gemm = c_longlong()
    call("cublasdxCreateDescriptor", byref(gemm))
    for operator, values in (
        (FUNCTION, [MM]),
        (SIZE, [N, N, N]),
        (PRECISION, [F32]),
        (ARRANGEMENT, [ROW_MAJOR] * 3),
        (SM, [10 * capability]),
        (EXECUTION, [BLOCK]),
        (BLOCK_DIM, [THREADS, 1, 1]),
        (API, [ON_POINTERS]),
    ):
        array = (c_longlong * len(values))(*values)
        call("cublasdxSetOperatorInt64s", gemm, operator, c_size_t(len(values)), array)
    call("cublasdxSetOptionStr", gemm, SYMBOL_NAME, b"my_gemm")

    size = c_size_t()
    call("cublasdxGetLTOIRSize", gemm, byref(size))
    code = ctypes.create_string_buffer(size.value)
    call("cublasdxGetLTOIR", gemm, size, code)
    call("cublasdxDestroyDescriptor", gemm)
    return code.raw


def link(function: bytes, capability: int) -> bytes:
    arch = f"sm_{capability}"
    options = ProgramOptions(arch=arch, link_time_optimization=True, relocatable_device_code=True)
    parts = Program(KERNEL, "c++", options).compile("ltoir"), ObjectCode.from_ltoir(function)
    linker = Linker(*parts, options=LinkerOptions(arch=arch, link_time_optimization=True))
    return bytes(linker.link("cubin").code)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="Inlay's libmathdx.so.0")
    library = ctypes.CDLL(str(parser.parse_args().library.resolve()))
    capability = int(cupy.cuda.Device().compute_capability)
    module = cupy.cuda.Module()
    module.load(link(generate(library, capability), capability))

    # Small integers, whose products are exact.
    x = cupy.random.randint(-9, 10, (COUNT, N, N)).astype(cupy.float32)
    cubes = cupy.full_like(x, cupy.nan)
    module.get_function("cube")((COUNT,), (THREADS,), (x, cubes))
    if not cupy.array_equal(cubes, x.astype(float) @ x @ x):
        sys.exit("Failure")
    print("Success")


if __name__ == "__main__":
    main()
