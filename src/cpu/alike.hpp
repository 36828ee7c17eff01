// Tells whether two products are the same but for where their operands lie.
//
// Each function binds every member, so that a new one cannot be left out.
#pragma once

#include <bit>
#include <inlay/host/operand.hpp>

namespace inlay::detail::cpu {

/// By their bits, since the sign of a zero can reach the result.
inline bool are_alike(const Scalar& x, const Scalar& y) {
  const auto bits = [](double part) { return std::bit_cast<u64>(part); };
  const auto& [real, imag, is_integer, integer] = x;
  return bits(real) == bits(y.real) && bits(imag) == bits(y.imag) && is_integer == y.is_integer &&
         integer == y.integer;
}

inline bool are_alike(const Operand& x, const Operand& y) {
  const auto& [type, data, rows, cols, row_stride, col_stride, batch, batch_stride, indirect, conjugated] = x;
  return type == y.type && (data == nullptr) == (y.data == nullptr) && rows == y.rows && cols == y.cols &&
         row_stride == y.row_stride && col_stride == y.col_stride && batch == y.batch &&
         batch_stride == y.batch_stride && indirect == y.indirect && conjugated == y.conjugated;
}

inline bool are_alike(const GemmProblem& x, const GemmProblem& y) {
  const auto& [alpha, a, b, beta, c, bias, activation] = x;
  return are_alike(a, y.a) && are_alike(b, y.b) && are_alike(c, y.c) && are_alike(alpha, y.alpha) &&
         are_alike(beta, y.beta) && are_alike(bias, y.bias) && activation == y.activation;
}

}  // namespace inlay::detail::cpu
