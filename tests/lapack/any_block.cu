// The solvers in a block of unknown size, which may have 1,024 threads.
#include <inlay/inlay.cuh>

namespace inlay::test {

__global__ void cholesky_of_any_order(float* a, float* b, int* info, int n) {
  *info = posv(this_block(), lower(matrix(a, n, n)), matrix(b, n, n));
}

__global__ void lu_of_any_order(double* a, int* pivots, double* b, int n) {
  pivots[n] = gesv(this_block(), matrix(a, n, n), vector(pivots, n), vector(b, n));
}

__global__ void cholesky_in_shared(int* info) {
  const auto a = matrix<48, 48>(dynamic_shared<double>());
  *info = potrf(this_block(), lower(a));
}

}  // namespace inlay::test
