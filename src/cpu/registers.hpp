// Vectors, and a tile of sums in them, written once for every instruction set.
//
// A kernels_*.cpp defines INLAY_TARGET as its target attribute, includes microkernel.hpp and supplies `Simd`:
//
//   Word, Vector, Mask   the types
//   widths               the most columns of a tile of one vector, of two, and so on
//   vectors, cols        the size of a whole tile; depth, in_place_bytes: see Geometry
//   first(count)         a mask of the first `count` lanes, at least one
//   load, store          under a mask; a masked lane touches no memory and loads as zero
//   multiply_add
//
// Only functions that carry the attribute use the instruction set, and all of them have internal linkage. A
// compiler flag would also reach shared inline functions, and the linker might keep that copy.
#pragma once

#include <cstdint>
#include <cstring>

#include "cpu/kernels.hpp"

#define INLAY_SIMD_FN [[gnu::always_inline]] INLAY_TARGET static inline
#define INLAY_SIMD_MEMBER [[gnu::always_inline]] INLAY_TARGET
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

template <class Simd>
INLAY_SIMD_FN void store(typename Simd::Word* to, typename Simd::Vector x) {
  std::memcpy(to, &x, sizeof x);
}

/// For prefetching, which may look beyond an operand.
template <class Word>
INLAY_SIMD_FN std::uintptr_t address(const Word* base, i64 offset) {
  return reinterpret_cast<std::uintptr_t>(base) + offset * sizeof(Word);
}

INLAY_SIMD_FN void prefetch(std::uintptr_t address) {
  __builtin_prefetch(reinterpret_cast<const void*>(address));  // NOLINT(performance-no-int-to-ptr)
}

/// Where the vectors of a tile's column lie. A single one is masked. Of several, the last ends with the
/// column and may overlap the one before, since a masked load would take a turn from the multiply-adds.
template <class Simd, int Vectors>
struct Column {
  using Word = typename Simd::Word;
  using Vector = typename Simd::Vector;
  static constexpr i64 lanes = lanes_of<Simd>;

  i64 last;
  typename Simd::Mask mask;

  INLAY_SIMD_FN Column of(i64 rows) { return {rows - lanes, Simd::first(Vectors == 1 ? rows : lanes)}; }

  INLAY_SIMD_MEMBER i64 start(int v) const { return v > 0 && v == Vectors - 1 ? last : v * lanes; }

  INLAY_SIMD_MEMBER void read(const Word* from, Vector (&x)[Vectors]) const {
    INLAY_UNROLL_FULLY
    for (int v = 0; v < Vectors; ++v) x[v] = load<Simd>(from + start(v), Vectors == 1, mask);
  }

  INLAY_SIMD_MEMBER void write(Word* to, const Vector (&x)[Vectors]) const {
    if constexpr (Vectors == 1) {
      Simd::store(to, x[0], mask);
    } else {
      INLAY_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) store<Simd>(to + start(v), x[v]);
    }
  }
};

/// A tile in registers.
template <class Simd, int Vectors, int Cols>
struct Sums {
  using Word = typename Simd::Word;
  using Vector = typename Simd::Vector;

  Column<Simd, Vectors> column;
  Vector sums[Cols][Vectors];

  INLAY_SIMD_MEMBER void clear() {
    INLAY_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      INLAY_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums[j][v] = Vector{};
    }
  }

  /// One column of a times one row of b.
  INLAY_SIMD_MEMBER void add_product(const Word* a, const Word* b, i64 b_col_stride) {
    Vector x[Vectors];
    column.read(a, x);
    INLAY_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      const Vector factor = broadcast<Simd>(b[j * b_col_stride]);
      INLAY_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums[j][v] = Simd::multiply_add(x[v], factor, sums[j][v]);
    }
  }

  INLAY_SIMD_MEMBER void add(const Word* earlier) {
    INLAY_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j) {
      Vector x[Vectors];
      column.read(earlier + j * Simd::vectors * lanes_of<Simd>, x);
      INLAY_UNROLL_FULLY
      for (int v = 0; v < Vectors; ++v) sums[j][v] += x[v];
    }
  }

  INLAY_SIMD_MEMBER void write(Word* c, i64 c_stride) const {
    INLAY_UNROLL_FULLY
    for (int j = 0; j < Cols; ++j, c += c_stride) {
      asm("" : "+r"(c));  // or every address is computed early, and kept on the stack
      column.write(c, sums[j]);
    }
  }

  /// sums = alpha·sums + beta·c
  INLAY_SIMD_MEMBER void scale(const Tile<Word>& tile, const Word* c) {
    const Vector alpha = broadcast<Simd>(tile.alpha);
    if (tile.beta != 0) {
      const Word* from = c;
      INLAY_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j, from += tile.c_stride) {
        Vector old[Vectors];
        asm("" : "+r"(from));
        column.read(from, old);
        INLAY_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v)
          sums[j][v] = Simd::multiply_add(alpha, sums[j][v], tile.beta * old[v]);
      }
    } else {
      INLAY_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j) {
        INLAY_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v) sums[j][v] *= alpha;
      }
    }
  }

  /// Adds the earlier sums, scales and stores. It reads all of c first: a masked load would wait for the
  /// store of the column before, which its vector overlaps.
  INLAY_SIMD_MEMBER void finish_at_once(const Tile<Word>& tile, const Word* earlier, Word* c) {
    if (earlier != nullptr) add(earlier);
    scale(tile, c);
    write(c, tile.c_stride);
  }

  /// A taller tile goes a column at a time, which halves the time to compile.
  INLAY_SIMD_MEMBER void finish(const Tile<Word>& tile, Word* c) {
    if constexpr (Vectors == 1) {
      finish_at_once(tile, tile.earlier, c);
    } else {
      Vector copy[Cols][Vectors];
      INLAY_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j) {
        INLAY_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v) copy[j][v] = sums[j][v];
      }
      _Pragma("GCC unroll 1") for (int j = 0; j < Cols; ++j) {
        Sums<Simd, Vectors, 1> one;
        one.column = column;
        INLAY_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v) one.sums[0][v] = copy[j][v];
        const Word* const earlier =
            tile.earlier ? tile.earlier + j * Simd::vectors * lanes_of<Simd> : nullptr;
        one.finish_at_once(tile, earlier, c + j * tile.c_stride);
      }
    }
  }
};

}  // namespace inlay::detail::cpu
