// The table of element types, as values that host and device share, and the types a product is computed in.
#pragma once

#include "complex.hpp"
#include "integer.hpp"
#include "narrow_float.hpp"

// CUDA's types are recognised without their headers, which are slow to compile.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8_e5m2;
struct float2;
struct double2;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

/// X(name, C++ type, exponent bits or 0 for an integer, significant bits)
#define INLAY_REAL_TYPES(X)        \
  X(fp64, double, 11, 53)          \
  X(fp32, float, 8, 24)            \
  X(tf32, inlay::TFloat32, 8, 11)  \
  X(fp16, inlay::Half, 5, 11)      \
  X(bf16, inlay::BFloat16, 8, 8)   \
  X(e4m3, inlay::Float8E4M3, 4, 4) \
  X(e5m2, inlay::Float8E5M2, 5, 3) \
  X(int8, signed char, 0, 7)       \
  X(uint8, unsigned char, 0, 8)    \
  X(int16, short, 0, 15)           \
  X(uint16, unsigned short, 0, 16) \
  X(int32, int, 0, 31)             \
  X(uint32, unsigned, 0, 32)       \
  X(int64, long long, 0, 63)       \
  X(uint64, unsigned long long, 0, 64)

namespace inlay {

/// Names the Inlay type that has T's bits. Specialise it to use another library's scalar type as an element.
template <class T>
struct NativeScalar : detail::Identity<T> {};

// clang-format off
template <> struct NativeScalar<__half> : detail::Identity<Half> {};
template <> struct NativeScalar<__nv_bfloat16> : detail::Identity<BFloat16> {};
template <> struct NativeScalar<__nv_fp8_e4m3> : detail::Identity<Float8E4M3> {};
template <> struct NativeScalar<__nv_fp8_e5m2> : detail::Identity<Float8E5M2> {};
template <> struct NativeScalar<float2> : detail::Identity<Complex<float>> {};
template <> struct NativeScalar<double2> : detail::Identity<Complex<double>> {};
template <> struct NativeScalar<char> : detail::Choice<(char(-1) < 0), detail::i8, detail::u8> {};
template <> struct NativeScalar<long> : detail::Choice<sizeof(long) == 8, detail::i64, detail::i32> {};
template <> struct NativeScalar<unsigned long> : detail::Choice<sizeof(long) == 8, detail::u64, detail::u32> {};
// clang-format on
template <class T>
struct NativeScalar<Complex<T>> : detail::Identity<Complex<typename NativeScalar<T>::type>> {};

namespace detail {

template <class T>
using Native = typename NativeScalar<Bare<T>>::type;

#define INLAY_X(name, type, exponent, digits) name,
enum class Real : u8 { INLAY_REAL_TYPES(INLAY_X) };
#undef INLAY_X

struct Format {
  int bytes;
  int exponent;
  int digits;
};

/// A host call asks it dozens of times, so it is a table that is small enough to be inlined.
INLAY_FN constexpr Format format_of(Real real) {
#define INLAY_X(name, type, exponent, digits)                 \
  case Real::name:                                            \
    packed = sizeof(type) | (exponent) << 8 | (digits) << 16; \
    break;
  int packed = 0;
  switch (real) { INLAY_REAL_TYPES(INLAY_X) }
#undef INLAY_X
  return {packed & 255, packed >> 8 & 255, packed >> 16};
}

/// An element type as a value.
struct Type {
  Real real = Real::fp32;
  bool complex = false;

  INLAY_FN constexpr int bytes() const { return format_of(real).bytes * (complex ? 2 : 1); }
  INLAY_FN constexpr int digits() const { return format_of(real).digits; }
  INLAY_FN constexpr bool is_integer() const { return format_of(real).exponent == 0; }
  INLAY_FN constexpr bool is_unsigned() const { return is_integer() && digits() % 8 == 0; }
  friend INLAY_FN constexpr bool operator==(Type a, Type b) {
    return a.real == b.real && a.complex == b.complex;
  }
  friend INLAY_FN constexpr bool operator!=(Type a, Type b) { return !(a == b); }
};

template <class T>
struct Describe {
  static_assert(
      always_false<T>,
      "This element type is unknown to Inlay: use a built-in one, or specialise inlay::NativeScalar.");
};
template <Real R>
struct Realise;
#define INLAY_X(name, type, exponent, digits) \
  template <>                                 \
  struct Describe<type> {                     \
    static constexpr Real real = Real::name;  \
    static constexpr bool complex = false;    \
  };                                          \
  template <>                                 \
  struct Realise<Real::name> : Identity<type> {};
INLAY_REAL_TYPES(INLAY_X)
#undef INLAY_X
template <class T>
struct Describe<Complex<T>> : Describe<T> {
  static constexpr bool complex = true;
};

template <class T>
INLAY_FN constexpr Type type_of() {
  return {Describe<Native<T>>::real, Describe<Native<T>>::complex};
}
template <class T>
inline constexpr bool is_complex = Describe<Native<T>>::complex;
template <class T>
inline constexpr bool is_integer = type_of<T>().is_integer();

/// The inverse of type_of.
template <Real R, bool IsComplex>
using TypeFor = Choose<IsComplex, Complex<typename Realise<R>::type>, typename Realise<R>::type>;

/// The type of T's real part.
template <class T>
using RealOf = TypeFor<type_of<T>().real, false>;

/// The type that products of `a` and `b` are summed in, on their way to an output of type `c`.
/// Integers wrap around. An integer meets a floating-point type as it does in NumPy.
INLAY_FN constexpr Type sum_type(Type a, Type b, Type c) {
  const bool complex = a.complex || b.complex;
  const int digits = max(a.digits(), b.digits());
  if (!a.is_integer() || !b.is_integer()) {
    const bool wide = digits > 24 || c.real == Real::fp64;
    return {wide ? Real::fp64 : Real::fp32, complex};
  }
  const bool wide = digits > 32 || (c.is_integer() ? c.digits() > 32 : digits > 8);
  if (a.is_unsigned() && b.is_unsigned() && digits > 8) return {wide ? Real::uint64 : Real::uint32, complex};
  return {wide ? Real::int64 : Real::int32, complex};
}

/// The type that alpha·sum + beta·c is computed in, before it is rounded once to `c`.
INLAY_FN constexpr Type scale_type(Type sum, Type c) {
  const bool complex = sum.complex || c.complex;
  if (sum.is_integer() && c.is_integer())
    return {c.digits() > 32 && sum.digits() <= 32 ? Real::int64 : sum.real, complex};
  const bool wide = sum.digits() > 32 || c.digits() > 24;
  return {wide ? Real::fp64 : Real::fp32, complex};
}

template <class A, class B, class C>
using SumType =
    TypeFor<sum_type(type_of<A>(), type_of<B>(), type_of<C>()).real, is_complex<A> || is_complex<B>>;
template <class Sum, class C>
using ScaleType = TypeFor<scale_type(type_of<Sum>(), type_of<C>()).real, is_complex<Sum> || is_complex<C>>;

}  // namespace detail
}  // namespace inlay
