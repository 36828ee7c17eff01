#include "reference/solve.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <stdexcept>

#include "reference/matrix.hpp"

namespace inlay::reference {
namespace {

constexpr i64 order = 9;
constexpr std::array solver_types{Type{Real::fp32}, Type{Real::fp64}, Type{Real::fp32, true},
                                  Type{Real::fp64, true}};

/// One item of an operand, with elements that are rounded to its type as they are stored.
struct Item {
  std::complex<double> operator()(i64 row, i64 col) const { return get(operand, {row, col, item}); }
  void put(i64 row, i64 col, std::complex<double> value) const { set(operand, {row, col, item}, value); }

  Operand operand;
  i64 item = 0;
};

void swap_rows(const Item& a, i64 i, i64 k) {
  for (i64 j = 0; j < a.operand.cols; ++j) {
    const auto kept = a(i, j);
    a.put(i, j, a(k, j));
    a.put(k, j, kept);
  }
}

void substitute(const Item& a, TriangularPart part, const Item& b) {
  for (i64 step = 0; step < order * b.operand.cols; ++step) {
    const i64 j = step / order;
    const i64 i = part.is_lower ? step % order : order - 1 - step % order;
    auto rest = b(i, j);
    for (i64 k = part.is_lower ? 0 : i + 1; k < (part.is_lower ? i : order); ++k) rest -= a(i, k) * b(k, j);
    b.put(i, j, part.is_unit ? rest : rest / a(i, i));
  }
}

void textbook_posv(const Item& a, const Item& b) {
  for (i64 j = 0; j < order; ++j) {
    for (i64 i = j; i < order; ++i) {
      auto rest = a(i, j);
      for (i64 k = 0; k < j; ++k) rest -= a(i, k) * std::conj(a(j, k));
      a.put(i, j, i == j ? std::sqrt(rest.real()) : rest / a(j, j));
    }
  }
  Item adjoint = a;
  std::swap(adjoint.operand.row_stride, adjoint.operand.col_stride);
  adjoint.operand.conjugated = true;
  substitute(a, {}, b);
  substitute(adjoint, {.is_lower = false}, b);
}

void textbook_gesv(const Item& a, const Item& pivots, const Item& b) {
  for (i64 k = 0; k < order; ++k) {
    i64 best = k;
    for (i64 i = k; i < order; ++i) best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
    pivots.put(k, 0, static_cast<double>(best + 1));
    swap_rows(a, best, k);
    swap_rows(b, best, k);
    for (i64 i = k + 1; i < order; ++i) {
      a.put(i, k, a(i, k) / a(k, k));
      for (i64 j = k + 1; j < order; ++j) a.put(i, j, a(i, j) - a(i, k) * a(k, j));
    }
  }
  substitute(a, {.is_unit = true}, b);
  substitute(a, {.is_lower = false}, b);
}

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
    before = {routine, a.operand(), pivots.operand(), b.operand(), {}, part.is_lower, part.is_unit, {1}};
    after = {routine, factors.operand(), pivots.operand(), x.operand()};
    for (i64 item = 0; item < 2; ++item) {
      for (i64 i = 0; routine == Solver::inverse && i < order * order; ++i) {
        set(after.b, {i % order, i / order, item}, i % order == i / order ? 1 : 0);
      }
      if (routine == Solver::trsm) {
        substitute({after.a, item}, part, {after.b, item});
      } else if (routine == Solver::posv) {
        textbook_posv({after.a, item}, {after.b, item});
      } else {
        textbook_gesv({after.a, item}, {after.pivots, item}, {after.b, item});
      }
    }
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
