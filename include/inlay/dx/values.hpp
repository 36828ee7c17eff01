// The element types of descriptions, and the two transforms that they know.
#pragma once

#include "../core/arithmetic.hpp"

// A namespace of its own, so that another library's call on one of these finds nothing else of dx.
namespace inlay::detail::numbers {

/// A complex number of any element type. Arithmetic on narrow parts is done in float, and rounded once.
template <class T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;

  T x;
  T y;

  complex() = default;
  template <class R, class I>
  INLAY_FN constexpr complex(const R& real, const I& imag)
      : x(static_cast<T>(real)), y(static_cast<T>(imag)) {}
  template <class R, class = decltype(static_cast<T>(declval<R>()))>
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
  friend INLAY_FN complex operator*(complex a, T b) { return rounded(a.wide() * convert<Part>(b)); }
  friend INLAY_FN complex operator*(T a, complex b) { return b * a; }
  friend INLAY_FN complex operator/(complex a, T b) {
    return rounded({a.wide().real / convert<Part>(b), a.wide().imag / convert<Part>(b)});
  }
  friend INLAY_FN bool operator==(complex a, complex b) { return a.wide() == b.wide(); }
  friend INLAY_FN bool operator!=(complex a, complex b) { return !(a == b); }

  INLAY_FN complex& operator+=(complex other) { return *this = *this + other; }
  INLAY_FN complex& operator-=(complex other) { return *this = *this - other; }
  INLAY_FN complex& operator*=(complex other) { return *this = *this * other; }
  INLAY_FN complex& operator*=(T other) { return *this = *this * other; }
  INLAY_FN complex& operator/=(T other) { return *this = *this / other; }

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

struct identity {
  template <class T>
  INLAY_FN constexpr T operator()(const T& x) const {
    return x;
  }
};

struct conjugate {
  template <class T>
  INLAY_FN T operator()(const T& x) const {
    return detail::conjugate(x);
  }
};

}  // namespace inlay::dx
