// The smallest products are as fast as the blocks that a multiprocessor holds: 32 registers allow eight
// blocks of 256 threads, and 40 allow six.
#pragma once

#include <inlay/compat/glass.cuh>

template <class T>
__global__ void quickstart(T* a, T* b, T* c, int m, int n, int k) {
  const size_t item = blockIdx.x;
  glass::gemm(m, n, k, T{1}, a + item * m * k, b + item * k * n, T{0}, c + item * m * n);
}
