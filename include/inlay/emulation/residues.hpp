// Integers as residues modulo small coprime numbers, and their way back by the Chinese remainder theorem.
#pragma once

#include "../core/field.hpp"

namespace inlay::detail {

inline constexpr int most_moduli = 15;

/// 256, 255, 253, 251, 247, 241, 239, 233, 229, 227, 223, 217, 211, 199 and 197. They are packed as their
/// distances from 256, so that a run-time index needs no table in memory.
INLAY_FN constexpr u32 modulus(int index) {
  return 256 -
         static_cast<u32>((index < 8 ? 0x17110f0905030100ULL : 0x3b392d27211d1bULL) >> index % 8 * 8 & 255);
}

/// The product of the first `count` moduli, rounded.
INLAY_FN constexpr double product_of_moduli(int count) {
  double product = 1;
  for (int i = 0; i < count; ++i) product *= modulus(i);
  return product;
}

/// A natural number below 2¹²⁰. Limbs of 40 bits leave a double the room to sum 15 bytes' multiples exactly.
struct Limbs {
  static constexpr int bits = 40;
  u64 at[3] = {1, 0, 0};

  INLAY_FN constexpr void multiply_by(u32 factor) {
    u64 carry = 0;
    for (u64& limb : at) {
      carry += limb * factor;
      limb = carry % (u64{1} << bits);
      carry >>= bits;
    }
  }
};

/// For each modulus, the multiple of all the others that is 1 modulo it.
template <int Count>
struct Basis {
  Limbs weights[Count] = {};
  Limbs product = {};

  INLAY_FN constexpr Basis() {
    for (int i = 0; i < Count; ++i) {
      u32 others = 1;
      for (int j = 0; j < Count; ++j) {
        if (j == i) continue;
        weights[i].multiply_by(modulus(j));
        others = others * modulus(j) % modulus(i);
      }
      u32 inverse = 1;
      while (others * inverse % modulus(i) != 1) ++inverse;
      weights[i].multiply_by(inverse);
      product.multiply_by(modulus(i));
    }
  }
};

INLAY_FN u32 high_product(u32 a, u32 b) { return static_cast<u32>(u64{a} * b >> 32); }

/// x mod p, where `reciprocal` is (2³² - 1) / p.
INLAY_FN u32 reduced(u32 x, u32 p, u32 reciprocal) {
  const u32 rest = x - high_product(x, reciprocal) * p;
  return min(rest, rest - p);
}

/// The sums modulo p of two words' bytes, which are below p.
INLAY_FN u32 add_residues(u32 a, u32 b, u32 p) {
  u32 sums = 0;
  INLAY_UNROLL
  for (int shift = 0; shift < 32; shift += 8) {
    const u32 sum = (a >> shift & 255) + (b >> shift & 255);
    sums |= min(sum, sum - p) << shift;
  }
  return sums;
}

/// The dot product of the bytes of a and b, plus c.
INLAY_FN u32 dot_bytes(u32 a, u32 b, u32 c) {
#if defined(__CUDA_ARCH__)
  return __dp4a(a, b, c);
#else
  for (int shift = 0; shift < 32; shift += 8) c += (a >> shift & 255) * (b >> shift & 255);
  return c;
#endif
}

/// 256 to the powers 0 to 7 modulo p, a byte each.
INLAY_FN constexpr u64 byte_weights(u32 p) {
  u64 weights = 0;
  u32 power = 1;
  for (int shift = 0; shift < 64; shift += 8, power = power * 256 % p) weights |= u64{power} << shift;
  return weights;
}

/// x mod P, from 0 up, for |x| < 2⁵⁹.
template <u32 P>
INLAY_FN u8 residue_of(i64 x) {
  constexpr u64 offset = u64{1} << 59;
  constexpr u64 weights = byte_weights(P);
  const u64 positive = static_cast<u64>(x) + offset;
  const u32 low = dot_bytes(static_cast<u32>(positive), static_cast<u32>(weights), P - offset % P);
  const u32 sum = dot_bytes(static_cast<u32>(positive >> 32), static_cast<u32>(weights >> 32), low);
  return static_cast<u8>(sum - high_product(sum, ~0U / P + 1) * P);
}

/// The nearest integer, for |x| < 2⁵¹.
INLAY_FN double nearest_multiple(double x, double factor) {
  constexpr double shifter = 0x1.8p52;
  return multiply_add(x, factor, shifter) - shifter;
}

/// The integer nearest to 0 that has these residues. It is exact if a double can hold it, and otherwise
/// within a unit in the last place.
template <int Count>
INLAY_FN double from_residues(const u32 (&residues)[Count]) {
  constexpr Basis<Count> basis;
  constexpr double limb = 0x1p40;
  double sums[3] = {};
  INLAY_UNROLL
  for (int i = 0; i < Count; ++i) {
    // The same as a conversion, which has a quarter of an addition's speed.
    const double residue = bit_cast<double>(u64{0x43300000} << 32 | residues[i]) - 0x1p52;
    INLAY_UNROLL
    for (int l = 0; l < 3; ++l) {
      if (basis.weights[i].at[l] != 0)
        sums[l] = multiply_add(residue, static_cast<double>(basis.weights[i].at[l]), sums[l]);
    }
  }
  const auto joined = [&] { return multiply_add(multiply_add(sums[2], limb, sums[1]), limb, sums[0]); };
  constexpr double inverse = 1 / product_of_moduli(Count);
  const double wraps = nearest_multiple(joined(), inverse);
  INLAY_UNROLL
  for (int l = 0; l < 3; ++l)
    sums[l] = multiply_add(-wraps, static_cast<double>(basis.product.at[l]), sums[l]);
  const double carry = nearest_multiple(sums[0], 1 / limb);
  sums[0] = multiply_add(-carry, limb, sums[0]);
  sums[1] += carry;
  return joined();
}

}  // namespace inlay::detail
