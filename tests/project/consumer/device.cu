#include <inlay/inlay.cuh>

__global__ void square(const float* a, float* c) {
  const auto input = inlay::matrix<2, 2>(a);
  inlay::gemm(inlay::this_block(), 1.f, input, input, 0.f, inlay::matrix<2, 2>(c));
}
