// Conversion and arithmetic on single elements, shared by every engine and by the CPU.
#pragma once

#include "types.hpp"

namespace inlay {
namespace detail {

template <class T>
INLAY_FN Native<T> to_native(const T& x) {
  if constexpr (is_same<T, Native<T>>) {
    return x;
  } else {
    return detail::bit_cast<Native<T>>(x);
  }
}

template <class To, class From>
INLAY_FN To round_to_integer(From x) {
  constexpr int digits = type_of<To>().digits();
  constexpr auto largest = static_cast<To>(~u64{0} >> (64 - digits));
  constexpr auto least = static_cast<To>(type_of<To>().is_unsigned() ? 0 : ~largest);
#if defined(__CUDACC__)
  const From nearest = rint(x);
#else
  const auto nearest = static_cast<From>(__builtin_rint(x));
#endif
  if (nearest >= static_cast<From>(largest)) return largest;
  if (nearest <= static_cast<From>(least)) return least;
  return nearest == nearest ? static_cast<To>(nearest) : To{};
}

template <class To, class From>
INLAY_FN To convert_native(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_complex<To> && is_complex<From>) {
    return {convert_native<RealOf<To>>(x.real), convert_native<RealOf<To>>(x.imag)};
  } else if constexpr (is_complex<To>) {
    return {convert_native<RealOf<To>>(x), {}};
  } else if constexpr (is_complex<From>) {
    static_assert(always_false<From>, "A complex value cannot become a real one: make the output complex.");
  } else {
    using Exact = Choose<(type_of<From>().digits() > 24), double, float>;
    if constexpr (is_integer<From> && (is_integer<To> || type_of<To>().digits() >= 24)) {
      return static_cast<To>(x);
    } else if constexpr (is_integer<To>) {
      return round_to_integer<To>(static_cast<Exact>(x));
    } else {
      return static_cast<To>(static_cast<Exact>(x));
    }
  }
}

}  // namespace detail

/// Converts between any two element types, rounding to nearest even. A floating-point value saturates on
/// its way to an integer (NaN gives 0); an integer wraps on its way to a narrower one.
template <class To, class From>
INLAY_FN To convert(const From& x) {
  const auto native = detail::convert_native<detail::Native<To>>(detail::to_native(x));
  if constexpr (detail::is_same<To, detail::Native<To>>) {
    return native;
  } else {
    return detail::bit_cast<To>(native);
  }
}

namespace detail {

// What follows takes the types that sums are kept in: float, double, 32- and 64-bit integers, and
// Complex of these. Integers wrap around.

template <class T>
INLAY_FN T negate(T x) {
  if constexpr (is_integer<T>) {
    return static_cast<T>(Choose<sizeof(T) == 8, u64, u32>{0} - x);
  } else {
    return static_cast<T>(-x);
  }
}

/// a·b + c. A real factor scales both parts of a complex one.
template <class A, class B, class T>
INLAY_FN T multiply_add(A a, B b, T c) {
  if constexpr (is_complex<A> && is_complex<B>) {
    return {multiply_add(negate(a.imag), b.imag, multiply_add(a.real, b.real, c.real)),
            multiply_add(a.imag, b.real, multiply_add(a.real, b.imag, c.imag))};
  } else if constexpr (is_complex<A>) {
    return {multiply_add(a.real, b, c.real), multiply_add(a.imag, b, c.imag)};
  } else if constexpr (is_complex<B>) {
    return multiply_add(b, a, c);
  } else if constexpr (is_integer<T>) {
    using Unsigned = Choose<sizeof(T) == 8, u64, u32>;
    return static_cast<T>(static_cast<Unsigned>(a) * static_cast<Unsigned>(b) + static_cast<Unsigned>(c));
  } else {
#if defined(__CUDA_ARCH__)
    return fma(a, b, c);  // explicit, so that the bits do not depend on what the optimiser fuses
#elif defined(INLAY_SIMULATED) && !defined(INLAY_CPU_BACKEND)
    return sizeof(T) == 4 ? __builtin_fmaf(a, b, c) : static_cast<T>(__builtin_fma(a, b, c));
#else
    return a * b + c;
#endif
  }
}

/// alpha·x + y. A complex alpha with no imaginary part acts as a real one, so that 1·Inf stays Inf.
template <class T>
INLAY_FN T scale_add(T alpha, T x, T y) {
  if constexpr (is_complex<T>) {
    if (alpha.imag == 0) return multiply_add(alpha.real, x, y);
  }
  return multiply_add(alpha, x, y);
}

/// alpha·x. Adding -0 changes nothing, not even a zero's sign.
template <class T>
INLAY_FN T scale(T alpha, T x) {
  const auto zero = negate(RealOf<T>{});
  if constexpr (is_complex<T>) {
    return scale_add(alpha, x, T{zero, zero});
  } else {
    return scale_add(alpha, x, zero);
  }
}

template <class T>
INLAY_FN bool is_zero(T x) {
  return x == T{};
}

/// The complex conjugate of an element of any type.
template <class T>
INLAY_FN T conjugate(const T& x) {
  if constexpr (is_complex<T>) {
    const auto z = to_native(x);
    return convert<T>(Native<T>{z.real, negate(z.imag)});
  } else {
    return x;
  }
}

}  // namespace detail
}  // namespace inlay
