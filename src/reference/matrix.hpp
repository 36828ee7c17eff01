// An owning host matrix, or batch of matrices, surrounded by guard bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "reference/element.hpp"

namespace inlay::reference {

struct Shape {
  i64 rows = 0;
  i64 cols = 0;
  i64 batch = 1;
};

enum class Order { column_major, row_major };

/// Where the elements lie in their allocation. All counts are in elements.
struct Storage {
  Order order = Order::column_major;
  i64 leading = 0;       ///< The leading dimension; 0 is tight.
  i64 batch_stride = 0;  ///< 0 puts each item right after the one before.
  i64 offset = 0;        ///< Guards before the first element. The allocation itself is aligned to 64 bytes.
  i64 tail = 0;          ///< Guards after the last element.
};

/// Every byte starts as 0xff, which is NaN in each floating-point type. Copies are deep.
class Matrix {
 public:
  /// Throws std::invalid_argument if a count is negative or elements would overlap.
  Matrix(Type type, Shape shape, const Storage& storage = {});

  /// A matrix that fill_random has filled.
  static Matrix random(Type type, Shape shape, u64 seed, const Storage& storage = {});

  Operand operand() const { return operand_in(const_cast<Line*>(lines_.data())); }

  /// The same operand within a copy of the allocation, such as one on a GPU.
  Operand operand_in(void* allocation) const;

  void* allocation() { return lines_.data(); }
  const void* allocation() const { return lines_.data(); }
  std::size_t allocation_bytes() const { return bytes_; }

  /// Whether every byte outside the elements is still 0xff.
  bool guards_intact() const;

 private:
  struct alignas(64) Line {
    unsigned char bytes[64];  // NOLINT(modernize-avoid-c-arrays)
  };

  Operand layout_;
  Storage storage_;
  std::size_t bytes_ = 0;
  std::vector<Line> lines_;
};

}  // namespace inlay::reference
