// Layouts that keep a tile in shared memory free of bank conflicts.
#pragma once

#include "layout.hpp"

namespace inlay {
namespace detail {

/// The bytes of shared memory that one block can have on a GPU.
INLAY_FN constexpr unsigned shared_capacity(int sm) {
  if (sm < 80) return 64 * 1024;
  if (sm == 80 || sm == 87) return 163 * 1024;
  return sm >= 90 && sm < 120 ? 227 * 1024 : 99 * 1024;
}

/// The next odd multiple of `step` bytes, in elements: rows this far apart start in different banks.
INLAY_FN constexpr int padded_leading(int extent, int element_bytes, int step) {
  return (ceil_div(extent * element_bytes, step) | 1) * step / element_bytes;
}

/// A tensor-core load takes 16 bytes from each of 8 rows, or 32 bytes from each of 4 if elements are wide.
INLAY_FN constexpr int padded_leading(int extent, int element_bytes) {
  return padded_leading(extent, element_bytes, max(16, element_bytes >= 8 ? 4 * element_bytes : 0));
}

/// Column-major, in boxes 32, 64 or 128 bytes tall that lie end to end. Within a box, pieces are permuted by
/// the column. With pieces of 16 bytes, that is the pattern that TMA and wgmma know.
template <int Rows, int Cols, int ElementBytes, int PieceBytes = 16>
struct Swizzled {
  static constexpr unsigned piece = PieceBytes / ElementBytes;
  static constexpr unsigned box_bytes = min(128, power_of_two_in(static_cast<i64>(Rows) * ElementBytes));
  static constexpr unsigned box_rows = box_bytes / ElementBytes;
  static constexpr int row_run = piece;
  static_assert(
      box_bytes >= 32 && Cols % 8 == 0,
      "A swizzled tile needs a multiple of 32 bytes along its contiguous side and of 8 elements along "
      "the other: round it up, or use a padded layout.");

  INLAY_FN constexpr Int<Rows> rows() const { return {}; }
  INLAY_FN constexpr Int<Cols> cols() const { return {}; }
  INLAY_FN constexpr int storage_size() const { return Rows * Cols; }
  INLAY_FN constexpr int operator()(int row, int col) const {
    const auto r = static_cast<unsigned>(row);
    const auto c = static_cast<unsigned>(col);
    const unsigned phase = c % (128 / PieceBytes) / (128 / box_bytes);
    return static_cast<int>((r / box_rows * Cols + c) * box_rows + ((r % box_rows) ^ (phase * piece)));
  }
};

}  // namespace detail

template <class T, int Rows, int Cols>
INLAY_FN constexpr auto padded_col_major() {
  return col_major<Rows, Cols, detail::padded_leading(Rows, sizeof(T))>();
}

template <class T, int Rows, int Cols>
INLAY_FN constexpr auto padded_row_major() {
  return detail::transpose(padded_col_major<T, Cols, Rows>());
}

template <class T, int Rows, int Cols>
INLAY_FN constexpr auto swizzled_col_major() {
  return detail::Swizzled<Rows, Cols, sizeof(T)>{};
}

template <class T, int Rows, int Cols>
INLAY_FN constexpr auto swizzled_row_major() {
  return detail::transpose(swizzled_col_major<T, Cols, Rows>());
}

}  // namespace inlay
