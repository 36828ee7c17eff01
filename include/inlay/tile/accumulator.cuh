// A product that stays in the registers of a scope's threads. Nothing here holds a barrier.
#pragma once

#include "multiply.cuh"

namespace inlay {

/// Asks for an accumulator that can be the A of a later product: each row stays within one warp.
struct WholeRows {};

namespace detail {

template <class Tiles, class Held, int Threads>
struct Accumulator : ViewBase {
  using Value = typename Held::Value;

  Held held;
  int rank;
  bool is_active;  // false in threads that the product is too small to employ

  INLAY_DEVICE auto rows() const { return held.rows.extent; }
  INLAY_DEVICE auto cols() const { return held.cols.extent; }

  /// The accumulator of f(x) or f(x, row, col), in f's result type. f is called once for each element.
  template <class F>
  INLAY_DEVICE auto map(const F& f) const {
    using Result = Native<decltype(call_at(f, held.at[0][0], 0, 0))>;
    return holding(map_fragment(held, [&](const Value& x, int i, int j) {
      const bool exists = is_active && held.rows.inside(i) && held.cols.inside(j);
      return exists ? to_native(call_at(f, x, held.rows[i], held.cols[j])) : Result{};
    }));
  }

  template <class Other>
  INLAY_DEVICE Accumulator<Tiles, Other, Threads> holding(const Other& other) const {
    return {{}, other, rank, is_active};
  }
  INLAY_DEVICE bool has_results() const { return is_active && rows() > 0 && cols() > 0; }
};

template <class A>
inline constexpr bool is_accumulator = false;
template <class Tiles, class Held, int Threads>
inline constexpr bool is_accumulator<Accumulator<Tiles, Held, Threads>> = true;

template <class Sum, class Tiles, int Threads, class M, class N>
INLAY_DEVICE auto zero_accumulator(int rank, M m, N n) {
  constexpr int patches = decltype(Tiles::patches(m, n))::value;
  const int patch = rank / Tiles::worker_size;
  const bool is_active = patches * Tiles::worker_size == Threads || patch < patches;
  const auto held = Tiles::template zeros<Sum>(patch, rank, m, n);
  return Accumulator<Tiles, Bare<decltype(held)>, Threads>{{}, held, rank, is_active};
}

template <class Sum, class Tiles, class Held, int Threads, class N>
INLAY_DEVICE auto zeros_beside(const Accumulator<Tiles, Held, Threads>& a, N n) {
  static_assert(Tiles::row_sharers > 0,
                "To use a product as A, make it with inlay::WholeRows{} as its last argument.");
  return zero_accumulator<Sum, typename Tiles::template WithCols<bound_of<N>>, Threads>(a.rank, a.rows(), n);
}

template <class Output, class A, class B>
using SumFor = SumType<typename A::Value, typename B::Value, Choose<is_same<Output, void>, i32, Output>>;

template <class Output, Keep How, class S, class A, class B>
INLAY_DEVICE auto make_accumulator(const S& scope, const A& a, const B& b) {
  static_assert(S::static_size > 0, "An accumulator needs to know its threads: use this_block<Threads>().");
  constexpr int m = bound_of<decltype(a.rows())>;
  constexpr int n = bound_of<decltype(b.cols())>;
  static_assert(m != unbounded && n != unbounded && m > 0 && n > 0,
                "An accumulator needs compile-time rows and columns: use matrix<M, N>() or tile<M, N>().");
  using Sum = SumFor<Output, A, B>;
  if constexpr (is_accumulator<A>) {
    return zeros_beside<Sum>(a, b.cols());
  } else {
    using Tiles = typename ChooseTiling<Wide<A>, Wide<decltype(transposed(b))>, Sum, S::static_size, INLAY_SM,
                                        How>::type;
    return zero_accumulator<Sum, Tiles, S::static_size>(scope.rank(), a.rows(), b.cols());
  }
}

/// sums += a·b, under a tiling that has the accumulator's own positions.
template <class Tiles, class Own, class Held, int Threads, class A, class B>
INLAY_DEVICE void accumulate_as(Accumulator<Own, Held, Threads>& sums, const A& a, const B& b) {
  using Sum = typename Held::Value;
  static_assert(
      is_same<Sum, SumFor<Sum, A, B>>,
      "These inputs cannot be summed in this accumulator's type: make it with accumulator(scope, a, b).");
  static_assert(may_be_equal<decltype(sums.rows()), decltype(a.rows())> &&
                    may_be_equal<decltype(sums.cols()), decltype(b.cols())>,
                "The accumulator must have A's rows and B's columns: make it with accumulator(scope, a, b).");
  [[maybe_unused]] const auto k = common_depth(a, b);
  if (!sums.has_results()) return;
  if constexpr (is_accumulator<A>) {
    if constexpr (may_widen<Threads, B>) {
      if (is_wide(b)) return accumulate_as<Tiles>(sums, a, as_wide(b));
    }
    static_assert(
        is_same<Bare<decltype(sums)>, decltype(zeros_beside<Sum>(a, sums.cols()))>,
        "This accumulator's rows lie in other threads than A's: make it with accumulator(scope, a, b).");
    using Engine = MmaEngine<typename A::Value, typename B::Value, Sum, INLAY_SM>;
    if constexpr (Tiles::by_warps && Engine::exists) {
      mma_accumulate_held<Engine>(sums.held, a.held, transposed(b), sums.rank % warp_size);
    } else {
      fma_accumulate_held<Tiles::row_sharers>(sums.held, a.held, transposed(b));
    }
  } else {
    if constexpr (may_widen<Threads, A, B>) {
      if (is_wide(a) && is_wide(b)) return accumulate_as<Tiles>(sums, as_wide(a), as_wide(b));
    }
    multiply_patch<Tiles, Threads, INLAY_SM>(sums.held, a, transposed(b), k, sums.rank);
  }
}

}  // namespace detail

/// Zeros, shaped and arranged for a·b. `a` is a view, or an accumulator made with WholeRows. Sums are as
/// wide as gemm would make them for an output of type `Output`.
template <class Output = void, class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto accumulator(const S& scope, const A& a, const B& b) {
  return detail::make_accumulator<Output, detail::Keep::all>(scope, a, b);
}
template <class Output = void, class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto accumulator(const S& scope, const A& a, const B& b, WholeRows /*arrangement*/) {
  return detail::make_accumulator<Output, detail::Keep::whole_rows>(scope, a, b);
}

/// sums += a·b. Every thread of the accumulator's scope calls it.
template <class Tiles, class Held, int Threads, class A, class B>
INLAY_DEVICE void accumulate(detail::Accumulator<Tiles, Held, Threads>& sums, const A& a, const B& b) {
  detail::accumulate_as<Tiles>(sums, a, b);
}

/// a·b, in a new accumulator. It takes the arguments of accumulator().
template <class Output = void, class S, class A, class B, class... Arrangement,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto product(const S& scope, const A& a, const B& b, Arrangement... arrangement) {
  auto sums = accumulator<Output>(scope, a, b, arrangement...);
  inlay::accumulate(sums, a, b);
  return sums;
}

/// The accumulator with each element rounded to `Value`.
template <class Value, class Tiles, class Held, int Threads>
INLAY_DEVICE auto converted(const detail::Accumulator<Tiles, Held, Threads>& sums) {
  return sums.holding(detail::map_fragment(sums.held, [](const typename Held::Value& x, int, int) {
    return detail::to_native(detail::Conversion<Value>{}.read(x, 0, 0));
  }));
}

/// Writes the accumulator to a view of its shape, or to an edge tile that is smaller, rounding to the view's
/// type.
template <class Tiles, class Held, int Threads, class C>
INLAY_DEVICE void store(const detail::Accumulator<Tiles, Held, Threads>& sums, const C& c) {
  detail::check_output_shape<decltype(sums.rows()), decltype(sums.cols()), C>();
  if constexpr (detail::may_widen<Threads, C>) {
    if (detail::is_wide(c)) return store(sums, detail::as_wide(c));
  }
  if (sums.is_active) detail::store_fragment(detail::clipped_to(sums.held, c), c);
}

/// c = alpha·sums + beta·c. With beta = 0, c is not read.
template <class Alpha, class Tiles, class Held, int Threads, class Beta, class C>
INLAY_DEVICE void store(const Alpha& alpha, const detail::Accumulator<Tiles, Held, Threads>& sums,
                        const Beta& beta, const C& c) {
  using Scale = typename detail::ChooseScale<typename Held::Value, C, Alpha, Beta>::type;
  detail::check_output_shape<decltype(sums.rows()), decltype(sums.cols()), C>();
  if constexpr (detail::may_widen<Threads, C>) {
    if (detail::is_wide(c)) return store(alpha, sums, beta, detail::as_wide(c));
  }
  if (!sums.is_active) return;
  detail::update_fragment(convert<Scale>(alpha), detail::clipped_to(sums.held, c), convert<Scale>(beta), c);
}

}  // namespace inlay
