// Row interchanges.
#pragma once

#include "../blas/panel.cuh"

namespace inlay::detail {

template <class P, class N>
INLAY_DEVICE constexpr void check_pivots() {
  static_assert(is_view<P> && is_one<typename P::Cols> && is_integer<typename P::Value> &&
                    may_be_equal<typename P::Rows, N>,
                "Pivots are an inlay::vector of integers, one for each row.");
}

template <class A>
INLAY_DEVICE void swap_elements(const A& a, int row, int other, int col) {
  const auto first = get(a, row, col);
  put(a, row, col, get(a, other, col));
  put(a, other, col, first);
}

/// Swaps row k with row pivots(k) - 1, for k from `first` up to `end`, or in the `Reverse` order. A pivot
/// that names no row is skipped. Each thread takes columns, and there is no barrier. The `spared`
/// columns from `first` on are left alone.
template <bool Reverse = false, class S, class A, class P>
INLAY_DEVICE void swap_rows(const S& scope, const A& a, const P& pivots, int first, int end, int spared = 0) {
  INLAY_NO_UNROLL
  for (int index = scope.rank(); index < a.cols() - spared; index += scope.size()) {
    const int col = index < first ? index : index + spared;
    INLAY_UNROLL_BY(4)
    for (int step = first; step < end; ++step) {
      const int k = Reverse ? first + end - 1 - step : step;
      const u32 other = static_cast<u32>(get(pivots, k)) - 1;
      if (other < static_cast<u32>(a.rows())) swap_elements(a, k, static_cast<int>(other), col);
    }
  }
}

}  // namespace inlay::detail
