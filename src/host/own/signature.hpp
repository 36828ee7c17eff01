// What kernels are specialised to, and the arguments that carry the rest.
#pragma once

#include <string>

#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"
#include "inlay/kernels/arguments.hpp"
#include "inlay/pipeline/plan.hpp"

namespace inlay::detail {

inline constexpr int widest_alignment = 16;

/// The arguments of an OperandForm. It has no padding, so it can be hashed as bytes.
struct OperandSignature {
  Type type;
  Real value = Real::fp32;  ///< What the elements are multiplied as.
  bool conjugated = false;
  Order order = Order::neither;
  Items items = Items::strided;
  int alignment = 0;

  Type value_type() const { return {value, type.complex}; }
  PipelineSide side() const { return {type, value_type(), order, items}; }
  std::string source() const;
};

/// A side of length 1 gets the stride that it would have in a dense matrix, and a lone matrix the batch
/// stride that serves `batch` items.
Operand with_fixed_strides(Operand operand, i64 batch, Order avoided = Order::neither);

/// The same product in the one form that kernels take. C does not have the order that is `avoided`. K is 0
/// exactly when the inputs are not to be read, and alpha is then 0. Strides that cannot matter have fixed
/// values.
GemmProblem canonical(const GemmProblem& problem, Order avoided);

/// What an input of this type is multiplied as.
Real value_of(Type type, Precision precision, int sm);

/// `operand` is from a canonical problem. Its items are plainly strided unless the kernel takes several
/// `in_blocks`.
OperandSignature signature_of(const Operand& operand, Real value, bool in_blocks = false);

/// The bytes, up to a line of the cache, that the distance between its columns (or rows) is a multiple of.
i64 line_alignment(const Operand& operand);

inline KernelOperand argument(const Operand& operand) {
  return {operand.data, operand.row_stride, operand.col_stride, operand.batch_stride};
}
KernelScalar argument(const Scalar& scalar, Type type);

}  // namespace inlay::detail
