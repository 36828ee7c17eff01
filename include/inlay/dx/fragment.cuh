// A thread's share of C, in registers, and what is done to each of its elements.
#pragma once

#include "../tile/multiply.cuh"
#include "tuple.hpp"

namespace inlay::detail::desc {

/// `Places` says which elements each thread has, so that fragments which differ in that cannot meet.
template <class T, class Places>
struct Registers {
  using value_type = T;
  using Value = Native<T>;
  static constexpr int count = Places::count;

  T at[count];

  INLAY_DEVICE T& operator()(int i) { return at[i]; }
  INLAY_DEVICE const T& operator()(int i) const { return at[i]; }
  INLAY_DEVICE T& operator[](int i) { return at[i]; }
  INLAY_DEVICE const T& operator[](int i) const { return at[i]; }
  INLAY_DEVICE static constexpr Int<count> size() { return {}; }
};

template <class First, class... Others>
INLAY_DEVICE constexpr void check_places() {
  static_assert((is_same<First, Others> && ...),
                "These fragments are arranged differently: take them all from one kind of accumulator.");
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

template <class T, class Places>
INLAY_DEVICE constexpr auto size(const detail::desc::Registers<T, Places>& /*fragment*/) {
  return Int<Places::count>{};
}

/// Zeros of type U, by default the fragment's own, in the same places.
template <class U = void, class T, class Places>
INLAY_DEVICE auto make_fragment_like(const detail::desc::Registers<T, Places>& /*fragment*/) {
  return detail::desc::Registers<detail::Choose<detail::is_same<U, void>, T, U>, Places>{};
}

template <class T, class Places>
INLAY_DEVICE void clear(detail::desc::Registers<T, Places>& fragment) {
  fragment = {};
}

/// out(i) = f(x(i), y(i)).
template <class X, class PX, class Y, class PY, class T, class Places, class F>
INLAY_DEVICE void transform_fragment(const detail::desc::Registers<X, PX>& x,
                                     const detail::desc::Registers<Y, PY>& y,
                                     detail::desc::Registers<T, Places>& out, const F& f) {
  detail::desc::check_places<Places, PX, PY>();
  INLAY_UNROLL
  for (int i = 0; i < Places::count; ++i) out.at[i] = convert<T>(f(x.at[i], y.at[i]));
}

/// out(i) = f(x(i)).
template <class X, class PX, class T, class Places, class F>
INLAY_DEVICE void transform_fragment(const detail::desc::Registers<X, PX>& x,
                                     detail::desc::Registers<T, Places>& out, const F& f) {
  dx::transform_fragment(x, x, out, [&](const X& value, const X&) { return f(value); });
}

/// x(i) = f(x(i)).
template <class T, class Places, class F>
INLAY_DEVICE void transform_fragment(detail::desc::Registers<T, Places>& x, const F& f) {
  dx::transform_fragment(x, x, f);
}

/// y = alpha·x + beta·y, rounded once. With beta = 0, y is not read.
template <class Alpha, class X, class PX, class Beta, class Y, class Places>
INLAY_DEVICE void axpby(const Alpha& alpha, const detail::desc::Registers<X, PX>& x, const Beta& beta,
                        detail::desc::Registers<Y, Places>& y) {
  using Scale =
      typename detail::ChooseScale<detail::SumType<X, X, X>, detail::Bare<decltype(y)>, Alpha, Beta>::type;
  const auto a = convert<Scale>(alpha);
  const auto b = convert<Scale>(beta);
  dx::transform_fragment(x, y, y, [&](const X& left, const Y& right) {
    const Scale scaled = detail::scale(a, convert<Scale>(left));
    return detail::is_zero(b) ? scaled : detail::scale_add(b, convert<Scale>(right), scaled);
  });
}

}  // namespace inlay::dx
