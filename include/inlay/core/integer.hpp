// Extents and strides: compile-time integers, run-time integers, and run-time integers with promises.
#pragma once

#include "traits.hpp"

namespace inlay {

/// An integer that the compiler knows.
template <long long N>
struct Int {
  using Value = detail::Choose<(N >= -0x7fffffffLL && N <= 0x7fffffffLL), int, long long>;
  static constexpr Value value = N;
  INLAY_FN constexpr operator Value() const { return value; }
};

namespace detail {

inline constexpr int unbounded = 0x7fffffff;

/// Divisors are tracked as powers of two up to this one, which covers every alignment that matters.
inline constexpr int max_divisor = 1024;

/// A run-time integer that is a multiple of `Divisor` and at most `Bound`.
template <class I, int Divisor, int Bound = unbounded>
struct Promised {
  I value;
  INLAY_FN constexpr operator I() const { return value; }
};

template <class I>
INLAY_FN constexpr I min(I a, I b) {
  return b < a ? b : a;
}
template <class I>
INLAY_FN constexpr I max(I a, I b) {
  return a < b ? b : a;
}
template <class I>
INLAY_FN constexpr I ceil_div(I a, I b) {
  return (a + b - 1) / b;
}
template <class I>
INLAY_FN constexpr I round_up(I a, I b) {
  return ceil_div(a, b) * b;
}
INLAY_FN constexpr bool is_power_of_two(i64 n) { return n > 0 && (n & (n - 1)) == 0; }

/// The largest power of two, up to max_divisor, that divides n.
INLAY_FN constexpr int power_of_two_in(i64 n) {
  return n % max_divisor == 0 ? max_divisor : static_cast<int>(n & -n);
}

/// What is known of an integer type before the program runs.
template <class I>
struct Facts {
  static constexpr bool is_static = false;
  static constexpr int divisor = 1;
  static constexpr int bound = unbounded;
  // Every value of I survives: unsigned 32-bit integers widen.
  using Value = Choose<(sizeof(I) < 4 || is_same<I, int>), int, i64>;
  using Stored = Value;
};
template <long long N>
struct Facts<Int<N>> {
  static constexpr bool is_static = true;
  static constexpr int divisor = power_of_two_in(N);
  static constexpr int bound = N >= 0 && N < unbounded ? static_cast<int>(N) : unbounded;
  using Value = typename Int<N>::Value;
  using Stored = Int<N>;
};
template <class I, int Divisor, int Bound>
struct Facts<Promised<I, Divisor, Bound>> {
  static constexpr bool is_static = false;
  static constexpr int divisor = Divisor;
  static constexpr int bound = Bound;
  using Value = I;
  using Stored = Promised<I, Divisor, Bound>;
};

template <class I>
inline constexpr bool is_static = Facts<Bare<I>>::is_static;
template <class I>
inline constexpr int divisor_of = Facts<Bare<I>>::divisor;
template <class I>
inline constexpr int bound_of = Facts<Bare<I>>::bound;
template <class I>
inline constexpr bool is_one = is_same<Bare<I>, Int<1>>;

/// The form in which a layout keeps an integer of type I.
template <class I>
using Stored = typename Facts<Bare<I>>::Stored;

template <class I>
INLAY_FN constexpr Stored<I> stored(I i) {
  return static_cast<Stored<I>>(i);
}

/// a × b in 64 bits, keeping what is known of both.
template <class A, class B>
INLAY_FN constexpr auto times([[maybe_unused]] A a, [[maybe_unused]] B b) {
  if constexpr (is_static<A> && is_static<B>) {
    return Int<static_cast<i64>(A::value) * B::value>{};
  } else {
    constexpr int divisor = min(divisor_of<A> * divisor_of<B>, max_divisor);
    return Promised<i64, divisor>{static_cast<i64>(a) * static_cast<i64>(b)};
  }
}

template <class I>
inline constexpr bool is_clipped = !is_static<I> && bound_of<I> != unbounded;

/// Of two extents that must be equal, the one of which more is known. A clipped tile's may be the shorter.
template <class X, class Y>
INLAY_FN constexpr auto common_extent([[maybe_unused]] X x, [[maybe_unused]] Y y) {
  if constexpr (is_clipped<X> || is_clipped<Y>) {
    return Promised<int, min(divisor_of<X>, divisor_of<Y>), min(bound_of<X>, bound_of<Y>)>{
        static_cast<int>(min<i64>(x, y))};
  } else if constexpr (is_static<X>) {
    return x;
  } else if constexpr (is_static<Y>) {
    return y;
  } else {
    return Promised<int, max(divisor_of<X>, divisor_of<Y>)>{static_cast<int>(x)};
  }
}

}  // namespace detail

/// Promises that a run-time extent, stride or position is a multiple of N, which allows wider accesses.
template <int N, class I>
INLAY_FN constexpr auto multiple_of(I i) {
  static_assert(N > 0, "multiple_of<N> needs a positive N.");
  if constexpr (detail::is_static<I>) {
    return i;
  } else {
    using Value = typename detail::Facts<I>::Value;
    constexpr int divisor = detail::max(detail::power_of_two_in(N), detail::divisor_of<I>);
    return detail::Promised<Value, divisor, detail::bound_of<I>>{static_cast<Value>(i)};
  }
}

}  // namespace inlay
