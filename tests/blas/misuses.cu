// Calls that the BLAS routines refuse at compile time, a case for each static_assert.

#include <inlay/inlay.cuh>

namespace inlay::test {

__global__ void misuse(float* data, Complex<float>* complex, [[maybe_unused]] int* integers) {
  [[maybe_unused]] const auto warp = this_warp();
  [[maybe_unused]] const auto square = matrix<2, 2>(data);
  [[maybe_unused]] const auto wide = matrix<2, 3>(data);
  [[maybe_unused]] const auto pair = vector<2>(data);
  [[maybe_unused]] const auto z = matrix<2, 2>(complex);

#if defined(TOO_FEW_FACTORS)
  // error: The factors are a vector with one element for each row or column that they scale.
  scaled_cols(wide, pair);
#endif
#if defined(SCALED_OUTPUT)
  // error: A scaled view cannot be an output: scale an input instead.
  scal(warp, 2, scaled_rows(square, pair));
#endif
#if defined(UNIT_OUTPUT)
  // error: A product writes its output's diagonal: use lower() or upper().
  gemm(warp, 1, square, square, 0, unit_lower(square));
#endif
#if defined(SYRK_INTO_A_WHOLE)
  // error: A symmetric update writes one triangle: pass lower(c) or upper(c).
  syrk(warp, 1, wide, 0, square);
#endif
#if defined(COMPLEX_ALPHA_OF_HERK)
  // error: A Hermitian update takes a real beta, and herk a real alpha too.
  herk(warp, *complex, z, 0, lower(z));
#endif
#if defined(COMPLEX_DIAGONAL_OF_HERK)
  // error: herk takes a real diagonal: use gemm for a complex one.
  herk(warp, 1, z, vector<2>(complex), 0, lower(z));
#endif
#if defined(SYMM_WITHOUT_A_TRIANGLE)
  // error: One of the two factors is the symmetric one: pass it as lower() or upper().
  symm(warp, 1, square, square, 0, square);
#endif
#if defined(UNIT_SYMM)
  // error: A symmetric matrix stores its diagonal: use lower() or upper().
  symm(warp, 1, unit_upper(square), square, 0, square);
#endif
#if defined(TRMM_WITHOUT_A_TRIANGLE)
  // error: One of the two factors is the triangular one: pass it as lower(), upper(), unit_lower() or
  // unit_upper().
  trmm(warp, 1, square, square);
#endif
#if defined(TRMM_OF_A_TRAPEZOID)
  // error: This triangle must be square: take a submatrix() of it.
  trmm(warp, 1, lower(wide), square);
#endif
#if defined(TRMM_IN_PLACE_IN_A_TEAM)
  // error: This routine synchronises its threads, which a team cannot: use a group, warps or a block.
  trmm(this_team<3>(), 1, lower(square), wide);
#endif
#if defined(TRMV_OF_A_MATRIX)
  // error: trmv takes a triangle such as lower(a), and x from inlay::vector: use trmm for a matrix.
  trmv(warp, lower(square), wide);
#endif
#if defined(GER_OF_TWO_SIZES)
  // error: ger takes a vector x for A's rows and a vector y for its columns: use gemm for matrices.
  ger(warp, 1, pair, pair, wide);
#endif
#if defined(SUM_OF_A_MATRIX)
  // error: A reduction takes one column: use inlay::vector, or submatrix() with Int<1> columns.
  sum(warp, square);
#endif
#if defined(DOT_OF_TWO_SIZES)
  // error: dot takes vectors of one size.
  dot(warp, pair, vector<3>(data));
#endif
#if defined(NORM_OF_INTEGERS)
  // error: nrm2, asum and iamax take floating-point elements: use converted<float>(x).
  nrm2(warp, vector<2>(integers));
#endif
#if defined(COMPLEX_COSINE)
  // error: rot takes floating-point views and a real cosine.
  rot(warp, z, z, *complex, 0);
#endif
#if defined(ROTG_OF_INTEGERS)
  // error: rotg takes float, double or their complex forms: convert a and b.
  rotg(3, 4);
#endif
}

}  // namespace inlay::test
