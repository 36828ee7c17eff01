// The arithmetic that mma.sync and wgmma share.
#pragma once

#include <cmath>
#include <inlay/core/narrow_float.hpp>

namespace inlay::detail::sim {

/// An input as a tensor core reads it.
template <class T>
float input_value(T x) {
  if constexpr (is_same<T, TFloat32>) {
    return bit_cast<float>(bit_cast<u32>(x) & ~u32{0x1fff});
  } else {
    return static_cast<float>(x);
  }
}

/// Tensor cores round their sums toward zero, though they overflow to infinity.
inline void accumulate(float& d, double products) {
  const double sum = d + products;
  const auto nearest = static_cast<float>(sum);
  const u32 overshot =
      std::abs(nearest) > std::abs(sum);  // a number, so that there is no branch to mispredict
  d = bit_cast<float>(bit_cast<u32>(nearest) - (std::isfinite(nearest) ? overshot : 0));
}

/// A double holds every sum of 32 integer products exactly.
inline void accumulate(i32& d, double products) {
  d = static_cast<i32>(static_cast<u32>(d) + static_cast<u32>(static_cast<i32>(products)));
}

}  // namespace inlay::detail::sim
