#include "host/own/signature.hpp"

#include <cstdint>
#include <cstring>
#include <numeric>

#include "cpu/visit.hpp"
#include "host/operands.hpp"
#include "host/type_names.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

Order order_of(const Operand& operand) {
  if (operand.row_stride == 1) return Order::col_major;
  return operand.col_stride == 1 ? Order::row_major : Order::neither;
}

}  // namespace

Operand with_fixed_strides(Operand operand, i64 batch, Order avoided) {
  if (operand.rows == 1) operand.row_stride = 1;
  if (operand.cols == 1) operand.col_stride = operand.rows;
  if (operand.cols == 1 && operand.row_stride != 1) operand.col_stride = 1;
  if (avoided == Order::col_major && operand.rows == 1 && operand.cols > 1 && operand.col_stride == 1) {
    operand.row_stride = round_up<i64>(operand.cols, widest_alignment);
  }
  if (operand.batch == 1) operand.batch_stride = batch == 1 ? operand.rows * operand.cols : 0;
  if (operand.indirect) operand.batch_stride = operand.batch == 1 ? 0 : 1;
  return operand;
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

OperandSignature signature_of(const Operand& operand, Real value, bool in_blocks) {
  const Order order = order_of(operand);
  const int bytes = operand.type.bytes();
  const i64 leading = order == Order::col_major ? operand.col_stride : operand.row_stride;
  const i64 length = order == Order::col_major ? operand.rows : operand.cols;
  const auto address = static_cast<i64>(reinterpret_cast<std::uintptr_t>(operand.data));
  const bool conjugated = operand.conjugated && operand.type.complex;
  // A complex element may be aligned only as its parts are.
  const int least = format_of(operand.type.real).bytes;

  if (operand.indirect) return {operand.type, value, conjugated, order, Items::pointers, least};
  if (in_blocks && order != Order::neither && leading == length && address % widest_alignment == 0 &&
      operand.batch_stride == operand.rows * operand.cols) {
    return {operand.type, value, conjugated, order, Items::packed, widest_alignment};
  }
  const i64 steps =
      order == Order::neither ? bytes : (leading | (operand.batch == 1 ? 0 : operand.batch_stride)) * bytes;
  const i64 lines = order == Order::col_major ? operand.cols : operand.rows;
  Items items = Items::strided;
  if (in_blocks && order != Order::neither && operand.batch_stride == leading * lines) items = Items::padded;
  if (in_blocks && operand.batch_stride == 0) items = Items::repeated;
  return {operand.type, value, conjugated, order, items, power_of_two_in(address | steps | widest_alignment)};
}

std::string OperandSignature::source() const {
  return text(
      "inlay::detail::OperandForm<{}, {}, inlay::detail::Order({}), inlay::detail::Items({}), {}, {}>",
      source_name_of(type), source_name_of(value_type()), static_cast<int>(order), static_cast<int>(items),
      alignment, conjugated);
}

GemmProblem canonical(const GemmProblem& problem, Order avoided) {
  GemmProblem result = problem;
  const Operand& c = problem.c;
  if (runs_along_rows(c) == (avoided == Order::row_major)) {
    result.a = transposed(problem.b);
    result.b = transposed(problem.a);
    result.c = transposed(c);
    result.bias = transposed(problem.bias);
  }
  if (problem.a.cols == 0 || equals(problem.alpha, 0)) {
    result.alpha = {};
    result.a.cols = 0;
    result.b.rows = 0;
  }
  for (Operand* operand : {&result.a, &result.b, &result.c})
    *operand = with_fixed_strides(*operand, c.batch, avoided);
  return result;
}

i64 line_alignment(const Operand& operand) {
  const i64 leading = operand.row_stride == 1 ? operand.col_stride : operand.row_stride;
  return std::gcd(leading * operand.type.bytes(), i64{line_bytes});
}

KernelScalar argument(const Scalar& scalar, Type type) {
  KernelScalar result{};
  visit(type, [&]<class T>(Identity<T>) {
    const T value = scalar.as<T>();
    std::memcpy(&result, &value, sizeof value);
  });
  return result;
}

}  // namespace inlay::detail
