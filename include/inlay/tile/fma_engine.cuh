// The FMA engine: each thread multiplies its own rows by its own columns, in the order of K unless it
// is skewed.
#pragma once

#include "../core/scaled_view.hpp"
#include "cursor.cuh"
#include "tiling.cuh"

namespace inlay::detail {

/// sums += a·bᵀ, for fragments that hold the same positions of K.
template <class Sums, class A, class B>
INLAY_DEVICE void fma_fragments(Sums& sums, const A& a, const B& b) {
  using Sum = typename Sums::Value;
  INLAY_UNROLL
  for (int k = 0; k < A::Cols::count; ++k) {
    INLAY_UNROLL
    for (int j = 0; j < B::Rows::count; ++j) {
      INLAY_UNROLL
      for (int i = 0; i < A::Rows::count; ++i) {
        sums.at[i][j] = multiply_add(widen<Sum>(a.at[i][k]), widen<Sum>(b.at[j][k]), sums.at[i][j]);
      }
    }
  }
}

/// `Count` adjacent positions of K, all inside.
template <int Count>
INLAY_DEVICE auto adjacent(int first) {
  return Axis<Count, Count, Int<Count>, int, Count>{first, {}, 0};
}

/// Takes the next `Count` positions of K. Unless they are all `Inside`, those past `k` count as zeros.
template <int Count, bool Inside, class Sums, class A, class B, class K>
INLAY_DEVICE void fma_step(Sums& sums, A& a, B& b, K k) {
  fma_fragments(
      sums, load_fragment<Outside::any>(a.view(), a.rows(), a.template depth<Count, Count, Count, Inside>(k)),
      load_fragment<Outside::any>(b.view(), b.rows(), b.template depth<Count, Count, Count, Inside>(k)));
  a.advance(Count);
  b.advance(Count);
}

/// sums += a·bᵀ. To bound its registers, the loop's body holds at most `Unrolled` multiply-adds, and spans at
/// most `Ahead` positions of K or one wide load. A `skew` is as Crowding gives it.
template <int Unrolled, int Ahead, class Sums, class A, class B, class K, class... Skew>
INLAY_DEVICE void fma_accumulate(Sums& sums, const A& a, const B& b, K k, Skew... skew) {
  Cursor<A, typename Sums::Rows, has_long_offsets<A>()> left(a, sums.rows, 0);
  Cursor<B, typename Sums::Cols, has_long_offsets<B>()> right(b, sums.cols, 0);
  ((left.skew_by(skew), right.skew_by(skew)), ...);
  constexpr int count = Sums::Rows::count * Sums::Cols::count;
  if constexpr (count == 1 && !is_static<K>) {
    // A lone result is all latency, and a short K should cost one trip to memory, whatever its remainder.
    constexpr int step = max<int>(2, 16 / sizeof(typename Sums::Value));
    INLAY_NO_UNROLL
    for (int remaining = k; remaining > 0; remaining -= step) fma_step<step, false>(sums, left, right, k);
  } else {
    constexpr int affordable = max(1, Unrolled / (count * (is_complex<typename Sums::Value> ? 4 : 1)));
    constexpr int step = min(max(width_across<A>, width_across<B>), affordable >= 4   ? 4
                                                                    : affordable >= 2 ? 2
                                                                                      : 1);
    constexpr bool fits = is_static<K> && bound_of<K> <= affordable;
    [[maybe_unused]] constexpr int unroll = max(1, fits ? bound_of<K> : min(affordable, Ahead) / step);
    INLAY_UNROLL_BY(unroll)
    for (u32 steps = static_cast<u32>(k) / step; steps > 0; --steps)
      fma_step<step, true>(sums, left, right, k);
    if constexpr (divisor_of<K> < step) {
      INLAY_UNROLL_BY(is_static<K> ? step : 1)
      for (u32 steps = static_cast<u32>(k) % step; steps > 0; --steps)
        fma_step<1, true>(sums, left, right, k);
    }
  }
}

/// sums += a·bᵀ, where `a` is an earlier product whose rows `Sharers` adjacent lanes hold between them.
template <int Sharers, class Sums, class A, class B>
INLAY_DEVICE void fma_accumulate_held(Sums& sums, const A& a, const B& b) {
  using Operand = decltype(widen<typename Sums::Value>(a.at[0][0]));
  constexpr int run = A::Cols::run;
  [[maybe_unused]] const unsigned mask = group_mask<Sharers>(rank_in_block());
  INLAY_UNROLL
  for (int k = 0; k < bound_of<decltype(a.cols.extent)>; ++k) {
    if (k >= static_cast<int>(a.cols.extent)) break;
    Fragment<Operand, typename A::Rows, decltype(adjacent<1>(0))> column{a.rows, adjacent<1>(k), {}};
    INLAY_UNROLL
    for (int i = 0; i < A::Rows::count; ++i) {
      Operand x = widen<typename Sums::Value>(a.at[i][k / (run * Sharers) * run + k % run]);
      [[maybe_unused]] const int holder = k / run % Sharers;
      if constexpr (Sharers > 1 && is_complex<Operand>) {
        x = {__shfl_sync(mask, x.real, holder, Sharers), __shfl_sync(mask, x.imag, holder, Sharers)};
      } else if constexpr (Sharers > 1) {
        x = __shfl_sync(mask, x, holder, Sharers);
      }
      column.at[i][0] = x;
    }
    fma_fragments(sums, column, load_fragment<Outside::any>(b, sums.cols, column.cols));
  }
}

}  // namespace inlay::detail
