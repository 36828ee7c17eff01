// Where the inputs of one large product lie in a buffer of random data, and the check of its result.
#pragma once

#include <functional>

#include "cli/bench/product.hpp"

namespace inlay::cli::bench {

/// The buffer holds the bias, and then `copies` of A and B. A product that memory limits has enough of them
/// to fill the cache three times, so calls that take them in turn never find their inputs there.
struct Rotation {
  Rotation(const Product& product, i64 cache_bytes);

  i64 bytes() const { return a_offset + copies * pitch; }
  GemmProblem problem(void* buffer, i64 copy, void* c) const;

  /// Judges a seeded choice of rows and columns of a result, the first and the last among them. The buffer
  /// repeats the column `period`, so only the result is fetched: `column(j)` points to it until the next
  /// call.
  Accuracy accuracy(const Operand& period, i64 copy, const std::function<const void*(i64)>& column) const;

  Product product;
  i64 a_offset;
  i64 b_offset;
  i64 pitch;
  i64 copies = 1;
};

}  // namespace inlay::cli::bench
