// The solvers with compile-time sizes, their views, and the batched kernels that call them.
#include "lapack/kernels.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

TEST(FixedSize, InOneThread) {
  check_hard<Solve<Solver::posv, double, OneThread, 5, 2>>(3, SolveCase(5, 2, 5), 3);
  check_hard<Solve<Solver::inverse, Complex<float>, OneThread, 3, 3>>(3, SolveCase(3, 3, 5), 3);
}
TEST(FixedSize, LuInAWarp) { check_hard<Solve<Solver::gesv, double, Group<32>, 9, 1>>(64, SolveCase(9), 2); }
TEST(FixedSize, CholeskyInABlock) {
  check_hard<Solve<Solver::posv, float, Block<48>, 12, 1>>(48, SolveCase(12));
}
TEST(FixedSize, UpperTriangle) {
  check_hard<Solve<Solver::trsm, double, Group<4>, 6, 7, false, false>>(8, SolveCase(6, 7), 2);
}

template <class T, bool ByRows = false>
using Packed = detail::OperandForm<T, T, ByRows ? detail::Order::row_major : detail::Order::col_major,
                                   detail::Items::packed, 16, false>;

/// Groups in lockstep, of which one fails, and a last block that is not full.
template <Solver R, int N, int Team, int Leading, int Gap>
void check_staged() {
  constexpr int count = 32 / Team;
  using A = detail::Staged<Packed<float, true>, N, N, Leading, count, Gap,
                           is_cholesky(R) ? detail::Needed::lower : detail::Needed::all>;
  using P = detail::Staged<Packed<int>, N, 1, N, count>;
  using B = detail::Staged<Packed<float>, N, 1, N, count>;
  SolveCase given(N, 1, count + 3);
  given.spoiled = 2;
  check_solve({R, detail::type_of<float>(), true}, given, [](const SystemArguments& arguments) {
    launch(detail::staged_solve_kernel<R, true, false, false, Team, count, A, P, B>,
           {2, 32, A::bytes + P::bytes + B::bytes}, arguments);
  });
}

TEST(Staged, CholeskyWithPaddedLines) { check_staged<Solver::posv, 16, 4, 20, 4>(); }
TEST(Staged, LuWithGapsBetweenItems) { check_staged<Solver::gesv, 6, 2, 6, 8>(); }

/// The tile has one whole panel, and its bound would allow four.
__global__ void solve_in_last_tile(const float* a, float* b) {
  trsv(this_warp(), unit_upper(tile<64, 64>(matrix<80, 80>(a), 1, 1)), tile<64, 1>(vector<80>(b), 1, 0));
}

TEST(FixedSize, AClippedTileEndsOnAPanel) {
  const DeviceArray<float> a(std::vector<float>(std::size_t{80} * 80, 1));
  std::vector<float> wanted(128, 1);
  const DeviceArray<float> b(wanted);
  launch(solve_in_last_tile, {1, 32}, a.data(), b.data());
  for (int i = 64; i < 79; ++i) wanted[i] = 0;
  EXPECT_EQ(b.to_host(), wanted);
}

using Z = Complex<float>;

/// Each column of x, or row for the right side, starts as the product of A's form with (1, i).
__global__ void solve_through_views(Z* data, int* integers) {
  const auto thread = this_thread();
  const auto x = [&](long i) { return vector<2>(data + 12 + 2 * i); };
  const auto triangle = upper(matrix<2, 2>(data));
  trsm(thread, Z{0, 1}, transposed(x(0)), triangle);
  trsv(thread, conjugated(transposed(triangle)), x(1));
  integers[2] = posv(thread, upper(matrix<2, 2>(data + 4)), x(2));
  const auto general = matrix<2, 2>(data + 8);
  integers[3] = getrf(thread, general, vector<2>(integers));
  getrs_transposed(thread, conjugated(general), vector<2>(integers), x(3));
  trsm(thread, 0, lower(matrix<2, 2>(data)), x(4));
}

TEST(FixedSize, SidesTrianglesAndConjugates) {
  const Z nan{std::numeric_limits<float>::quiet_NaN(), 0};
  const DeviceArray<Z> data({{0, 2}, nan,     {1, 1},  {4, 0},  // a triangle
                             {4, 0}, nan,     {2, 2},  {6, 0},  // Hermitian
                             {1, 0}, {0, 2},  {3, 0},  {4, 2},  // general
                             {2, 0}, {5, -1}, {0, -2}, {1, 3}, {2, 2}, {2, 4}, {3, 0}, {5, 4}, nan, nan});
  const DeviceArray<int> integers({-1, -1, -1, -1});
  launch(solve_through_views, {1, 1}, data.data(), integers.data());
  const std::vector<Z> result = data.to_host();
  for (int i = 0; i < 10; ++i) {
    EXPECT_NEAR(result[12 + i].real, i < 8 && i % 2 == 0 ? 1 : 0, 1e-6) << i;
    EXPECT_NEAR(result[12 + i].imag, i < 8 && i % 2 == 1 ? 1 : 0, 1e-6) << i;
  }
  EXPECT_EQ(integers.to_host(), (std::vector<int>{2, 2, 0, 0}));
}

}  // namespace
}  // namespace inlay::test
