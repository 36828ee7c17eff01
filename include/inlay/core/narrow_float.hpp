// Floating-point types narrower than float. They store values; arithmetic happens in float.
#pragma once

#include "traits.hpp"

namespace inlay {
namespace detail {

/// Rounds toward zero and sets the last bit if anything was lost, so that rounding the result to a
/// narrower type equals rounding `x` once.
INLAY_FN float round_to_odd(double x) {
  const auto nearest = static_cast<float>(x);
  const auto back = static_cast<double>(nearest);
  if (back == x || x != x) return nearest;
  const bool overshot = x > 0 ? back > x : back < x;
  return bit_cast<float>((bit_cast<u32>(nearest) - (overshot ? 1U : 0U)) | 1U);
}

// A namespace of its own, so that a user's call on one of these finds nothing else of `detail`.
namespace narrow {

template <int Exponent, int Mantissa>
class NarrowFloat {
  static constexpr int width = 1 + Exponent + Mantissa;
  static constexpr int dropped = 23 - Mantissa;
  static constexpr u32 bias = (1U << (Exponent - 1)) - 1;
  static constexpr u32 sign_bit = 1U << (width - 1);
  static constexpr u32 top_exponent = ((1U << Exponent) - 1) << Mantissa;
  static constexpr u32 nan_code = sign_bit - 1;
  static constexpr bool has_infinity = Exponent != 4;
  static constexpr u32 largest_code = (has_infinity ? top_exponent : nan_code) - 1;
  static constexpr u32 overflow_code = width == 8 ? largest_code : top_exponent;
  static constexpr int padding = width > 16 ? 32 - width : 0;  // TF32 sits where a float's bits would

 public:
  using Bits = Choose<width == 8, u8, Choose<width == 16, u16, u32>>;

  NarrowFloat() = default;

  /// Rounds to nearest, ties to even. The 8-bit types saturate at their largest finite value, as CUDA's do.
  INLAY_FN explicit NarrowFloat(float x) : bits_(encode(x)) {}
  INLAY_FN explicit NarrowFloat(double x) : bits_(encode(round_to_odd(x))) {}
  INLAY_FN explicit NarrowFloat(int x) : NarrowFloat(static_cast<double>(x)) {}

  INLAY_FN operator float() const { return decode(bits_); }

 private:
  INLAY_FN static Bits encode(float x) {
#if defined(__CUDA_ARCH__)
    [[maybe_unused]] u16 code;
    if constexpr (Exponent == 5 && Mantissa == 10) {
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(code) : "f"(x));
      return code;
    } else if constexpr (Exponent == 8 && Mantissa == 7 && INLAY_SM >= 80) {
      asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(code) : "f"(x));
      return code;
    } else if constexpr (Exponent == 8 && Mantissa == 10 && INLAY_SM >= 90) {
      u32 word;
      asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(word) : "f"(x));
      return word;
    } else if constexpr (Exponent == 4 && INLAY_SM >= 89) {
      asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %1;" : "=h"(code) : "f"(x));
      return static_cast<Bits>(code);
    } else if constexpr (Mantissa == 2 && INLAY_SM >= 89) {
      asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %1;" : "=h"(code) : "f"(x));
      return static_cast<Bits>(code);
    } else
#endif
      return static_cast<Bits>(encode_portably(bit_cast<u32>(x)) << padding);
  }

  INLAY_FN static u32 encode_portably(u32 word) {
    const u32 sign = (word >> 31) * sign_bit;
    const u32 magnitude = word & 0x7fffffffU;
    if (magnitude > 0x7f800000U) return nan_code;
    if (Exponent < 8 && magnitude < ((128 - bias) << 23)) {
      // Subnormal: adding a power of two whose last place is the result's makes the adder round.
      constexpr u32 carrier = (128 - bias + dropped) << 23;
      return sign | (bit_cast<u32>(bit_cast<float>(magnitude) + bit_cast<float>(carrier)) - carrier);
    }
    const u32 rebased = magnitude - ((127 - bias) << 23);
    const u32 code = (rebased + (1U << (dropped - 1)) - 1 + ((rebased >> dropped) & 1)) >> dropped;
    return sign | (code > largest_code ? overflow_code : code);
  }

  INLAY_FN static float decode(Bits bits) {
    if constexpr (Exponent == 8) {
      return bit_cast<float>(static_cast<u32>(bits) << (dropped - padding));
#if defined(__CUDA_ARCH__)
    } else if constexpr (Exponent == 5) {
      float x;
      asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(static_cast<u16>(bits << (16 - width))));
      return x;
    } else if constexpr (INLAY_SM >= 89) {
      u32 halves;
      asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(static_cast<u16>(bits)));
      return bit_cast<NarrowFloat<5, 10>>(static_cast<u16>(halves));
#endif
    } else {
      const u32 code = bits & nan_code;
      const u32 sign = static_cast<u32>(bits & sign_bit) << (32 - width);
      const u32 normal = (code << dropped) + ((127 - bias) << 23);
      const float last_place = bit_cast<float>((128 - bias - Mantissa) << 23);
      const u32 subnormal = bit_cast<u32>(static_cast<float>(static_cast<int>(code)) * last_place);
      const u32 special = has_infinity && code == top_exponent ? 0x7f800000U : 0x7fc00000U;
      const u32 finite = code < (1U << Mantissa) ? subnormal : normal;
      return bit_cast<float>(sign | (code > largest_code ? special : finite));
    }
  }

  Bits bits_;
};

}  // namespace narrow
}  // namespace detail

using Half = detail::narrow::NarrowFloat<5, 10>;
using BFloat16 = detail::narrow::NarrowFloat<8, 7>;
using TFloat32 = detail::narrow::NarrowFloat<8, 10>;
using Float8E4M3 = detail::narrow::NarrowFloat<4, 3>;
using Float8E5M2 = detail::narrow::NarrowFloat<5, 2>;

}  // namespace inlay
