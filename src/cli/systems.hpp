// The systems of two files: where their matrices lie, and what is wrong with them.
#pragma once

#include <optional>

#include "arrays/systems.hpp"
#include "npy/reader.hpp"

namespace inlay::cli {

using detail::i64;

class Systems : public arrays::Systems {
 public:
  /// Throws Error, with both shapes, if the arrays pose no systems.
  Systems(const npy::Header& a, const npy::Header& b);

  /// Whether one matrix serves several systems.
  bool shares_matrix() const { return count() > 1 && a_.count == 1; }

  /// Where a system is along the batch axes.
  npy::Shape index_of(i64 item) const { return arrays::index_of(axes(), item); }

  /// The matrices or the right-hand sides of some systems, in the result's dtype, as a tight row-major batch
  /// that may be overwritten. It lies in the array where that is possible, and otherwise in `copy`.
  detail::Operand matrices(const npy::Array& a, i64 first, i64 count, npy::Buffer& copy) const;
  detail::Operand sides(const npy::Array& b, i64 first, i64 count, npy::Buffer& copy) const;

  /// The bytes that those two copy for so many systems.
  double copied_bytes(i64 count) const;

 private:
  struct Input {
    detail::Operand layout;  ///< Of one item.
    i64 count = 0;           ///< The items that the array holds.
    bool is_copied = false;
  };

  detail::Operand items_of(const Input& input, const npy::Array& array, i64 arrays::Offsets::*offset,
                           i64 first, i64 count, npy::Buffer& copy) const;

  Input a_;
  Input b_;
};

struct Entry {
  i64 row;
  i64 col;
};

/// An entry on or below the diagonal of a tight row-major item that differs from the conjugate of its mirror
/// image by more than rounding in `stored`, the dtype of the file, can explain.
std::optional<Entry> find_asymmetry(const detail::Operand& a, i64 item, npy::Dtype stored);

/// Fills a tight item with NaN.
void void_item(const detail::Operand& x, i64 item);

}  // namespace inlay::cli
