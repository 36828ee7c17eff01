// What wgmma can multiply, for the host as well as the device.
#pragma once

#include "types.hpp"

namespace inlay::detail {

inline constexpr int warpgroup_size = 128;
inline constexpr int wgmma_rows = 64;
inline constexpr int wgmma_depth_bytes = 32;

/// The values of N that have a wrapper.
INLAY_FN constexpr bool is_wgmma_width(int n) { return n == 8 || (n > 0 && n <= 256 && n % 16 == 0); }

/// Whether one instruction multiplies these types. Only 16-bit inputs may be transposed.
INLAY_FN constexpr bool has_wgmma(Type a, Type b) {
  if (a.complex || b.complex || a.bytes() != b.bytes()) return false;
  if (a.bytes() == 1) return a.is_integer() == b.is_integer();
  return a == b && (a.real == Real::fp16 || a.real == Real::bf16 || a.real == Real::tf32);
}

}  // namespace inlay::detail
