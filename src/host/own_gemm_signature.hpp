// What a product's kernel is specialised to. Problems with equal signatures share one kernel.
#pragma once

#include <string>

#include "cuda/device.hpp"
#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"
#include "inlay/kernels/arguments.hpp"

namespace inlay::detail {

/// The arguments of an OperandForm. It has no padding, so it can be hashed as bytes.
struct OperandSignature {
  Type type;
  Real value = Real::fp32;  ///< What the elements are multiplied as.
  bool conjugated = false;
  Order order = Order::neither;
  Items items = Items::strided;
  int alignment = 0;

  Type value_type() const { return {value, type.complex}; }
  std::string source() const;
};

struct GemmSignature {
  OperandSignature a;
  OperandSignature b;
  OperandSignature c;
  /// All 0 unless the product is small enough for the kernel to know its shape.
  int m = 0;
  int n = 0;
  int k = 0;

  bool is_small() const { return m > 0; }
  Type sum() const { return sum_type(a.type, b.type, c.type); }
};

/// The same product in the one form that kernels take: C is not row-major, K is 0 exactly when the inputs are
/// not to be read (and alpha is then 0), and strides that cannot matter have fixed values.
GemmProblem canonical(const GemmProblem& problem);

/// `problem` must be canonical.
GemmSignature signature_of(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts);

}  // namespace inlay::detail
