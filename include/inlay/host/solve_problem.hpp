// A batch of linear systems with its types erased.
#pragma once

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

}  // namespace inlay::detail
