// A few values that structured bindings take apart, with no need of <tuple>.
#pragma once

#include "../core/integer.hpp"

namespace inlay::detail::desc {

template <class... T>
struct Tuple {
  static_assert(always_false<T...>, "One call slices 1 to 8 parts: slice the rest in another.");
};

// clang-format off
template <class A>
struct Tuple<A> { A m0; };
template <class A, class B>
struct Tuple<A, B> { A m0; B m1; };
template <class A, class B, class C>
struct Tuple<A, B, C> { A m0; B m1; C m2; };
template <class A, class B, class C, class D>
struct Tuple<A, B, C, D> { A m0; B m1; C m2; D m3; };
template <class A, class B, class C, class D, class E>
struct Tuple<A, B, C, D, E> { A m0; B m1; C m2; D m3; E m4; };
template <class A, class B, class C, class D, class E, class F>
struct Tuple<A, B, C, D, E, F> { A m0; B m1; C m2; D m3; E m4; F m5; };
template <class A, class B, class C, class D, class E, class F, class G>
struct Tuple<A, B, C, D, E, F, G> { A m0; B m1; C m2; D m3; E m4; F m5; G m6; };
template <class A, class B, class C, class D, class E, class F, class G, class H>
struct Tuple<A, B, C, D, E, F, G, H> { A m0; B m1; C m2; D m3; E m4; F m5; G m6; H m7; };

template <int I, class... T>
INLAY_FN constexpr auto member(const Tuple<T...>& tuple) {
  if constexpr (I == 0) return tuple.m0;
  else if constexpr (I == 1) return tuple.m1;
  else if constexpr (I == 2) return tuple.m2;
  else if constexpr (I == 3) return tuple.m3;
  else if constexpr (I == 4) return tuple.m4;
  else if constexpr (I == 5) return tuple.m5;
  else if constexpr (I == 6) return tuple.m6;
  else return tuple.m7;
}
// clang-format on

template <class... T>
INLAY_FN constexpr Tuple<T...> tuple_of(const T&... values) {
  return {values...};
}

template <class A, class B, class C, class D>
INLAY_FN constexpr bool operator==(Tuple<A, B> x, Tuple<C, D> y) {
  return x.m0 == y.m0 && x.m1 == y.m1;
}
template <class A, class B, class C, class D>
INLAY_FN constexpr bool operator!=(Tuple<A, B> x, Tuple<C, D> y) {
  return !(x == y);
}

/// One number for each of A, B and C, or of M, N and K.
using Three = Tuple<unsigned, unsigned, unsigned>;

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// Member I of a shape, a coordinate, a trait's `value` or the result of slicing.
template <int I, class... T>
INLAY_FN constexpr auto get(detail::desc::Tuple<T...> tuple) {
  static_assert(I >= 0 && I < static_cast<int>(sizeof...(T)), "There is no member of that index.");
  return detail::desc::member<I>(tuple);
}

template <class... I>
INLAY_FN constexpr auto make_coord(I... indices) {
  return detail::desc::tuple_of(indices...);
}

}  // namespace inlay::dx
