// The element types of descriptions, and the two transforms that they know.
#pragma once

#include "../core/field.hpp"

// A namespace of its own, so that another library's call on one of these finds nothing else of dx.
namespace inlay::detail::numbers {

template <class R>
using IfReal = decltype(static_cast<float>(declval<R>()));

/// A complex number of any element type. Arithmetic on narrow parts is done in float, and rounded once.
template <class T>
struct alignas(2 * sizeof(T)) complex {  // NOLINT(readability-identifier-naming)
  using value_type = T;

  T x;
  T y;

  complex() = default;
  template <class R, class I>
  INLAY_FN constexpr complex(const R& real, const I& imag)
      : x(static_cast<T>(real)), y(static_cast<T>(imag)) {}
  template <class R, class = IfReal<R>>
  INLAY_FN constexpr complex(const R& real) : x(static_cast<T>(real)), y() {}
  template <class U>
  INLAY_FN explicit complex(const complex<U>& other) : x(convert<T>(other.x)), y(convert<T>(other.y)) {}

  template <class U>
  INLAY_FN complex& operator=(const complex<U>& other) {
    return *this = complex(other);
  }

  INLAY_FN constexpr T real() const { return x; }
  INLAY_FN constexpr T imag() const { return y; }
  INLAY_FN constexpr void real(T value) { x = value; }
  INLAY_FN constexpr void imag(T value) { y = value; }

  friend INLAY_FN complex operator+(complex a, complex b) { return rounded(a.wide() + b.wide()); }
  friend INLAY_FN complex operator-(complex a, complex b) { return rounded(a.wide() - b.wide()); }
  friend INLAY_FN complex operator-(complex a) { return rounded(-a.wide()); }
  friend INLAY_FN complex operator*(complex a, complex b) { return rounded(a.wide() * b.wide()); }
  friend INLAY_FN complex operator/(complex a, complex b) {
    static_assert(!is_integer<T>, "Complex integers have no quotient: convert them to complex<float>.");
    return rounded(Divisor<Complex<Part>>(b.wide()).divide(a.wide()));
  }
  // Any real type, since one that converts both to T and to complex would be ambiguous.
  template <class R, class = IfReal<R>>
  friend INLAY_FN complex operator*(complex a, const R& b) {
    return rounded(a.wide() * convert<Part>(b));
  }
  template <class R, class = IfReal<R>>
  friend INLAY_FN complex operator*(const R& a, complex b) {
    return b * a;
  }
  template <class R, class = IfReal<R>>
  friend INLAY_FN complex operator/(complex a, const R& b) {
    return rounded({a.wide().real / convert<Part>(b), a.wide().imag / convert<Part>(b)});
  }
  friend INLAY_FN bool operator==(complex a, complex b) { return a.wide() == b.wide(); }
  friend INLAY_FN bool operator!=(complex a, complex b) { return !(a == b); }

  INLAY_FN complex& operator+=(complex other) { return *this = *this + other; }
  INLAY_FN complex& operator-=(complex other) { return *this = *this - other; }
  template <class Other>
  INLAY_FN complex& operator*=(const Other& other) {
    return *this = *this * other;
  }
  template <class Other>
  INLAY_FN complex& operator/=(const Other& other) {
    return *this = *this / other;
  }

 private:
  using Part = SumType<T, T, T>;
  INLAY_FN Complex<Part> wide() const { return {convert<Part>(x), convert<Part>(y)}; }
  INLAY_FN static complex rounded(Complex<Part> z) { return {convert<T>(z.real), convert<T>(z.imag)}; }
};

}  // namespace inlay::detail::numbers

template <class T>
struct inlay::NativeScalar<inlay::detail::numbers::complex<T>> : NativeScalar<Complex<T>> {};

namespace inlay::dx {

using byte = unsigned char;
using tfloat32_t = TFloat32;
using bfloat16_t = BFloat16;
using detail::numbers::complex;

struct identity {  // NOLINT(readability-identifier-naming)
  template <class T>
  INLAY_FN constexpr T operator()(const T& x) const {
    return x;
  }
};

struct conjugate {  // NOLINT(readability-identifier-naming)
  template <class T>
  INLAY_FN T operator()(const T& x) const {
    return detail::conjugate(x);
  }
};

}  // namespace inlay::dx
