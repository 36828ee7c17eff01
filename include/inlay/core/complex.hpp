// A complex number, laid out like std::complex and cuComplex.
#pragma once

#include "traits.hpp"

namespace inlay {

template <class T>
struct alignas(2 * sizeof(T)) Complex {
  T real;
  T imag;

  friend INLAY_FN Complex operator+(Complex a, Complex b) { return {T(a.real + b.real), T(a.imag + b.imag)}; }
  friend INLAY_FN Complex operator-(Complex a, Complex b) { return {T(a.real - b.real), T(a.imag - b.imag)}; }
  friend INLAY_FN Complex operator-(Complex a) { return {T(-a.real), T(-a.imag)}; }
  friend INLAY_FN Complex operator*(Complex a, Complex b) {
    return {T(a.real * b.real - a.imag * b.imag), T(a.real * b.imag + a.imag * b.real)};
  }
  friend INLAY_FN Complex operator*(T a, Complex b) { return {T(a * b.real), T(a * b.imag)}; }
  friend INLAY_FN Complex operator*(Complex a, T b) { return b * a; }
  friend INLAY_FN bool operator==(Complex a, Complex b) { return a.real == b.real && a.imag == b.imag; }
  friend INLAY_FN bool operator!=(Complex a, Complex b) { return !(a == b); }
  friend INLAY_FN Complex conj(Complex a) { return {a.real, T(-a.imag)}; }
};

}  // namespace inlay
