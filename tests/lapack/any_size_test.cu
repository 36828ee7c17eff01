// The solvers with sizes that only the run knows.
#include <cmath>

#include "lapack/kernels.cuh"

namespace inlay::test {
namespace {

using Cholesky = Solve<Solver::posv, float, AnyBlock>;
using Lu = Solve<Solver::gesv, float, AnyBlock>;

/// The orders reach every form of panel: in one warp, in several, and in memory.
template <class S>
void check_any_block() {
  for (const SolveCase& given :
       {SolveCase(0), SolveCase(1, 0), SolveCase(5, 40), SolveCase(32, 1, 1), SolveCase(70, 3, 1)}) {
    const Solved expected = check<S>(1, given);
    for (const dim3 block : {dim3(7), dim3(33), dim3(5, 20)}) EXPECT_TRUE(check<S>(block, given) == expected);
  }
  check<S>(1024, SolveCase(37, 2, 1));
  check_hard<S>(64, SolveCase(40, 2));
}

TEST(AnySize, CholeskyGivesTheSameBitsInAnyBlock) { check_any_block<Cholesky>(); }
TEST(AnySize, LuGivesTheSameBitsInAnyBlock) { check_any_block<Lu>(); }

TEST(AnySize, ComplexCholeskyInWarps) {
  check_hard<Solve<Solver::posv, Complex<double>, TwoWarps, 0, 1, true>>(128, SolveCase(21, 1), 2);
}
TEST(AnySize, LuInAGroup) {
  check_hard<Solve<Solver::gesv, double, Group<4>, 0, 1, true>>(12, SolveCase(19, 1, 4), 3);
}

TEST(AnySize, UpperUnitTriangle) {
  using S = Solve<Solver::trsm, Complex<float>, Group<32>, 0, 0, true, false, true>;
  for (const SolveCase& given : {SolveCase(3, 2), SolveCase(16, 35), SolveCase(45, 2)})
    check<S>(64, given, 2);
}

TEST(AnySize, TinyAndHugeMatrices) {
  for (const double size : {1e-37, 3e37}) {
    SolveCase given(3, 2);
    given.size = size;
    given.condition = 50;
    check<Cholesky>(32, given);
    check<Lu>(32, given);
  }
}

TEST(AnySize, SubnormalPivots) {
  SolveCase given(2);
  given.size = 0x1p-140;
  given.element = [](int row, int col) { return row != col ? 2 : row == 0 ? 4 : 5; };
  using Factor = Solve<Solver::potrf, float, OneThread, 2>;
  EXPECT_EQ(check<Factor>(1, given).a, (std::vector<std::complex<double>>{0x1p-69, 0x1p-70, -1, 0x1p-69}));
  using Eliminate = Solve<Solver::getrf, float, OneThread, 2>;
  EXPECT_EQ(check<Eliminate>(1, given).a,
            (std::vector<std::complex<double>>{0x1p-138, 0.5, 0x1p-139, 0x1p-138}));
}

TEST(AnySize, CholeskyOfALeadingBlockIsExact) {
  SolveCase given(4);
  given.padding = 1;
  given.element = [](int row, int col) { return row == col ? 2 : 0; };
  const Solved solved = check<Cholesky>(256, given);
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(solved.a[i * 5].real(), std::sqrt(2.F));
}

/// The first step sends row 0 to the end. It then ties with row 1, which is now the earlier.
TEST(AnySize, TiesGoToTheEarlierRow) {
  for (const int n : {3, 40}) {
    SolveCase given(n);
    given.element = [n](int row, int col) {
      if (col < 2) return (col == 0 ? row == n - 1 : row < 2) ? 1 : 0;
      return row == (col == n - 1 ? 0 : col) ? 1 : 0;
    };
    for (const unsigned threads : {1, 64}) {
      const Solved solved = check<Lu>(threads, given);
      EXPECT_EQ(solved.pivots[0], n);
      EXPECT_EQ(solved.pivots[1], 2);
    }
  }
}

/// M + JᵀDJ with a norm near 1e8 and eigenvalues near 3e-4, which rounding makes indefinite.
TEST(AnySize, APivotFloorKeepsTheFactorFinite) {
  for (const int n : {27, 70}) {
    SolveCase given(n, 1, 1);
    given.element = [](int row, int col) {
      double sum = row == col ? 3e-4 : 0;
      for (int k = 1; k <= 5; ++k)
        sum += 4e6 * std::sin(k * (row + 0.7) * (row + k)) * std::sin(k * (col + 0.7) * (col + k));
      return sum;
    };
    for (const double floor : {1e-15, 1e-4}) {
      given.pivot_floor = floor;
      const Solved solved = check<Cholesky>(64, given);
      int raised = 0;
      for (int i = 0; i < n; ++i)
        raised += solved.a[i * (n + 1L)].real() == std::sqrt(static_cast<float>(floor)) ? 1 : 0;
      EXPECT_GT(raised, 1);
    }
  }
}

}  // namespace
}  // namespace inlay::test
