// The FMA engine: each thread multiplies its own rows by its own columns, in the order of K.
#pragma once

#include "tiling.cuh"

namespace inlay::detail {

/// An input widened to the type of the sums. A real input stays real.
template <class Sum, class T>
INLAY_DEVICE auto widen(const T& x) {
  return convert<Choose<is_complex<T>, Sum, RealOf<Sum>>>(x);
}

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

template <int Count, class Sums, class A, class B>
INLAY_DEVICE void fma_step(Sums& sums, const A& a, const B& b, int first) {
  fma_fragments(sums, load_fragment<Outside::any>(a, sums.rows, adjacent<Count>(first)),
                load_fragment<Outside::any>(b, sums.cols, adjacent<Count>(first)));
}

/// sums += a·bᵀ. `Unrolled` bounds the multiply-adds in the loop's body, and with them the registers.
template <int Unrolled, class Sums, class A, class B, class K>
INLAY_DEVICE void fma_accumulate(Sums& sums, const A& a, const B& b, K k) {
  constexpr int results = Sums::Rows::count * Sums::Cols::count * (is_complex<typename Sums::Value> ? 4 : 1);
  constexpr int affordable = max(1, Unrolled / results);
  constexpr int widest = max(width_across<A>, width_across<B>);
  constexpr int step = min(widest, affordable >= 4 ? 4 : affordable >= 2 ? 2 : 1);
  constexpr bool fits = is_static<K> && bound_of<K> <= affordable;
  [[maybe_unused]] constexpr int unroll = fits ? max(1, bound_of<K>) : max(1, min(affordable, 8) / step);
  const int whole = static_cast<int>(k) & -step;
  INLAY_UNROLL_BY(unroll)
  for (int first = 0; first < whole; first += step) fma_step<step>(sums, a, b, first);
  if constexpr (divisor_of<K> < step) {
    INLAY_UNROLL_BY(is_static<K> ? step : 1)
    for (int first = whole; first < static_cast<int>(k); ++first) fma_step<1>(sums, a, b, first);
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
