// What the host passes to the whole-GPU kernels.
#pragma once

#include "../pipeline/arguments.hpp"

namespace inlay::detail {

/// Room for alpha or beta, in the type that the kernel scales in.
struct KernelScalar {
  u64 words[2];
};

struct GemmArguments {
  KernelOperand a;
  KernelOperand b;
  KernelOperand c;
  i64 batch;
  KernelScalar alpha;
  KernelScalar beta;
};

/// The part of a square matrix that a kernel works on.
enum class Needed { all, lower, upper };

struct SystemArguments {
  KernelOperand a;
  KernelOperand pivots;
  KernelOperand b;
  int* info;
  i64 info_stride;
  i64 batch;
  int n;
  int sides;       ///< The columns of b...
  int sides_each;  ///< ...and those that one block takes.
  KernelScalar alpha;
  double pivot_floor;
  void* scratch;  ///< For each item of `inverse`, n + 1 columns of n.
};

enum class ItemPass { copy, find_zero_pivot, void_if_failed };

inline constexpr int item_pass_threads = 256;
inline constexpr int copied_by_a_thread = 8;

struct ItemPassArguments {
  KernelOperand from;
  KernelOperand to;
  i64 rows;
  i64 cols;
  i64 batch;
  Needed part;
  int* flag;
};

/// What is added to alpha times the product.
enum class Addend { nothing, output, bias_of_row, bias_of_col };

struct FinishArguments {
  KernelScalar alpha;
  KernelScalar beta;
  const void* bias;
  i64 bias_stride;
};

/// For a kernel that goes over one batch of matrices to write another.
struct PassArguments {
  KernelOperand from;
  KernelOperand to;
  i64 rows;
  i64 cols;
  i64 batch;
  int splits;
};

}  // namespace inlay::detail
