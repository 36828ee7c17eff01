// What the host passes to a whole-GPU product, and the vocabulary in which it describes the operands.
#pragma once

#include "../core/traits.hpp"

namespace inlay::detail {

/// Which index of a matrix has a stride of 1.
enum class Order { col_major, row_major, neither };

/// Where the items of a batch lie.
enum class Items {
  packed,  ///< Dense, and one after the other.
  strided,
  pointers,
};

struct KernelOperand {
  void* data;
  i64 row_stride;
  i64 col_stride;
  i64 batch_stride;  ///< In pointers, if `data` is an array of them.
};

/// Room for alpha or beta, in the type that the kernel scales in.
struct KernelScalar {
  u64 words[2];
};

struct GemmArguments {
  KernelOperand a;
  KernelOperand b;
  KernelOperand c;
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
  KernelScalar alpha;
  KernelScalar beta;
};

}  // namespace inlay::detail
