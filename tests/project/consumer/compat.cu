#include <glass.cuh>

__global__ void square_with_glass(float* a, float* c) { glass::gemm<float, 2, 2, 2>(1.f, a, a, 0.f, c); }
