// Large inputs in which nothing repeats, and the exact product of some of their rows and columns.
#pragma once

#include <vector>

#include "cli/bench/gpu.hpp"
#include "reference/exact.hpp"

namespace inlay::cli::bench {

enum class Distribution {
  normal,
  uniform,  ///< In [0, 1).
  relu,     ///< Normal, with the negative elements of A made zero.
  one_nan,  ///< Normal, except for the first element of A.
};

/// How far a result may be from the exact product.
struct Tolerance {
  double of_element;  ///< Relative to Σ|a||b|.
  double in_norm;     ///< Relative to the result.
};

/// The inputs of a product of fp32 or fp64. An element is a function of its place, so the host keeps none.
class FreshInputs {
 public:
  FreshInputs(const Product& product, Distribution distribution);

  /// Whether another product would have the same inputs.
  bool serves(Product product, Distribution distribution) const;

  /// Writes `count` elements of A or B, in the order of memory, from an even `first` on.
  void generate(bool is_a, i64 first, i64 count, void* to) const;
  /// Fills device memory with A or B.
  void upload(const Gpu& gpu, bool is_a, void* data) const;

  /// The columns of C that are judged.
  const std::vector<i64>& columns() const { return cols_; }
  /// Judges those columns, which lie one after another.
  Accuracy accuracy(const void* columns, Tolerance tolerance) const;

 private:
  /// A row of A, or a column of B.
  void read_line(bool is_a, i64 index, std::vector<double>& line) const;

  Product product_;
  Distribution distribution_;
  std::vector<i64> rows_;
  std::vector<i64> cols_;
  std::vector<reference::ExactSum> sums_;
};

}  // namespace inlay::cli::bench
