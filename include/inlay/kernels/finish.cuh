// The last step of a whole-GPU product: activation(alpha·sum + addend), rounded once.
#pragma once

#include "../core/activation.hpp"
#include "../pipeline/operand.cuh"
#include "arguments.hpp"

namespace inlay::detail {

template <class T>
INLAY_DEVICE T scalar_as(const KernelScalar& scalar) {
  struct Parts {
    T at[sizeof(KernelScalar) / sizeof(T)];
  };
  return bit_cast<Parts>(scalar).at[0];
}

template <Addend What, class Bias, Activation Act>
struct Finish {
  FinishArguments arguments;

  /// The result at (row, col) of `c`, which is a tile that starts at (first_row, first_col) of the output.
  /// A position outside the tile is allowed, and reads nothing outside it.
  template <class Sum, class C>
  INLAY_DEVICE auto operator()(Sum sum, const C& c, int row, int col, [[maybe_unused]] i64 first_row,
                               [[maybe_unused]] i64 first_col) const {
    using Scale = ScaleType<Sum, typename C::Value>;
    const auto alpha = scalar_as<Scale>(arguments.alpha);
    Scale x{};
    if constexpr (What == Addend::nothing) {
      x = scale(alpha, convert<Scale>(sum));
    } else if constexpr (What == Addend::output) {
      const auto old = row < c.rows() && col < c.cols() ? convert<Scale>(c(row, col)) : Scale{};
      x = scale_add(scalar_as<Scale>(arguments.beta), old, scale(alpha, convert<Scale>(sum)));
    } else {
      constexpr bool of_row = What == Addend::bias_of_row;
      const Bias* bias =
          static_cast<const Bias*>(arguments.bias) + (of_row ? first_row : first_col) * arguments.bias_stride;
      const int place = of_row ? min<int>(row, c.rows() - 1) : min<int>(col, c.cols() - 1);
      x = scale_add(alpha, convert<Scale>(sum), convert<Scale>(bias[place * arguments.bias_stride]));
    }
    if constexpr (Act == Activation::none) {
      return x;
    } else {
      return activate(Act, x);
    }
  }
};

}  // namespace inlay::detail
