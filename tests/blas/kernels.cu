// Kernels that must compile for every target and keep their sums in registers. A block of unknown size may
// have 1,024 threads, and so 64 registers each.
#include <inlay/inlay.cuh>

using namespace inlay;

template <class A, class C>
__global__ void any_block(const A* a, const A* b, C* c, int m, int n, int k, int leading) {
  gemm(this_block(), 2, transposed(matrix(a, k, m, leading)), matrix(b, k, n, leading), 3, matrix(c, m, n));
}
template __global__ void any_block(const float*, const float*, float*, int, int, int, int);
template __global__ void any_block(const double*, const double*, double*, int, int, int, int);
template __global__ void any_block(const BFloat16*, const BFloat16*, float*, int, int, int, int);
template __global__ void any_block(const signed char*, const signed char*, int*, int, int, int, int);

__global__ void any_block_of_fixed_sizes(const Float8E4M3* a, const Half* b, Half* c) {
  gemm(this_block(), 1, matrix<48, 35>(a), matrix<35, 40>(b), 0, matrix<48, 40>(c));
}

__global__ void in_registers(float* out) {
  float a[9];
  float c[9];
  copy(this_thread(), matrix<3, 3>(out + 9 * threadIdx.x), matrix<3, 3>(a));
  gemm(this_thread(), 1, matrix<3, 3>(a), transposed(matrix<3, 3>(a)), 0, matrix<3, 3>(c));
  copy(this_thread(), matrix<3, 3>(c), matrix<3, 3>(out + 9 * threadIdx.x));
}

__global__ void chained(const Half* x, Half* y) {
  const auto first = product(this_warp(), matrix<16, 32>(x), matrix<32, 32>(x), WholeRows{});
  store(product(this_warp(), converted<Half>(first), matrix<32, 8>(x)), matrix<16, 8>(y));
}
