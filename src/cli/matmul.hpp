// numpy.matmul's rules, as a sequence of strided batched products.
#pragma once

#include <functional>
#include <vector>

#include "cli/broadcast.hpp"
#include "inlay/host/operand.hpp"
#include "npy/header.hpp"

namespace inlay::cli {

/// How large a piece should be. A piece has at least one row of the result.
struct PieceLimits {
  double multiplications = 0;
  i64 elements = 0;  ///< Of the result.
};

class Matmul {
 public:
  /// Throws Error, with both shapes, if the arrays cannot be multiplied.
  Matmul(const npy::Header& a, const npy::Header& b);

  /// In C order. Its bytes do not overflow.
  const npy::Header& result() const { return result_; }

  /// The length of each dot product.
  i64 depth() const { return a_.cols; }

  /// The elements in one matrix of B.
  i64 right_elements() const { return b_.rows * b_.cols; }

  /// Calls `compute` for consecutive parts of the result, the first being the largest. The parts depend on
  /// the shapes and `limits` alone. Each problem's c is tight and row-major, and needs its type and data
  /// filled in. An empty result has one empty piece.
  void for_each_piece(const detail::Operand& a, const detail::Operand& b, PieceLimits limits,
                      const std::function<void(detail::GemmProblem&)>& compute) const;

 private:
  void add_axis(BatchAxis axis);
  void fold_batch_into_rows();

  npy::Header result_;
  detail::Operand a_;  ///< The layout of one matrix.
  detail::Operand b_;
  std::vector<BatchAxis> outer_;  ///< Looped over, the slowest first.
  BatchAxis inner_;               ///< The batch of each product.
};

/// Packs `count` integers of `width` bytes into bools at the front of `data`.
void counts_to_bools(char* data, i64 count, i64 width);

}  // namespace inlay::cli
