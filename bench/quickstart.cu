// GLASS's quickstart kernel: a block multiplies one problem in global memory. It compiles against any
// glass.cuh, and quickstart.py times the cubins.

#include "glass.cuh"

#define ANY_SIZE(T)                                                                         \
  extern "C" __global__ void runtime_##T(T* a, T* b, T* c, int m, int n, int k) {           \
    const size_t item = blockIdx.x;                                                         \
    glass::gemm(m, n, k, T{1}, a + item * m * k, b + item * k * n, T{0}, c + item * m * n); \
  }

#define FIXED_SIZE(T, N)                                                  \
  extern "C" __global__ void fixed_##T##_##N(T* a, T* b, T* c) {          \
    const size_t first = size_t{blockIdx.x} * (N) * (N);                  \
    glass::gemm<T, N, N, N>(T{1}, a + first, b + first, T{0}, c + first); \
  }

// clang-format off
#define KERNELS(T) ANY_SIZE(T) \
  FIXED_SIZE(T, 2) FIXED_SIZE(T, 3) FIXED_SIZE(T, 4) FIXED_SIZE(T, 5) FIXED_SIZE(T, 6) FIXED_SIZE(T, 7) \
  FIXED_SIZE(T, 8) FIXED_SIZE(T, 9) FIXED_SIZE(T, 12) FIXED_SIZE(T, 16) FIXED_SIZE(T, 24) FIXED_SIZE(T, 27) \
  FIXED_SIZE(T, 32) FIXED_SIZE(T, 35) FIXED_SIZE(T, 48) FIXED_SIZE(T, 64)
// clang-format on

KERNELS(float)
KERNELS(double)
