// One item of a solver on the calling thread, by the device routines.
#pragma once

#include <inlay/host/solve_problem.hpp>

namespace inlay::detail::cpu {

/// Column-major copies of an item's operands, aligned as a GPU needs them.
struct PackedItem {
  void* a;
  int* pivots;
  void* b;
  int n;
  int cols;
  int leading;  ///< Of both a and b.
};

/// Runs the problem's routine, and returns info. An inverse overwrites `a` and the pivots.
int solve_packed(const SolveProblem& problem, const PackedItem& item);

}  // namespace inlay::detail::cpu
