// One item of a batched solve, for the GPU's kernels and the CPU alike.
#pragma once

#include "../core/solver.hpp"
#include "../lapack/cholesky.cuh"
#include "../lapack/lu.cuh"

namespace inlay::detail {

/// Returns info. Operands that the routine lacks are ignored. `inverse` overwrites `a` and `pivots`.
template <Solver R, bool Lower, bool Unit, class S, class A, class P, class B>
INLAY_DEVICE int solve_item(const S& scope, const A& a, [[maybe_unused]] const P& pivots,
                            [[maybe_unused]] const B& b, [[maybe_unused]] typename A::Value alpha,
                            [[maybe_unused]] double pivot_floor) {
  if constexpr (R == Solver::potrf) {
    return potrf(scope, lower(a), {pivot_floor});
  } else if constexpr (R == Solver::posv) {
    return posv(scope, lower(a), b, {pivot_floor});
  } else if constexpr (R == Solver::getrf) {
    return getrf(scope, a, pivots);
  } else if constexpr (R == Solver::gesv) {
    return gesv(scope, a, pivots, b);
  } else if constexpr (R == Solver::inverse) {
    return inverse(scope, a, pivots, b);
  } else {
    if constexpr (R == Solver::trsm) trsm(scope, alpha, Triangle<A, Lower, Unit>::of(a), b);
    if constexpr (R == Solver::potrs) potrs(scope, lower(a), b);
    if constexpr (R == Solver::getrs) getrs(scope, a, pivots, b);
    if constexpr (R == Solver::getrs_transposed) getrs_transposed(scope, a, pivots, b);
    return 0;
  }
}

}  // namespace inlay::detail
