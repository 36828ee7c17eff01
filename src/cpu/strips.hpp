// Multiplies operands where they lie, for products too small to repay any packing.
#pragma once

#include <bit>
#include <inlay/core/integer.hpp>

#include "cpu/plan.hpp"

namespace inlay::detail::cpu {

/// A rectangle of C, cut into strips of nearly equal height and these into tiles of nearly equal width, so
/// that no tile is too thin to keep the multipliers busy. A strip of A stays in the first-level cache.
template <class Word>
class Strips {
 public:
  /// `dot_rows` more rows lie below the strips: see Plan. `tile` has the depth and the strides.
  Strips(const Families<Word>& families, const Tile<Word>& tile, i64 rows, i64 dot_rows, i64 cols)
      : family_(families.outer_products),
        dots_(families.dot_products.kernels[0][0]),
        rows_(static_cast<int>(rows)),
        dot_rows_(static_cast<int>(dot_rows)),
        cols_(static_cast<int>(cols)) {
    if (rows == 0) return;
    const int vector_shift = std::countr_zero(static_cast<unsigned>(family_.geometry.lanes));
    const auto strips = share(((rows_ - 1) >> vector_shift) + 1, family_.vectors);
    const bool is_shallow =
        rows_ <= family_.geometry.lanes && tile.depth <= family_.shallow_depth && tile.b_row_stride == 1;
    for (std::size_t i = 0; i < strips.size() && strips[i].count != 0; ++i) {
      const int vectors = strips[i].size;
      const auto tiles = share(cols_, is_shallow ? shallow_cols(tile.depth) : family_.widths[vectors - 1]);
      kinds_[i].strips = strips[i];
      for (std::size_t j = 0; j < tiles.size() && tiles[j].count != 0; ++j) {
        const auto [count, width] = tiles[j];
        kinds_[i].bands[j] = {count * width, is_shallow ? family_.shallow(rows_, tile.depth, width)
                                                        : family_.kernels[vectors - 1][width - 1]};
      }
    }
  }

  /// Whether one call of a kernel does it all, so that no item is visited twice.
  bool is_one_pass() const {
    return dot_rows_ == 0 && kinds_[0].bands[0].cols == cols_ && kinds_[0].strips.count == 1 &&
           kinds_[1].strips.count == 0;
  }

  /// `tile` has the rectangle's first words, and everything else but its rows and columns. It is changed.
  void multiply(Tile<Word>& tile) const {
    const Word* const a = tile.a;
    const Word* const b = tile.b;
    Word* const c = tile.c;
    for (int i = 0; i < dot_rows_; ++i) multiply_row(tile, rows_ + i);
    int row = 0;
    for (const auto& [strips, bands] : kinds_) {
      for (int strip = 0; strip < strips.count; ++strip, row += tile.rows) {
        tile.rows = min(strips.size * family_.geometry.lanes, rows_ - row);
        tile.a = a + row;
        tile.end_col = 0;
        for (const auto [cols, kernel] : bands) {
          if (cols == 0) continue;
          tile.first_col = tile.end_col;
          tile.end_col += cols;
          tile.b = b + tile.first_col * tile.b_col_stride;
          tile.c = c + row + tile.first_col * tile.c_stride;
          kernel(tile);
        }
      }
    }
  }

 private:
  struct Parts {
    int count;
    int size;
  };

  /// Tiles of one width, side by side.
  struct Band {
    int cols;
    typename Family<Word>::Kernel kernel;
  };

  struct Kind {
    Parts strips;  ///< In vectors.
    std::array<Band, 2> bands;
  };

  /// As the transpose: the columns of B times a copy of the row of A.
  void multiply_row(const Tile<Word>& strips, int row) const {
    alignas(cache_line) std::array<Word, deepest_dot_row> copy;
    Tile<Word> tile = strips;
    tile.rows = cols_;
    tile.a_stride = strips.b_col_stride;
    tile.b = copy.data();
    for (i64 item = 0; item < strips.items.count; ++item) {
      const Word* const a = strips.a + item * strips.items.a + row;
      for (i64 p = 0; p < strips.depth; ++p) copy[p] = a[p * strips.a_stride];
      tile.a = strips.b + item * strips.items.b;
      tile.c = strips.c + item * strips.items.c + row;
      dots_(tile);
    }
  }

  /// The fewest parts of at most `most` that make up `total`: some of one size, and the rest one smaller.
  static std::array<Parts, 2> share(int total, int most) {
    if (total <= most) return {{{1, total}, {}}};
    const int parts = ceil_div(total, most);
    const int size = ceil_div(total, parts);
    const int smaller = parts * size - total;
    return {{{parts - smaller, size}, {smaller, size - 1}}};
  }

  const Family<Word>& family_;
  typename Family<Word>::Kernel dots_;
  int rows_;
  int dot_rows_;
  int cols_;
  std::array<Kind, 2> kinds_{};
};

}  // namespace inlay::detail::cpu
