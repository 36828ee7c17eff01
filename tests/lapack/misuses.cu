// Calls that the solvers refuse at compile time.

#include <inlay/lapack/cholesky.cuh>
#include <inlay/lapack/ldlt_pivoted.cuh>
#include <inlay/lapack/lu.cuh>

namespace inlay::test {

__global__ void misuse_solvers(float* data, int* integers) {
  [[maybe_unused]] const auto thread = this_thread();
  [[maybe_unused]] const auto square = matrix<2, 2>(data);
  [[maybe_unused]] const auto wide = matrix<2, 3>(data);
  [[maybe_unused]] const auto pivots = vector<2>(integers);

#if defined(NO_TRIANGLE)
  // error: Say which triangle holds the matrix: pass lower(a) or upper(a).
  trsm(thread, 1, square, wide);
#endif
#if defined(UNIT_CHOLESKY)
  // error: Cholesky needs the diagonal: pass lower(a) or upper(a).
  potrf(thread, unit_lower(square));
#endif
#if defined(NOT_SQUARE)
  // error: The matrix must be square: take a submatrix().
  getrf(thread, wide, pivots);
#endif
#if defined(INTEGERS)
  // error: Solvers take float, double and their complex forms: copy() other types into one of those.
  getrf(thread, matrix<2, 2>(integers), pivots);
#endif
#if defined(TEAM)
  // error: This routine synchronises its threads, which a team cannot: use a group, warps or a block.
  potrf(this_team<3>(), lower(square));
#endif
#if defined(SHORT_SIDES)
  // error: The right-hand sides must have the matrix's rows: check the shapes, or use transposed().
  trsm(thread, 1, lower(square), transposed(wide));
#endif
#if defined(REAL_PIVOTS)
  // error: Pivots are an inlay::vector of integers, one for each row.
  getrf(thread, square, vector<2>(data));
#endif
#if defined(WHOLE_LDLT)
  // error: LDLT takes one triangle of the matrix: pass lower(a) or upper(a).
  ldlt(thread, square);
#endif
#if defined(UNIT_LDLT)
  // error: LDLT keeps D on the diagonal: pass lower(a) or upper(a).
  ldlt(thread, unit_lower(square));
#endif
#if defined(UNSIGNED_LDLT_PIVOTS)
  // error: LDLT's pivots may be negative: use a vector of int.
  ldlt(thread, lower(square), vector<2>(reinterpret_cast<unsigned*>(integers)));
#endif
}

}  // namespace inlay::test
