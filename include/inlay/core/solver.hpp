// The routines that the host runs on batches of linear systems, and what each does with its operands.
#pragma once

#include "config.hpp"

namespace inlay::detail {

enum class Solver { trsm, potrf, potrs, posv, getrf, getrs, getrs_transposed, gesv, inverse };

INLAY_FN constexpr bool is_cholesky(Solver s) { return s >= Solver::potrf && s <= Solver::posv; }
INLAY_FN constexpr bool has_pivots(Solver s) { return s >= Solver::getrf && s <= Solver::gesv; }
INLAY_FN constexpr bool has_b(Solver s) { return s != Solver::potrf && s != Solver::getrf; }
/// Whether it leaves a factorization in `a`, and in the pivots if it has any.
INLAY_FN constexpr bool writes_a(Solver s) { return !has_b(s) || s == Solver::posv || s == Solver::gesv; }
INLAY_FN constexpr bool has_info(Solver s) { return writes_a(s) || s == Solver::inverse; }

}  // namespace inlay::detail
