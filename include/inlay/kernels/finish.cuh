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

/// A side of compile-time length is a whole tile's, and no position lies outside it.
template <class Extent>
INLAY_DEVICE int clamped_to(Extent extent, int position) {
  return is_static<Extent> ? position : min<int>(position, extent - 1);
}

template <Addend What, class Bias, Activation Act, bool BiasIsTight = false>
struct Finish {
  static constexpr Addend addend = What;
  static constexpr Activation activation = Act;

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
      const i64 stride = BiasIsTight ? 1 : arguments.bias_stride;
      const Bias* bias = static_cast<const Bias*>(arguments.bias) + (of_row ? first_row : first_col) * stride;
      // Clamped rather than tested, so that a thread's rows (or columns) share their loads.
      const i64 place = of_row ? clamped_to(c.rows(), row) : clamped_to(c.cols(), col);
      x = scale_add(alpha, convert<Scale>(sum), convert<Scale>(bias[place * stride]));
    }
    if constexpr (Act == Activation::none) {
      return x;
    } else {
      return activate(Act, x);
    }
  }
};

}  // namespace inlay::detail
