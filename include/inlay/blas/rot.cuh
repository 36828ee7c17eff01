// Plane rotations.
#pragma once

#include "../tile/elementwise.cuh"

namespace inlay {

/// The rotation [c, s; -conj(s), c], and the first element of what it makes of (a, b). The second is 0.
template <class T>
struct Rotation {
  detail::RealOf<T> c;
  T s;
  T r;
};

namespace detail {

/// √(x² + y²) as `root`·`unit`. The unit is a power of two that keeps the squares in range.
template <class R>
struct Length {
  R unit;
  R root;

  INLAY_FN Length(R x, R y) {
    constexpr R far = static_cast<R>(Limits<R>::is_single ? 0x1p40 : 0x1p400);
    constexpr R step = static_cast<R>(Limits<R>::is_single ? 0x1p90 : 0x1p700);
    const R size = max(magnitude(x), magnitude(y));
    unit = size > far ? step : size < 1 / far ? 1 / step : 1;
    root = square_root(multiply_add(x / unit, x / unit, multiply(y / unit, y / unit)));
  }
  /// x over the length.
  INLAY_FN R share(R x) const { return x / unit / root; }
};

template <class R>
INLAY_FN Rotation<R> rotation_of(R a, R b) {
  if (b == 0) return {1, 0, a};
  if (a == 0) return {0, 1, b};
  const Length<R> length(a, b);
  const R sign = (magnitude(a) > magnitude(b) ? a : b) < 0 ? -1 : 1;
  return {sign * length.share(a), sign * length.share(b), sign * length.root * length.unit};
}

template <class R>
INLAY_FN Rotation<Complex<R>> rotation_of(Complex<R> a, Complex<R> b) {
  if (is_zero(b)) return {1, {}, a};
  const Length<R> of_a(a.real, a.imag);
  const Length<R> of_b(b.real, b.imag);
  const auto phase_a = is_zero(a) ? Complex<R>{1, 0} : Complex<R>{of_a.share(a.real), of_a.share(a.imag)};
  const Complex<R> phase_b{of_b.share(b.real), -of_b.share(b.imag)};
  // In the larger unit. The ratio of the units may underflow, so they are applied one at a time.
  const R unit = max(of_a.unit, of_b.unit);
  const auto moduli = rotation_of(of_a.unit == unit ? of_a.root : of_a.root * of_a.unit / unit,
                                  of_b.unit == unit ? of_b.root : of_b.root * of_b.unit / unit);
  return {moduli.c, multiply(moduli.s, multiply(phase_a, phase_b)),
          multiply(unit, multiply(moduli.r, phase_a))};
}

}  // namespace detail

/// The rotation that zeroes b, with the signs of reference BLAS. Only an r that is out of range overflows.
template <class T>
INLAY_FN auto rotg(const T& a, const T& b) {
  static_assert(detail::is_field<T>, "rotg takes float, double or their complex forms: convert a and b.");
  return detail::rotation_of(detail::to_native(a), detail::to_native(b));
}

/// (x, y) = (c·x + s·y, c·y - conj(s)·x), for x and y that do not overlap.
template <class S, class X, class Y, class Cosine, class Sine, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void rot(const S& scope, const X& x, const Y& y, const Cosine& c, const Sine& s) {
  using namespace detail;
  static_assert(!is_complex<Cosine> && !is_integer<typename X::Value> && !is_integer<typename Y::Value>,
                "rot takes floating-point views and a real cosine.");
  using Scale = typename ChooseScale<SumOf<X, Y, X>, X, Sine, Sine>::type;
  const auto cosine = widen<Scale>(c);
  const auto sine = widen<Scale>(s);
  for_each_element(scope, x, y, y, [&](int row, int col) {
    const auto from_x = convert<Scale>(get(x, row, col));
    const auto from_y = convert<Scale>(get(y, row, col));
    put(x, row, col, multiply_add(sine, from_y, multiply(cosine, from_x)));
    put(y, row, col, multiply_add(negate(conjugate(sine)), from_x, multiply(cosine, from_y)));
  });
  scope.finish();
}

}  // namespace inlay
