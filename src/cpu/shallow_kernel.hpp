// The microkernels for a strip of one vector and little depth, which hold all of its A in registers.
//
// Each product then takes one instruction, where a loop over the depth takes nearly three. `Simd` also has:
//
//   held_depth            the most columns of A to hold
//   Half                  the same with vectors half as long
//   multiply_add_word     whose second factor is a word in memory
//   Ending(count)         stores `count` words with a vector that ends where they do
#pragma once

#include <utility>

#include "cpu/registers.hpp"

namespace inlay::detail::cpu {

/// b's rows are adjacent, and there are no earlier sums.
template <class Simd, int Depth, int Cols>
INLAY_TARGET static void multiply_shallow(const Tile<typename Simd::Word>& tile) {
  using Word = typename Simd::Word;
  const i64 a_stride = tile.a_stride;
  const i64 b_stride = tile.b_col_stride;
  const i64 c_stride = tile.c_stride;
  const Items& items = tile.items;
  const bool only_writes = tile.alpha == 1 && tile.beta == 0;
  Sums<Simd, 1, Cols> sums;
  sums.column = Column<Simd, 1>::of(tile.rows);
  const typename Simd::Ending ending(tile.rows);
  const Word* first_a = tile.a;
  const Word* first_b = tile.b;
  Word* first_c = tile.c;
  for (i64 left = items.count;; first_a += items.a, first_b += items.b, first_c += items.c) {
    typename Simd::Vector held[Depth];
    const Word* a = first_a;
    INLAY_UNROLL_FULLY
    for (int p = 0; p < Depth; ++p, a += a_stride) {
      asm("" : "+r"(a));  // or every address is computed early, and kept on the stack
      held[p] = Simd::load(a, sums.column.mask);
    }

    const Word* b = first_b;
    Word* c = first_c;
    i64 col = tile.first_col;
    do {
      if (items.ahead != 0) {
        // The tiles together walk once over each operand of the later item, if it is tight and square.
        constexpr i64 line = cache_line / sizeof(Word);
        INLAY_UNROLL_FULLY
        for (i64 at = 0; at < i64{Cols} * Depth; at += line) {
          prefetch(address(first_a, items.ahead * items.a + col * Depth + at));
          prefetch(address(b, items.ahead * items.b + at));
          prefetch(address(c, items.ahead * items.c + at));
        }
      }
      const Word* columns[Cols];
      INLAY_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j, b += b_stride) {
        asm("" : "+r"(b));  // an address with an index would cost Intel's cores a second operation
        columns[j] = b;
      }
      sums.clear();
      INLAY_UNROLL_FULLY
      for (int p = 0; p < Depth; ++p) {
        INLAY_UNROLL_FULLY
        for (int j = 0; j < Cols; ++j) {
          sums.sums[j][0] = Simd::multiply_add_word(held[p], columns[j][p], sums.sums[j][0]);
        }
      }
      if (!only_writes) sums.scale(tile, c);
      INLAY_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j, c += c_stride) {
        asm("" : "+r"(c));
        // The last vector must not reach into the next tile. On Intel's cores it would stall that tile's
        // loads of any input that has the same offset in a huge page as c.
        j + 1 < Cols ? sums.column.write(c, sums.sums[j]) : ending.store(c, sums.sums[j][0]);
      }
      col += Cols;
    } while (col < tile.end_col);
    if (--left == 0) return;
  }
}

/// See Family::shallow. A short column gets a short vector, which crosses fewer cache lines.
template <class Simd>
static typename Family<typename Simd::Word>::Kernel shallow_kernel(int rows, i64 depth, int cols) {
  if constexpr (sizeof(typename Simd::Vector) > 16) {
    using Half = typename Simd::Half;
    if (rows <= lanes_of<Half> && depth <= Half::held_depth) return shallow_kernel<Half>(rows, depth, cols);
  }
  constexpr int width = shallow_cols(1);
  static constexpr auto kernels = []<int... I>(std::integer_sequence<int, I...>) {
    return std::array{
        &multiply_shallow<Simd, I / width + 1, min(I % width + 1, shallow_cols(I / width + 1))>...};
  }
  (std::make_integer_sequence<int, Simd::held_depth * width>());
  return kernels[(depth - 1) * width + cols - 1];
}

}  // namespace inlay::detail::cpu
