// The microkernels, written once for every instruction set.
//
// A kernels_*.cpp defines INLAY_TARGET as its target attribute, includes this file and supplies `Simd`:
//
//   Word, Vector, Mask   the types
//   vectors, cols        the size of a whole tile; depth: see Geometry
//   first(count)         a mask of the first `count` lanes, at least one
//   load, store          under a mask; a masked lane touches no memory and loads as zero
//   multiply_add
//
// Only functions that carry the attribute use the instruction set, and all of them have internal linkage. A
// compiler flag would also reach shared inline functions, and the linker might keep that copy.
#pragma once

#include <cstring>
#include <inlay/core/arithmetic.hpp>
#include <utility>

#include "cpu/kernels.hpp"

#define INLAY_SIMD_FN [[gnu::always_inline]] INLAY_TARGET static inline
#define INLAY_UNROLL_FULLY _Pragma("GCC unroll 16")

namespace inlay::detail::cpu {

template <class Simd>
constexpr int lanes_of = sizeof(typename Simd::Vector) / sizeof(typename Simd::Word);

template <class Simd>
INLAY_SIMD_FN typename Simd::Vector broadcast(typename Simd::Word x) {
  return x - typename Simd::Vector{};  // unlike adding zero, this changes no value and so costs nothing
}

template <class Simd>
INLAY_SIMD_FN typename Simd::Vector load(const typename Simd::Word* from, bool masked,
                                         const typename Simd::Mask& mask) {
  if (masked) return Simd::load(from, mask);
  typename Simd::Vector x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

/// For a whole tile.
template <class Simd>
INLAY_SIMD_FN void prefetch_output(const Tile<typename Simd::Word>& tile) {
  constexpr i64 rows = i64{Simd::vectors} * lanes_of<Simd>;
  constexpr i64 line = cache_line / sizeof(typename Simd::Word);
  for (i64 j = 0; j < Simd::cols; ++j) {
    const auto* const c = tile.c + j * tile.c_stride;
    for (i64 i = 0; i < rows; i += line) {
      __builtin_prefetch(c + i);
      if (tile.earlier != nullptr) __builtin_prefetch(tile.earlier + j * rows + i);
    }
    __builtin_prefetch(c + rows - 1);
  }
}

/// One column of a times one row of b.
template <class Simd, int Vectors, int Cols, bool Ragged>
INLAY_SIMD_FN void add_outer_product(typename Simd::Vector (&sums)[Cols][Vectors],
                                     const typename Simd::Word* a, const typename Simd::Word* b,
                                     i64 b_col_stride, const typename Simd::Mask& mask) {
  typename Simd::Vector column[Vectors];
  INLAY_UNROLL_FULLY
  for (int v = 0; v < Vectors; ++v)
    column[v] = load<Simd>(a + v * lanes_of<Simd>, Ragged && v == Vectors - 1, mask);
  INLAY_UNROLL_FULLY
  for (int j = 0; j < Cols; ++j) {
    const auto factor = broadcast<Simd>(b[j * b_col_stride]);
    INLAY_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) sums[j][v] = Simd::multiply_add(column[v], factor, sums[j][v]);
  }
}

/// Adds the earlier sums, scales and stores.
template <class Simd, int Vectors, int Cols, bool Ragged>
INLAY_SIMD_FN void finish_tile(const Tile<typename Simd::Word>& tile,
                               typename Simd::Vector (&sums)[Cols][Vectors],
                               const typename Simd::Mask& mask) {
  constexpr i64 lanes = lanes_of<Simd>;
  if (tile.earlier != nullptr) {
    INLAY_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      INLAY_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) {
        sums[j][v] += load<Simd>(tile.earlier + (j * Simd::vectors + v) * lanes, false, mask);
      }
    }
  }
  const auto alpha = broadcast<Simd>(tile.alpha);
  const auto beta = broadcast<Simd>(tile.beta);
  const bool reads_c = tile.beta != 0;
  const i64 c_stride = tile.c_stride;
  auto* const c = tile.c;
  INLAY_UNROLL_FULLY
  for (int j = 0; j < Cols; ++j) {
    INLAY_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) {
      const bool masked = Ragged && v == Vectors - 1;
      auto* const to = c + j * c_stride + v * lanes;
      const auto x = reads_c ? Simd::multiply_add(alpha, sums[j][v], beta * load<Simd>(to, masked, mask))
                             : alpha * sums[j][v];
      if (masked) {
        Simd::store(to, x, mask);
      } else {
        std::memcpy(to, &x, sizeof x);
      }
    }
  }
}

/// A stride that is an Int<> overrides the tile's. The last vector of a ragged tile may be partly filled.
template <class Simd, int Vectors, int Cols, bool Ragged, class AStride = i64, class BRowStride = i64,
          class BColStride = i64>
[[gnu::noinline]] INLAY_TARGET static void multiply_tile(const Tile<typename Simd::Word>& tile) {
  constexpr i64 lanes = lanes_of<Simd>;
  constexpr bool packed = is_static<AStride>;
  const i64 a_stride = packed ? i64{AStride{}} : tile.a_stride;
  const i64 b_row_stride = is_static<BRowStride> ? i64{BRowStride{}} : tile.b_row_stride;
  const i64 b_col_stride = is_static<BColStride> ? i64{BColStride{}} : tile.b_col_stride;
  const auto mask = Simd::first(Ragged ? tile.rows - (Vectors - 1) * lanes : lanes);

  if constexpr (packed) prefetch_output<Simd>(tile);

  typename Simd::Vector sums[Cols][Vectors];
  INLAY_UNROLL_FULLY
  for (int j = 0; j < Cols; ++j) {
    INLAY_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) sums[j][v] = typename Simd::Vector{};
  }

  const auto* a = tile.a;
  const auto* b = tile.b;
  i64 p = 0;
  if constexpr (packed) {
    constexpr int steps = 4;
    for (; p + steps <= tile.depth; p += steps) {
      __builtin_prefetch(tile.upcoming + p);
      INLAY_UNROLL_FULLY
      for (int step = 0; step < steps; ++step, a += a_stride, b += b_row_stride) {
        if constexpr (sizeof(typename Simd::Vector) == cache_line) {
          // At this rate the hardware falls behind in bringing A from the second-level cache.
          INLAY_UNROLL_FULLY
          for (int v = 0; v < Vectors; ++v) __builtin_prefetch(a + 6 * a_stride + v * lanes);
        }
        add_outer_product<Simd, Vectors, Cols, Ragged>(sums, a, b, b_col_stride, mask);
      }
    }
  }
  for (; p < tile.depth; ++p, a += a_stride, b += b_row_stride) {
    add_outer_product<Simd, Vectors, Cols, Ragged>(sums, a, b, b_col_stride, mask);
  }
  finish_tile<Simd, Vectors, Cols, Ragged>(tile, sums, mask);
}

/// Nearly all of a large product runs in whole tiles, so their usual strides are compiled in.
template <class Simd>
static void multiply_largest_tile(const Tile<typename Simd::Word>& tile) {
  constexpr int vectors = Simd::vectors;
  constexpr int cols = Simd::cols;
  using Rows = Int<i64{vectors} * lanes_of<Simd>>;
  if (tile.rows != Rows{}) return multiply_tile<Simd, vectors, cols, true>(tile);
  if constexpr (!is_integer<typename Simd::Word>) {
    if (tile.a_stride == Rows{} && tile.b_row_stride == 1) {
      return multiply_tile<Simd, vectors, cols, false, Rows, Int<1>>(tile);
    }
    if (tile.a_stride == Rows{} && tile.b_row_stride == cols && tile.b_col_stride == 1) {
      return multiply_tile<Simd, vectors, cols, false, Rows, Int<cols>, Int<1>>(tile);
    }
  }
  multiply_tile<Simd, vectors, cols, false>(tile);
}

/// Rows `first` to `first + Rows` of a tile of dot products.
template <class Simd, int Rows>
INLAY_SIMD_FN void dot_rows(const Tile<typename Simd::Word>& tile, int first) {
  using Word = typename Simd::Word;
  using Vector = typename Simd::Vector;
  constexpr i64 lanes = lanes_of<Simd>;
  constexpr int chains = 2;
  const Word* const a = tile.a + first * tile.a_stride;
  const auto all = Simd::first(lanes);

  Vector sums[Rows][chains] = {};
  i64 p = 0;
  for (; p + chains * lanes <= tile.depth; p += chains * lanes) {
    INLAY_UNROLL_FULLY
    for (int chain = 0; chain < chains; ++chain) {
      const Vector x = load<Simd>(tile.b + p + chain * lanes, false, all);
      INLAY_UNROLL_FULLY
      for (int i = 0; i < Rows; ++i) {
        const Vector row = load<Simd>(a + i * tile.a_stride + p + chain * lanes, false, all);
        sums[i][chain] = Simd::multiply_add(row, x, sums[i][chain]);
      }
    }
  }
  for (; p < tile.depth; p += lanes) {
    const auto mask = Simd::first(min(lanes, tile.depth - p));
    const Vector x = Simd::load(tile.b + p, mask);
    INLAY_UNROLL_FULLY
    for (int i = 0; i < Rows; ++i) {
      sums[i][0] = Simd::multiply_add(Simd::load(a + i * tile.a_stride + p, mask), x, sums[i][0]);
    }
  }

  INLAY_UNROLL_FULLY
  for (int i = 0; i < Rows; ++i) {
    const Vector total = sums[i][0] + sums[i][1];
    Word sum = tile.earlier != nullptr ? tile.earlier[first + i] : Word{};
    INLAY_UNROLL_FULLY
    for (int lane = 0; lane < lanes; ++lane) sum += total[lane];
    Word& c = tile.c[first + i];
    c = tile.beta != 0 ? scale_add(tile.alpha, sum, scale(tile.beta, c)) : scale(tile.alpha, sum);
  }
}

constexpr int rows_of_dot_tile = 4;

template <class Simd>
INLAY_TARGET static void dot_tile(const Tile<typename Simd::Word>& tile) {
  if (tile.rows == rows_of_dot_tile) return dot_rows<Simd, rows_of_dot_tile>(tile, 0);
  for (int i = 0; i < tile.rows; ++i) dot_rows<Simd, 1>(tile, i);
}

template <class Simd, int Index>
static constexpr void enter_kernel(Family<typename Simd::Word>& family) {
  constexpr int vectors = Index / Simd::cols + 1;
  constexpr int cols = Index % Simd::cols + 1;
  if constexpr (vectors == Simd::vectors && cols == Simd::cols) {
    family.kernels[vectors - 1][cols - 1] = multiply_largest_tile<Simd>;
  } else {
    family.kernels[vectors - 1][cols - 1] = multiply_tile<Simd, vectors, cols, true>;
    enter_kernel<Simd, Index + 1>(family);
  }
}

template <class Simd>
static constexpr Families<typename Simd::Word> make_families() {
  constexpr int lanes = lanes_of<Simd>;
  Families<typename Simd::Word> families{};
  families.outer_products.geometry = {lanes, Simd::vectors * lanes, Simd::cols, Simd::depth};
  enter_kernel<Simd, 0>(families.outer_products);
  families.dot_products.geometry = {rows_of_dot_tile, rows_of_dot_tile, 1, 4096};
  families.dot_products.kernels[0][0] = dot_tile<Simd>;
  return families;
}

template <template <class> class Simd>
static const KernelSet* kernels_for() {
  static constexpr KernelSet kernels{make_families<Simd<float>>(), make_families<Simd<double>>(),
                                     make_families<Simd<u32>>(), make_families<Simd<u64>>()};
  return &kernels;
}

}  // namespace inlay::detail::cpu
