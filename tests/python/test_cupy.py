"""CuPy's arrays, and its kernels."""

import harness
import inlay
import numpy as np
from products import Products
from solvers import Solvers

SPIN = """
extern "C" __global__ void spin() {
  for (const long long start = clock64(); clock64() - start < 400000000;) {}
}
"""
SQUARE = """
#include <inlay/inlay.cuh>

extern "C" __global__ void square(const double* a, double* c) {
  const auto x = inlay::matrix<8, 8>(a + 64 * blockIdx.x);
  inlay::gemm(inlay::this_block(), 1.0, x, x, 0.0, inlay::matrix<8, 8>(c + 64 * blockIdx.x));
}
"""


class OnGpu(Products, Solvers, harness.OnCupy):
    def test_work_goes_into_the_current_stream_without_waiting(self):
        cupy, a = self.xp, self.definite((100, 6, 6))
        spin = cupy.RawKernel(SPIN, "spin")
        for stream in (cupy.cuda.Stream(non_blocking=True), cupy.cuda.Stream.ptds):
            with stream:
                source = self.put(a)
                x = cupy.empty_like(source)
                for is_warm in (False, True):  # loading a kernel may wait
                    x.fill(0)
                    spin((1,), (1,), ())
                    x[...] = source
                    result = inlay.matmul(inlay.cholesky(x, check=False), x)
                    self.assertFalse(is_warm and stream.done)
                    self.assert_close(self.get(result), np.linalg.cholesky(a) @ a, terms=32)

    def test_a_kernel_includes_the_device_headers(self):
        cupy, a = self.xp, self.sample((5, 8, 8))
        kernel = cupy.RawKernel(SQUARE, "square", options=("-std=c++17", f"-I{inlay.get_include()}"))
        result = cupy.empty(a.shape)
        kernel((5,), (64,), (self.put(a), result))
        self.assert_close(self.get(result), a @ a)
