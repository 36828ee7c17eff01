// The microkernels for outer products, and the table of all kernels. registers.hpp describes `Simd`.
#pragma once

#include "cpu/dot_kernel.hpp"
#include "cpu/registers.hpp"
#include "cpu/shallow_kernel.hpp"

namespace inlay::detail::cpu {

/// Integer multiplication is slow enough for small tiles to keep up with it, and those compile sooner.
template <class Word, int... Widths>
constexpr auto widths_for() {
  if constexpr (is_integer<Word>) {
    return std::array{4, 4};
  } else {
    return std::array{Widths...};
  }
}

/// For any strides and any rows that take this many vectors.
template <class Simd, int Vectors, int Cols>
INLAY_TARGET static void multiply_tiles(const Tile<typename Simd::Word>& tile) {
  using Word = typename Simd::Word;
  const i64 a_stride = tile.a_stride;
  const i64 b_row_stride = tile.b_row_stride;
  const i64 b_col_stride = tile.b_col_stride;
  const Items& items = tile.items;
  const bool only_writes = tile.earlier == nullptr && tile.alpha == 1 && tile.beta == 0;
  Sums<Simd, Vectors, Cols> sums;
  sums.column = Column<Simd, Vectors>::of(tile.rows);
  for (i64 item = 0; item < items.count; ++item) {
    const Word* const first_a = tile.a + item * items.a;
    const Word* first_b = tile.b + item * items.b;
    Word* c = tile.c + item * items.c;
    i64 col = tile.first_col;
    do {
      const Word* a = first_a;
      const Word* b = first_b;
      sums.clear();
      // Edge tiles are too few to repay a second loop.
      if (!is_integer<Word> && Cols >= 3 && items.ahead != 0) {
        // A strip's tiles together walk once over each operand of the later item, if it is tight and square.
        std::uintptr_t later_b = address(first_b, items.ahead * items.b);
        const std::uintptr_t to_a = address(first_a, items.ahead * items.a + col * tile.depth) - later_b;
        const std::uintptr_t to_c = address(c, items.ahead * items.c) - later_b;
        const std::uintptr_t end = later_b + tile.depth * Cols * sizeof(Word);
        do {
          prefetch(later_b);
          prefetch(later_b + to_a);
          prefetch(later_b + to_c);
          sums.add_product(a, b, b_col_stride);
          a += a_stride;
          b += b_row_stride;
          later_b += Cols * sizeof(Word);
          asm("" : "+r"(later_b));  // or each of the three addresses is advanced by itself
        } while (later_b != end);
      } else {
        i64 left = tile.depth;
        do {
          sums.add_product(a, b, b_col_stride);
          a += a_stride;
          b += b_row_stride;
        } while (--left != 0);
      }
      only_writes ? sums.write(c, tile.c_stride) : sums.finish(tile, c);
      first_b += Cols * b_col_stride;
      c += Cols * tile.c_stride;
      col += Cols;
    } while (col < tile.end_col);
  }
}

/// See Family::whole_by_columns and whole_by_panel.
template <class Simd, bool Panel>
INLAY_TARGET static void multiply_whole_tile(const Tile<typename Simd::Word>& tile) {
  constexpr i64 rows = Simd::vectors * lanes_of<Simd>;
  constexpr i64 line = cache_line / sizeof(typename Simd::Word);
  constexpr i64 b_row_stride = Panel ? Simd::cols : 1;
  constexpr int steps = 4;
  const i64 b_col_stride = Panel ? 1 : tile.b_col_stride;
  Sums<Simd, Simd::vectors, Simd::cols> sums;
  sums.column = Column<Simd, Simd::vectors>::of(rows);
  sums.clear();

  const auto* a = tile.a;
  const auto* b = tile.b;
  const auto* later_b = tile.later_b;
  i64 left = tile.depth;
  // The output is prefetched a column at a time: all at once, it would hold up the loads of a.
  for (int j = 0; left >= steps; ++j) {
    i64 rounds = left / steps;
    if (j < Simd::cols) {
      rounds = min<i64>(rounds, 4);
      const auto* const c = tile.c + j * tile.c_stride;
      INLAY_UNROLL_FULLY
      for (i64 i = 0; i < rows; i += line) {
        __builtin_prefetch(c + i);
        if (tile.earlier != nullptr) __builtin_prefetch(tile.earlier + j * rows + i);
      }
      __builtin_prefetch(c + rows - 1);
    }
    left -= rounds * steps;
    for (; rounds != 0; --rounds, later_b += steps) {
      __builtin_prefetch(later_b, 0, 2);
      INLAY_UNROLL_FULLY
      for (int step = 0; step < steps; ++step, a += rows, b += b_row_stride) {
        if constexpr (sizeof(typename Simd::Vector) == cache_line) {
          // At this rate the hardware falls behind in bringing a from the second-level cache.
          INLAY_UNROLL_FULLY
          for (i64 i = 0; i < rows; i += line) __builtin_prefetch(a + 3 * rows + i);
        }
        sums.add_product(a, b, b_col_stride);
      }
    }
  }
  for (; left > 0; --left, a += rows, b += b_row_stride) sums.add_product(a, b, b_col_stride);
  if (tile.alpha != 1 || tile.beta != 0) return sums.finish(tile, tile.c);
  if (tile.earlier != nullptr) sums.add(tile.earlier);
  sums.write(tile.c, tile.c_stride);
}

/// See Geometry::copy. It may write all of the last panel's lanes.
template <class Simd>
INLAY_TARGET static void copy_panels(const Source& source, const std::byte* first, const Panels& panels,
                                     void* words) {
  using Word = typename Simd::Word;
  constexpr i64 lanes = lanes_of<Simd>;
  constexpr i64 rows = Simd::vectors * lanes;
  const i64 stride = source.depth_stride;
  const auto [count, depth, width, pitch] = panels;
  const auto all = Simd::first(lanes);
  // The hardware cannot foresee the jump from one step of depth to the next.
  const i64 ahead = count * sizeof(Word) < 1024 ? 8 : 4;
  for (i64 p = 0; p < depth; ++p) {
    const Word* const from = reinterpret_cast<const Word*>(first) + p * stride;
    const Word* const later = p + ahead < depth ? from + ahead * stride : from;
    Word* to = static_cast<Word*>(words) + p * rows;
    i64 l = 0;
    for (; l + rows <= count; l += rows, to += rows * pitch) {
      INLAY_UNROLL_FULLY
      for (i64 i = 0; i < rows; i += lanes) {
        if (i * sizeof(Word) % cache_line == 0) __builtin_prefetch(later + l + i, 0, 2);
        store<Simd>(to + i, load<Simd>(from + l + i, false, all));
      }
    }
    for (; l < count; l += lanes, to += lanes) {
      __builtin_prefetch(later + l, 0, 2);
      store<Simd>(to, Simd::load(from + l, Simd::first(min(lanes, count - l))));
    }
  }
}

template <class Simd, int Vectors = 1, int Cols = 1>
static constexpr void enter_kernels(Family<typename Simd::Word>& family) {
  family.kernels[Vectors - 1][Cols - 1] = multiply_tiles<Simd, Vectors, Cols>;
  family.widths[Vectors - 1] = Cols;
  family.vectors = Vectors;
  if constexpr (Cols < Simd::widths[Vectors - 1]) {
    enter_kernels<Simd, Vectors, Cols + 1>(family);
  } else if constexpr (Vectors < Simd::widths.size()) {
    enter_kernels<Simd, Vectors + 1>(family);
  }
}

template <class Simd>
static constexpr Families<typename Simd::Word> make_families() {
  constexpr int lanes = lanes_of<Simd>;
  Families<typename Simd::Word> families{};
  auto& outer = families.outer_products;
  outer.geometry = {lanes, Simd::vectors * lanes, Simd::cols, Simd::depth, Simd::in_place_bytes};
  enter_kernels<Simd>(outer);
  if constexpr (!is_integer<typename Simd::Word>) {
    outer.geometry.copy = copy_panels<Simd>;
    outer.whole_by_columns = multiply_whole_tile<Simd, false>;
    outer.whole_by_panel = multiply_whole_tile<Simd, true>;
    if constexpr (requires { Simd::held_depth; }) {
      outer.shallow_depth = Simd::held_depth;
      outer.shallow = shallow_kernel<Simd>;
    }
  }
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
