// Magnitudes, roots and quotients of float, double and their complex forms.
#pragma once

#include "arithmetic.hpp"

namespace inlay {

/// Makes Cholesky raise every pivot to at least `value`, which is positive, instead of failing.
struct PivotFloor {
  double value;
};

namespace detail {

template <class T>
inline constexpr bool is_field = is_same<RealOf<T>, float> || is_same<RealOf<T>, double>;

template <class R>
struct Limits {
  static constexpr bool is_single = sizeof(R) == 4;
  static constexpr R least_normal = static_cast<R>(is_single ? 0x1p-126 : 0x1p-1022);
  static constexpr R largest = static_cast<R>(is_single ? 0x1.fffffep127 : 0x1.fffffffffffffp1023);
  static constexpr R epsilon = static_cast<R>(is_single ? 0x1p-23 : 0x1p-52);

  INLAY_FN static R nan() { return static_cast<R>(bit_cast<float>(0x7fc00000U)); }
};

template <class T>
INLAY_FN RealOf<T> real_part(T x) {
  if constexpr (is_complex<T>) {
    return x.real;
  } else {
    return x;
  }
}

/// |x|, or |real| + |imag| as in BLAS.
template <class T>
INLAY_FN RealOf<T> magnitude(T x) {
  if constexpr (is_complex<T>) {
    return magnitude(x.real) + magnitude(x.imag);
  } else {
#if defined(__CUDACC__)
    return fabs(x);
#else
    return static_cast<T>(__builtin_fabs(x));
#endif
  }
}

template <class T>
INLAY_FN bool is_finite(T x) {
  if constexpr (is_complex<T>) {
    return is_finite(x.real) && is_finite(x.imag);
  } else {
    return magnitude(x) <= Limits<T>::largest;
  }
}

template <class R>
INLAY_FN R square_root(R x) {
#if defined(__CUDACC__)
  return sqrt(x);
#else
  return static_cast<R>(__builtin_sqrt(x));
#endif
}

/// a·b, which the optimiser cannot fuse with a later sum: the bits do not depend on the caller.
template <class A, class B>
INLAY_FN auto multiply(A a, B b) {
  using T = Choose<is_complex<A>, A, B>;
  return multiply_add(a, b, negate(T{}));
}

/// 1 / x within a unit in the last place, where both are normal numbers, or one is 0. On a GPU it has no
/// branch, which would keep the compiler from overlapping the work around it.
template <class R>
INLAY_FN R reciprocal(R x) {
#if defined(__CUDA_ARCH__)
  R guess;
  if constexpr (Limits<R>::is_single) {
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(guess) : "f"(x));
  } else {
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  }
  const R error = fma(-x, guess, R{1});
  return error == error ? fma(guess, Limits<R>::is_single ? error : fma(error, error, error), guess) : guess;
#else
  return 1 / x;
#endif
}

template <class R>
struct Root {
  R value;
  R inverse;
};

/// The square root and its reciprocal, likewise. Both are NaN unless x is positive and finite.
template <class R>
INLAY_FN Root<R> root_of(R x) {
#if defined(__CUDA_ARCH__)
  R guess;
  if constexpr (Limits<R>::is_single) {
    asm("rsqrt.approx.f32 %0, %1;" : "=f"(guess) : "f"(x));
  } else {
    const R scale = x < 0x1p-900 ? 0x1p64 : 1;  // the instruction takes subnormal numbers for 0
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x * scale * scale));
    guess *= scale;
  }
  const R error = fma(-x * guess, guess, R{1});
  const R inverse = fma(guess * error, Limits<R>::is_single ? R{0.5} : fma(error, R{0.375}, R{0.5}), guess);
  const R root = x * inverse;
  return {fma(fma(-root, root, x), R{0.5} * inverse, root), inverse};
#else
  const R root = x > 0 && is_finite(x) ? square_root(x) : Limits<R>::nan();
  return {root, 1 / root};
#endif
}

/// Divides by multiplying. A power of two keeps the reciprocal of a tiny or huge value in range.
template <class T>
class Divisor {
  using R = RealOf<T>;

 public:
  Divisor() = default;
  INLAY_FN explicit Divisor(T value) {
    constexpr R far = static_cast<R>(Limits<R>::is_single ? 0x1p100 : 0x1p900);
    constexpr R step = static_cast<R>(Limits<R>::is_single ? 0x1p32 : 0x1p128);
    const R size = magnitude(value);
    scale_ = size < 1 / far ? step : size > far ? 1 / step : 1;
    inverse_ = inverse_of(multiply(scale_, value));
  }

  template <class X>
  INLAY_FN auto divide(X x) const {
    return multiply(multiply(scale_, x), inverse_);
  }

 private:
  INLAY_FN static T inverse_of(T x) {
    if constexpr (is_complex<T>) {
      // Smith's method squares nothing.
      const bool is_flat = magnitude(x.real) >= magnitude(x.imag);
      const R larger = is_flat ? x.real : x.imag;
      const R smaller = is_flat ? x.imag : x.real;
      const R ratio = smaller == 0 ? 0 : multiply(smaller, reciprocal(larger));
      const R first = reciprocal(multiply_add(smaller, ratio, larger));
      const R second = smaller == 0 ? 0 : multiply(ratio, first);
      return is_flat ? T{first, -second} : T{second, -first};
    } else {
      return reciprocal(x);
    }
  }

  R scale_;
  T inverse_;
};

}  // namespace detail
}  // namespace inlay
