// The microkernel for products with one column, whose vectors run along the depth.
#pragma once

#include <inlay/core/arithmetic.hpp>

#include "cpu/registers.hpp"

namespace inlay::detail::cpu {

/// Adds the two halves of a vector until one lane is left.
template <class Word, class Vector>
INLAY_SIMD_FN Word sum_of_lanes(Vector x) {
  if constexpr (sizeof x == 2 * sizeof(Word)) {
    return x[0] + x[1];
  } else if constexpr (sizeof x == 16) {
    return (x[0] + x[2]) + (x[1] + x[3]);
  } else {
    using Half [[gnu::vector_size(sizeof(Vector) / 2)]] = Word;
    Half halves[2];
    std::memcpy(halves, &x, sizeof x);
    return sum_of_lanes<Word>(halves[0] + halves[1]);
  }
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

  Vector sums[Rows][chains];
  INLAY_UNROLL_FULLY
  for (int i = 0; i < Rows; ++i) sums[i][0] = sums[i][1] = Vector{};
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
    Word sum = sum_of_lanes<Word>(sums[i][0] + sums[i][1]);
    if (tile.earlier != nullptr) sum += tile.earlier[first + i];
    Word& c = tile.c[(first + i) * tile.c_stride];
    c = tile.beta != 0 ? scale_add(tile.alpha, sum, scale(tile.beta, c)) : scale(tile.alpha, sum);
  }
}

constexpr int rows_of_dot_tile = 4;

/// For any number of rows.
template <class Simd>
INLAY_TARGET static void dot_tile(const Tile<typename Simd::Word>& tile) {
  int i = 0;
  for (; i + rows_of_dot_tile <= tile.rows; i += rows_of_dot_tile) dot_rows<Simd, rows_of_dot_tile>(tile, i);
  for (; i < tile.rows; ++i) dot_rows<Simd, 1>(tile, i);
}

}  // namespace inlay::detail::cpu
