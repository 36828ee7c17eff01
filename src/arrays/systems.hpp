// numpy.linalg.solve's rules: which systems two arrays pose.
#pragma once

#include "arrays/broadcast.hpp"

namespace inlay::arrays {

class Systems {
 public:
  /// With `has_vectors`, an item of B is its last axis. Throws Error, with both shapes, if the arrays pose no
  /// systems. `remark` ends the message where they do not fit each other.
  Systems(const Strided& a, const Strided& b, bool has_vectors, const char* remark);

  /// In C order. Its bytes do not overflow.
  const npy::Header& result() const { return result_; }

  /// The layouts of one item, in the result's type.
  const Operand& matrix() const { return a_; }
  const Operand& side() const { return b_; }

  i64 order() const { return a_.rows; }
  i64 right_hand_sides() const { return b_.cols; }
  /// 0 if the result is empty.
  i64 count() const { return count_; }
  std::span<const BatchAxis> axes() const { return axes_; }

 private:
  npy::Header result_;
  std::vector<BatchAxis> axes_;
  i64 count_ = 0;
  Operand a_;
  Operand b_;
};

/// Integers and bools count as float64, as in NumPy. It refuses float16, which counts as float32 here.
npy::Dtype solved_dtype(npy::Dtype a, npy::Dtype b);

}  // namespace inlay::arrays
