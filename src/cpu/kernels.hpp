// The microkernels of each instruction set.
//
// They multiply words: float, double, u32 or u64. A signed sum wraps to the same bits as an unsigned one, and
// a complex product is a real one of twice the size (see Form in pack.hpp).
#pragma once

#include <array>
#include <inlay/core/traits.hpp>
#include <tuple>

#include "cpu/machine.hpp"
#include "cpu/pack.hpp"

namespace inlay::detail::cpu {

inline constexpr int cache_line = 64;

/// A run of items of a batch.
struct Items {
  i64 count = 1;
  i64 a = 0;  ///< Words from one item to the next.
  i64 b = 0;
  i64 c = 0;
  i64 ahead = 0;  ///< How many items ahead to prefetch, or 0.
};

/// c = alpha·(a·b + earlier) + beta·c on one tile. Nothing outside the tile's rows is read or written, and an
/// element's bits do not depend on its place in the tile. The rows of `earlier` are adjacent.
template <class Word>
struct Tile {
  int rows;
  i64 depth;
  const Word* a;
  i64 a_stride;  ///< Between a's columns, whose rows are adjacent. The other way round for dot products.
  const Word* b;
  i64 b_row_stride;  ///< 1 for dot products.
  i64 b_col_stride;
  const Word* later_b;  ///< A whole tile prefetches `depth` words from here.
  const Word* earlier =
      nullptr;  ///< Null, or partial sums whose columns are Geometry::rows apart. It may equal c.
  Word* c;
  i64 c_stride;  ///< Between columns. For dot products, between rows.
  Word alpha;
  Word beta;  ///< If it is 0, c is not read.

  // Without earlier sums, one call of Family::kernels or Family::shallow can do many tiles of one size: those
  // that fill these columns of a strip, in each of the items. b and c point at the first of them.
  i64 first_col = 0;
  i64 end_col = 0;
  Items items;
};

struct Geometry {
  int lanes;  ///< Rows to a vector.
  int rows;   ///< Of a whole tile.
  int cols;
  int depth;               ///< The most terms that are best summed in one pass.
  int in_place_bytes = 0;  ///< The largest operands that the kernels read faster than they could be packed.
  Packer copy = nullptr;   ///< Null, or a fast packer of adjacent words into panels of a whole tile's rows.
};

/// The most columns of a tile for Family::shallow. Four keep the multipliers busy, but five to seven would
/// then take two passes over A, one for each width.
constexpr int shallow_cols(i64 depth) { return depth <= 8 ? 7 : 4; }

/// Kernels for every size of tile up to the whole one.
template <class Word>
struct Family {
  static constexpr int max_vectors = 5;
  static constexpr int max_cols = 8;
  using Kernel = void (*)(const Tile<Word>&);
  using Kernels = std::array<Kernel, max_cols>;

  Geometry geometry;
  std::array<Kernels, max_vectors> kernels;  ///< By vectors − 1, then by columns − 1.
  std::array<int, max_vectors> widths;       ///< The most columns that have a kernel, by vectors − 1.
  int vectors;                               ///< The most vectors that have one.

  /// For one whole tile of a packed a. Nearly all of a large product runs in these, so they prefetch, and
  /// their strides are compiled in. Integers and dot products have none.
  Kernel whole_by_columns;  ///< b's rows are adjacent.
  Kernel whole_by_panel;    ///< b is a packed panel.

  /// Faster kernels for a strip of one vector, up to `shallow_depth` deep, if b's rows are adjacent.
  int shallow_depth;  ///< 0 if there are none.
  Kernel (*shallow)(int rows, i64 depth, int cols);
};

template <class Word>
struct Families {
  Family<Word> outer_products;  ///< Vectors run down the columns of a.
  Family<Word> dot_products;    ///< Vectors run along the rows of a, and b is one column.
};

using KernelSet = std::tuple<Families<float>, Families<double>, Families<u32>, Families<u64>>;

/// Each is null unless this build has the kernels and this CPU can run them.
const KernelSet* portable_kernels();
const KernelSet* avx2_kernels();
const KernelSet* avx512_kernels();
const KernelSet* kernels_of(Isa isa);

}  // namespace inlay::detail::cpu
