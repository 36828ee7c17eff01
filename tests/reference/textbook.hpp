// The solvers as a textbook gives them, for testing what judges and times the real ones.
#pragma once

#include <utility>

#include "reference/solve.hpp"

namespace inlay::reference {

/// One item of an operand, with elements that are rounded to its type as they are stored.
struct Item {
  std::complex<double> operator()(i64 row, i64 col) const { return get(operand, {row, col, item}); }
  void put(i64 row, i64 col, std::complex<double> value) const { set(operand, {row, col, item}, value); }

  Operand operand;
  i64 item = 0;
};

inline void swap_rows(const Item& a, i64 i, i64 k) {
  for (i64 j = 0; j < a.operand.cols; ++j) {
    const auto kept = a(i, j);
    a.put(i, j, a(k, j));
    a.put(k, j, kept);
  }
}

inline void substitute(const Item& a, TriangularPart part, const Item& b) {
  const i64 order = a.operand.rows;
  for (i64 step = 0; step < order * b.operand.cols; ++step) {
    const i64 j = step / order;
    const i64 i = part.is_lower ? step % order : order - 1 - step % order;
    auto rest = b(i, j);
    for (i64 k = part.is_lower ? 0 : i + 1; k < (part.is_lower ? i : order); ++k) rest -= a(i, k) * b(k, j);
    b.put(i, j, part.is_unit ? rest : rest / a(i, i));
  }
}

inline void factor_cholesky(const Item& a) {
  for (i64 j = 0; j < a.operand.rows; ++j) {
    for (i64 i = j; i < a.operand.rows; ++i) {
      auto rest = a(i, j);
      for (i64 k = 0; k < j; ++k) rest -= a(i, k) * std::conj(a(j, k));
      a.put(i, j, i == j ? std::sqrt(rest.real()) : rest / a(j, j));
    }
  }
}

inline void factor_lu(const Item& a, const Item& pivots) {
  const i64 order = a.operand.rows;
  for (i64 k = 0; k < order; ++k) {
    i64 best = k;
    for (i64 i = k; i < order; ++i) best = std::abs(a(i, k)) > std::abs(a(best, k)) ? i : best;
    pivots.put(k, 0, static_cast<double>(best + 1));
    swap_rows(a, best, k);
    for (i64 i = k + 1; i < order; ++i) {
      a.put(i, k, a(i, k) / a(k, k));
      for (i64 j = k + 1; j < order; ++j) a.put(i, j, a(i, j) - a(i, k) * a(k, j));
    }
  }
}

/// In host memory, with an alpha of 1 and no failing pivot. `inverse` is run as gesv.
inline void textbook_solve(const SolveProblem& problem) {
  const Solver routine = problem.routine;
  for (i64 item = 0; item < problem.a.batch; ++item) {
    const Item a{problem.a, item};
    const Item b{problem.b, item};
    const Item pivots{problem.pivots, item};
    if (problem.info.batch > 0) set(problem.info, {0, 0, item}, 0);
    if (routine == Solver::trsm) {
      substitute(a, {problem.is_lower, problem.is_unit}, b);
    } else if (is_cholesky(routine)) {
      if (has_info(routine)) factor_cholesky(a);
      Item adjoint = a;
      std::swap(adjoint.operand.row_stride, adjoint.operand.col_stride);
      adjoint.operand.conjugated = true;
      substitute(a, {}, b);
      substitute(adjoint, {.is_lower = false}, b);
    } else {
      if (has_info(routine)) factor_lu(a, pivots);
      for (i64 k = 0; k < a.operand.rows; ++k) swap_rows(b, k, static_cast<i64>(pivots(k, 0).real()) - 1);
      substitute(a, {.is_unit = true}, b);
      substitute(a, {.is_lower = false}, b);
    }
  }
}

}  // namespace inlay::reference
