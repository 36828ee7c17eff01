// The microkernels of each instruction set.
//
// They multiply words: float, double, u32 or u64. A signed sum wraps to the same bits as an unsigned one, and
// a complex product is a real one of twice the size (see Form in pack.hpp).
#pragma once

#include <array>
#include <inlay/core/traits.hpp>
#include <tuple>

#include "cpu/machine.hpp"

namespace inlay::detail::cpu {

inline constexpr int cache_line = 64;

/// c = alpha·(a·b + earlier) + beta·c on one tile. Nothing outside the tile's rows is read or written, and an
/// element's bits do not depend on its place in the tile. The rows of `earlier` and `c` are adjacent.
template <class Word>
struct Tile {
  int rows;
  i64 depth;
  const Word* a;
  i64 a_stride;  ///< Between a's columns, whose rows are adjacent. The other way round for dot products.
  const Word* b;
  i64 b_row_stride;  ///< 1 for dot products.
  i64 b_col_stride;
  const Word* earlier;  ///< Null, or partial sums whose columns are Geometry::rows apart. It may equal c.
  Word* c;
  i64 c_stride;
  Word alpha;
  Word beta;             ///< If it is 0, c is not read.
  const Word* upcoming;  ///< `depth` words that a later tile reads, and that are worth prefetching.
};

struct Geometry {
  int lanes;  ///< Rows to a vector.
  int rows;   ///< Of a whole tile.
  int cols;
  int depth;  ///< The most terms that are best summed in one pass.
};

/// Kernels for every size of tile up to the whole one.
template <class Word>
struct Family {
  static constexpr int max_vectors = 4;
  static constexpr int max_cols = 8;
  using Kernel = void (*)(const Tile<Word>&);
  using Kernels = std::array<Kernel, max_cols>;

  Geometry geometry;
  std::array<Kernels, max_vectors> kernels;  ///< By vectors − 1, then by columns − 1.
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
