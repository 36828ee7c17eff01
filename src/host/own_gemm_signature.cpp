#include "host/own_gemm_signature.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "host/type_names.hpp"

namespace inlay::detail {
namespace {

constexpr int widest_alignment = 16;

Operand transposed_operand(Operand operand) {
  std::swap(operand.rows, operand.cols);
  std::swap(operand.row_stride, operand.col_stride);
  return operand;
}

/// A side of length 1 gets the stride that it would have in a dense matrix.
Operand with_fixed_strides(Operand operand, i64 batch) {
  if (operand.rows == 1) operand.row_stride = 1;
  if (operand.cols == 1) operand.col_stride = operand.rows;
  if (operand.cols == 1 && operand.row_stride != 1) operand.col_stride = 1;
  if (operand.batch == 1) operand.batch_stride = batch == 1 ? operand.rows * operand.cols : 0;
  if (operand.indirect) operand.batch_stride = operand.batch == 1 ? 0 : 1;
  return operand;
}

Order order_of(const Operand& operand) {
  if (operand.row_stride == 1) return Order::col_major;
  return operand.col_stride == 1 ? Order::row_major : Order::neither;
}

Real value_of(Type type, Precision precision, int sm) {
  if (type.real != Real::fp32) return type.real;
  switch (precision) {
    case Precision::tf32:
      return sm >= 80 ? Real::tf32 : Real::fp32;
    case Precision::fp16:
      return Real::fp16;
    case Precision::bf16:
      return Real::bf16;
    default:
      return Real::fp32;
  }
}

OperandSignature signature_of(const Operand& operand, Real value, bool may_pack) {
  const Order order = order_of(operand);
  const int bytes = operand.type.bytes();
  const i64 leading = order == Order::col_major ? operand.col_stride : operand.row_stride;
  const i64 length = order == Order::col_major ? operand.rows : operand.cols;
  const auto address = static_cast<i64>(reinterpret_cast<std::uintptr_t>(operand.data));
  const bool conjugated = operand.conjugated && operand.type.complex;
  // A complex element may be aligned only as its parts are.
  const int least = format_of(operand.type.real).bytes;

  if (operand.indirect) return {operand.type, value, conjugated, order, Items::pointers, least};
  if (may_pack && order != Order::neither && leading == length && address % widest_alignment == 0 &&
      operand.batch_stride == operand.rows * operand.cols) {
    return {operand.type, value, conjugated, order, Items::packed, widest_alignment};
  }
  const i64 steps = order == Order::neither ? bytes : (leading | operand.batch_stride) * bytes;
  return {operand.type, value,          conjugated,
          order,        Items::strided, power_of_two_in(address | steps | widest_alignment)};
}

/// Whether a team's registers hold the result, and shared memory both inputs with room for their padding.
bool is_small(const GemmProblem& problem, const cuda::DeviceFacts& facts) {
  constexpr i64 longest_side = 256;
  constexpr i64 most_results = i64{64} * 64;
  const i64 m = problem.c.rows;
  const i64 n = problem.c.cols;
  const i64 k = problem.a.cols;
  if (k == 0 || std::max({m, n, k}) > longest_side || m * n > most_results) return false;
  const i64 bytes =
      std::max((m * problem.a.type.bytes() + n * problem.b.type.bytes()) * k, m * n * problem.c.type.bytes());
  return bytes <= std::min(64 * 1024, facts.shared_bytes_per_block / 2);
}

}  // namespace

std::string OperandSignature::source() const {
  constexpr std::array orders{"col_major", "row_major", "neither"};
  constexpr std::array spacings{"packed", "strided", "pointers"};
  return fmt::format(
      "inlay::detail::OperandForm<{}, {}, inlay::detail::Order::{}, inlay::detail::Items::{}, {}, {}>",
      source_name_of(type), source_name_of(value_type()), orders.at(static_cast<std::size_t>(order)),
      spacings.at(static_cast<std::size_t>(items)), alignment, conjugated);
}

GemmProblem canonical(const GemmProblem& problem) {
  GemmProblem result = problem;
  const Operand& c = problem.c;
  const bool by_rows = c.cols > 1 && c.col_stride == 1 && (c.rows == 1 || c.row_stride != 1);
  if (by_rows) {
    result.a = transposed_operand(problem.b);
    result.b = transposed_operand(problem.a);
    result.c = transposed_operand(c);
  }
  if (problem.a.cols == 0 || (problem.alpha.real == 0 && problem.alpha.imag == 0)) {
    result.alpha = {};
    result.a.cols = 0;
    result.b.rows = 0;
  }
  for (Operand* operand : {&result.a, &result.b, &result.c}) *operand = with_fixed_strides(*operand, c.batch);
  return result;
}

GemmSignature signature_of(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts) {
  const bool small = is_small(problem, facts);
  const auto extent = [&](i64 value) { return small ? static_cast<int>(value) : 0; };
  return {signature_of(problem.a, value_of(problem.a.type, precision, facts.sm), small),
          signature_of(problem.b, value_of(problem.b.type, precision, facts.sm), small),
          signature_of(problem.c, problem.c.type.real, small),
          extent(problem.c.rows),
          extent(problem.c.cols),
          extent(problem.a.cols)};
}

}  // namespace inlay::detail
