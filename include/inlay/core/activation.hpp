// The activations of a linear layer, for host and device alike.
#pragma once

#if !defined(__CUDACC__)
#define INLAY_MATH(name, x) \
  (sizeof(x) == 4 ? __builtin_##name##f(x) : static_cast<decltype(x)>(__builtin_##name(x)))
#else
#define INLAY_MATH(name, x) name(x)
#endif

#include "traits.hpp"

namespace inlay {

enum class Activation {
  none,
  relu,
  gelu,       ///< x·Φ(x)
  gelu_tanh,  ///< x·(1 + tanh(√(2/π)·(x + 0.044715·x³))) / 2
  silu,       ///< x / (1 + e⁻ˣ)
};

/// The activation of a float or a double. NaN stays NaN.
template <class T>
INLAY_FN T activate(Activation activation, T x) {
  static_assert(detail::is_same<T, float> || detail::is_same<T, double>,
                "activate takes a float or a double.");
  if (activation == Activation::none) return x;
  if (activation == Activation::relu) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (sizeof(T) == 4) {
      asm("max.NaN.f32 %0, %0, 0f00000000;" : "+f"(x));  // one instruction, not two
      return x;
    }
#endif
    return x <= 0 ? T{0} : x;
  }
  if (activation == Activation::gelu) {
    const T scaled = x * static_cast<T>(0.70710678118654752440);
    return x / 2 * (1 + INLAY_MATH(erf, scaled));
  }
  // (1 + tanh(u)) / 2 is the logistic function of 2u.
  const T exponent =
      activation == Activation::silu
          ? -x
          : x * (static_cast<T>(-1.59576912160573071176) - static_cast<T>(0.07135481627260024878) * x * x);
  const T divisor = 1 + INLAY_MATH(exp, exponent);
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(T) == 4) return __fdividef(x, divisor);  // within two units, and with no subroutine
#endif
  return x / divisor;
}

}  // namespace inlay

#undef INLAY_MATH
