#include "reference/solve.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "reference/matrix.hpp"
#include "reference/textbook.hpp"

namespace inlay::reference {
namespace {

constexpr i64 order = 9;
constexpr std::array solver_types{Type{Real::fp32}, Type{Real::fp64}, Type{Real::fp32, true},
                                  Type{Real::fp64, true}};

/// Two systems, before and after a textbook solver. Those of `inverse` are solved for the identity.
struct Solved {
  Solved(Solver routine, Type type, Conditioning conditioning = {}, TriangularPart part = {})
      : a(type, {order, order, 2}), b(Matrix::random(type, {order, order, 2}, 2)), factors(a), x(b) {
    if (routine == Solver::trsm) {
      fill_triangular(a.operand(), part, 1, conditioning);
    } else {
      (routine == Solver::posv ? fill_positive_definite : fill_general)(a.operand(), 1, conditioning);
    }
    factors = a;
    before = {routine,      a.operand(), pivots.operand(), b.operand(), detail::no_operand, part.is_lower,
              part.is_unit, {1}};
    after = before;
    after.a = factors.operand();
    after.b = x.operand();
    for (i64 item = 0; item < 2; ++item) {
      for (i64 i = 0; routine == Solver::inverse && i < order * order; ++i) {
        set(after.b, {i % order, i / order, item}, i % order == i / order ? 1 : 0);
      }
    }
    textbook_solve(after);
  }

  Residual residual() const { return residual_of(before, after); }

  Matrix a;
  Matrix b;
  Matrix factors;
  Matrix x;
  Matrix pivots{{Real::int32}, {order, 1, 2}};
  SolveProblem before{};
  SolveProblem after{};
};

void expect_a_change_to_fail(const Solved& solved, const Operand& result) {
  const Item second{result, 1};
  const auto kept = second(order - 1, 0);
  for (const double change : {std::ldexp(1e5, -result.type.digits()), std::nan(""), HUGE_VAL}) {
    second.put(order - 1, 0, kept + change);
    EXPECT_FALSE(solved.residual().passed()) << change;
    EXPECT_EQ(solved.residual().item, 1);
  }
  second.put(order - 1, 0, kept);
}

TEST(Residual, PassesTextbookSolversAndFailsOneWrongElement) {
  for (const Type type : solver_types) {
    for (const Solver routine : {Solver::trsm, Solver::posv, Solver::gesv, Solver::inverse}) {
      SCOPED_TRACE(static_cast<int>(routine));
      EXPECT_TRUE(Solved(routine, type, {1e5, 1e3}).residual().passed());
      const Solved solved(routine, type, {3});
      EXPECT_GT(solved.residual().scaled, 0.01);
      EXPECT_LT(solved.residual().scaled, 5);
      expect_a_change_to_fail(solved, solved.after.b);
      if (writes_a(routine)) expect_a_change_to_fail(solved, solved.after.a);
    }
  }
}

TEST(Residual, TakesTheTriangleAndAlphaIntoAccount) {
  Solved solved(Solver::trsm, solver_types[2], {}, {.is_lower = false, .is_unit = true});
  EXPECT_TRUE(std::isnan(get(solved.before.a, {1, 1}).real()));
  EXPECT_TRUE(std::isnan(get(solved.before.a, {1, 0}).real()));
  EXPECT_TRUE(solved.residual().passed());
  solved.before.alpha = {1, 0.01};
  EXPECT_FALSE(solved.residual().passed());
}

TEST(Residual, FailsWrongPivotsAndRefusesWrongShapes) {
  const Solved solved(Solver::gesv, {Real::fp64});
  const Item pivots{solved.after.pivots};
  for (const double pivot : {pivots(0, 0) == 2.0 ? 3.0 : 2.0, 0.0, order + 1.0}) {
    pivots.put(0, 0, pivot);
    EXPECT_FALSE(solved.residual().passed());
  }
  EXPECT_THROW(solve_residual(solved.before.a, pivots.operand, solved.before.b), std::invalid_argument);
}

double sum_of_squares(const Item& a) {
  double sum = 0;
  for (i64 i = 0; i < order * order; ++i) {
    const double square = std::norm(a(i % order, i / order));
    if (!std::isnan(square)) sum += square;
  }
  return sum;
}

TEST(TestMatrices, HaveTheChosenSingularValues) {
  // With a condition of 256 they are 1, 1/2, ... 1/256, which fixes the Frobenius norm and the determinant.
  for (const Solver routine : {Solver::trsm, Solver::posv, Solver::gesv}) {
    for (const Type type : {solver_types[1], solver_types[3]}) {
      const Solved solved(routine, type, {256});
      EXPECT_NEAR(sum_of_squares({solved.before.a}), (1 - std::pow(0.25, order)) / 0.75, 1e-12);
      double logarithm = 0;
      for (i64 i = 0; i < order; ++i) logarithm += std::log2(std::abs(get(solved.after.a, {i, i})));
      EXPECT_NEAR(logarithm, routine == Solver::posv ? -18 : -36, 1e-9);
      EXPECT_GT(sum_of_squares({Solved(routine, type, {256, 1e4}).a.operand()}), 1e3);
    }
  }
}

TEST(TestMatrices, MakeLuPivot) {
  const Solved solved(Solver::gesv, {Real::fp32});
  int exchanges = 0;
  for (i64 i = 0; i < 2 * order; ++i) {
    const i64 row = i % order;
    exchanges += get(solved.after.pivots, {row, 0, i / order}).real() > static_cast<double>(row + 1) ? 1 : 0;
  }
  EXPECT_GE(exchanges, order);
}

}  // namespace
}  // namespace inlay::reference
