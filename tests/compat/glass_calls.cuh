// The calls that GLASS's quickstart makes, in kernels that know nothing of Inlay.
#pragma once

#include "glass.cuh"

namespace quickstart {

template <class T>
__global__ void multiply(T* a, T* b, T* c, int m, int n, int k) {
  glass::gemm(m, n, k, 1.f, a, b, 0.f, c);
}

/// Each call overwrites what the one before it read or wrote, which needs their closing barriers.
template <class T>
__global__ void six_by_six(T* a, T* b, T* c) {
  glass::gemm<float, 6, 6, 6>(1.f, a, b, 0.f, c);
  glass::gemv<float, 6, 6>(1.f, a, b, 0.f, c);
  glass::axpy<float, 36>(1.5f, a, b);
}

template <class T>
__global__ void vectors(T* a, T* x, T* y, int m, int n) {
  glass::gemv(m, n, 1.f, a, x, 0.f, y);
  glass::axpy(n, 1.5f, x, y);
}

}  // namespace quickstart
