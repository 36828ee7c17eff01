// Row interchanges.
#pragma once

#include "../blas/panel.cuh"
#include "../tile/copy.cuh"

namespace inlay::detail {

template <class P, class N>
INLAY_DEVICE constexpr auto check_pivots() {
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

/// A row that a panel's swaps change, and the row whose elements it gets. `to` is -1 for none.
struct RowMove {
  int to;
  int from;
};

/// Number `slot` of a panel's moves: first those of its own rows, then those of the rows that its pivots
/// name.
template <int Width, class P>
INLAY_DEVICE RowMove move_of(int slot, const P& pivots, int first, int size) {
  const int step = slot % Width;
  const bool is_own = slot < Width;
  if (step >= size || slot >= 2 * Width) return {-1, 0};
  const int to = is_own ? first + step : static_cast<int>(get(pivots, first + step)) - 1;
  bool is_repeated = !is_own && to < first + size;
  int from = to;
  INLAY_UNROLL_BY(8)
  for (int k = size - 1; k >= 0; --k) {
    const int other = static_cast<int>(get(pivots, first + k)) - 1;
    is_repeated |= !is_own && k > step && other == to;
    from = from == other ? first + k : from == first + k ? other : from;
  }
  return {is_repeated || from == to ? -1 : to, from};
}

/// Applies a panel's swaps to the columns on both sides of it. There is no barrier.
template <class S, class A, class P, int Width, class N>
INLAY_DEVICE void swap_rows_beside(const S& scope, const A& a, const P& pivots,
                                   const Panel<Width, N>& panel) {
  const int size = panel.size();
  if constexpr (!runs_across<A>() && LanesOf<S>::static_size == warp_size) {
    // A warp makes all the moves of a column at once, and so stays within a few lines of memory.
    if (scope.size() >= warp_size) {
      constexpr int moves_each = ceil_div(2 * Width, warp_size);
      constexpr int together = max<int>(1, (S::static_size == 0 ? 16 : 32) / sizeof(typename A::Value));
      const int warps = scope.size() / warp_size;
      const int warp = warp_of(scope);
      if (warp >= warps) return;
      RowMove moves[moves_each];
      INLAY_UNROLL
      for (int i = 0; i < moves_each; ++i)
        moves[i] = move_of<Width>(i * warp_size + scope.rank() % warp_size, pivots, panel.start, size);
      // A group of columns lies wholly on one side of the panel.
      static_assert(Width % together == 0);
      INLAY_NO_UNROLL
      for (int index = warp * together; index < a.cols() - size; index += warps * together) {
        const int col = index < panel.start ? index : index + size;
        const auto is_wanted = [&](int i, int c) {
          return moves[i].to >= 0 && (divisor_of<N> >= together || col + c < a.cols());
        };
        typename A::Value moved[moves_each][together] = {};
        INLAY_UNROLL
        for (int e = 0; e < moves_each * together; ++e) {
          const int i = e / together;
          if (is_wanted(i, e % together)) moved[i][e % together] = get(a, moves[i].from, col + e % together);
        }
        __syncwarp();
        INLAY_UNROLL
        for (int e = 0; e < moves_each * together; ++e) {
          const int i = e / together;
          if (is_wanted(i, e % together)) put(a, moves[i].to, col + e % together, moved[i][e % together]);
        }
      }
      return;
    }
  }
  swap_rows(scope, a, pivots, panel.start, panel.start + size, size);
}

}  // namespace inlay::detail
