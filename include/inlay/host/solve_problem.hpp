// A batch of linear systems with its types erased.
#pragma once

#include "../core/field.hpp"
#include "../core/solver.hpp"
#include "operand.hpp"

namespace inlay::detail {

inline constexpr Operand no_operand{{}, nullptr, 0, 0, 1, 0, 0};

/// A triangle is on the left of its unknowns, and Cholesky's is the lower one. An operand that the routine
/// lacks has a batch of 0. Where `a` is only read, it and `pivots` may be one matrix that serves every item.
struct SolveProblem {
  Solver routine;
  Operand a;
  Operand pivots = no_operand;  ///< A column of n ints for each item.
  Operand b = no_operand;       ///< The right-hand sides, or the output of `inverse`.
  Operand info = no_operand;    ///< One int for each item: 1 × 1, with a batch stride.
  bool is_lower = true;         ///< For trsm, like the next two.
  bool is_unit = false;
  Scalar alpha = {};
  double pivot_floor = 0;  ///< 0 for the strict Cholesky.
};

/// The same as the caller gave it, so that errors can speak of the caller's shapes.
struct SolveCall {
  Solver routine;
  Operand a;
  Operand pivots = no_operand;
  Operand b = no_operand;
  Operand info = no_operand;  ///< A vector with an entry for each item.
  bool is_lower = true;       ///< For Cholesky too.
  bool is_unit = false;
  bool is_right = false;  ///< Whether the triangle is on the right of its unknowns.
  Scalar alpha = {1};
  const PivotFloor* floor = nullptr;
};

inline i64 count_of(const SolveProblem& problem) {
  return (has_b(problem.routine) ? problem.b : problem.a).batch;
}

/// About how many multiplications one item takes.
inline double cost_of(const SolveProblem& problem) {
  const auto n = static_cast<double>(problem.a.rows);
  return n * n * ((has_info(problem.routine) ? n / 3 : 0) + static_cast<double>(problem.b.cols));
}

/// The first half of posv or gesv.
inline SolveProblem factorization_of(SolveProblem problem) {
  problem.routine = is_cholesky(problem.routine) ? Solver::potrf : Solver::getrf;
  problem.b = no_operand;
  return problem;
}

/// The second half, which is for the items whose info is 0.
inline SolveProblem substitution_of(SolveProblem problem) {
  problem.routine = is_cholesky(problem.routine) ? Solver::potrs : Solver::getrs;
  problem.info = no_operand;
  problem.pivot_floor = 0;
  return problem;
}

}  // namespace inlay::detail
