// numpy.matmul's rules, as a sequence of strided batched products.
#pragma once

#include <functional>
#include <vector>

#include "arrays/broadcast.hpp"

namespace inlay::arrays {

/// How large a piece should be. A piece has at least one row of the result.
struct PieceLimits {
  double multiplications = 0;
  i64 elements = 0;  ///< Of the result.
};

class Matmul {
 public:
  /// Throws Error, with both shapes, if the arrays cannot be multiplied.
  Matmul(const Strided& a, const Strided& b);

  /// In C order. Its bytes do not overflow.
  const npy::Header& result() const { return result_; }

  /// The length of each dot product.
  i64 depth() const { return a_.cols; }

  /// The elements in one matrix of B.
  i64 right_elements() const { return b_.rows * b_.cols; }

  /// Calls `compute` for consecutive parts of the result, the first being the largest. The parts depend on
  /// the shapes and `limits` alone. Each problem's c is tight and row-major, and needs its type and data
  /// filled in. An empty result has one empty piece.
  void for_each_piece(const Operand& a, const Operand& b, PieceLimits limits,
                      const std::function<void(detail::GemmProblem&)>& compute) const;

  /// The same in the fewest products, which write `c`, the whole result. An empty result has one empty
  /// product.
  void for_each_product(const Operand& a, const Operand& b, const Operand& c,
                        const std::function<void(const detail::GemmProblem&)>& compute) const;

 private:
  void fold_batch_into_rows();

  npy::Header result_;
  Operand a_;  ///< The layout of one matrix.
  Operand b_;
  std::vector<BatchAxis> axes_;  ///< Merged.
};

/// Packs `count` integers of `width` bytes into bools at the front of `data`.
void counts_to_bools(char* data, i64 count, i64 width);

}  // namespace inlay::arrays
