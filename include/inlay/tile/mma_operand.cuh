// Brings an input of mma.sync into registers: by ldmatrix where its memory allows, else by ordinary loads.
#pragma once

#include "../ptx/ldmatrix.cuh"
#include "tiling.cuh"

namespace inlay::detail {

/// Whether ldmatrix delivers the positions rows × depth of V, were V in shared memory. Each of its 8 ×
/// 16-byte blocks gives a lane four bytes of one row.
template <class V, class Rows, class Depth>
struct MatrixLoad {
  static constexpr int block_depth = widest_access / element_bytes<V>;
  static constexpr bool possible =
      V::space != Space::global && Rows::run == 1 && Depth::is_inside && Depth::run * element_bytes<V> == 4;
  static constexpr bool direct = possible && width_across<V> == block_depth;
  static constexpr bool transposing =
      possible && element_bytes<V> == 2 && width_down<V> == 8 && divisor_of<decltype(Rows::extent)> % 8 == 0;
};

/// Loads the blocks of positions `First` onward. Blocks are numbered so that those of one instruction's
/// operand arrive in adjacent registers: by row first for A (`Paired`), by depth first for B.
template <bool Transposing, bool Paired, int First, class Held, class V>
INLAY_DEVICE void load_blocks(Held& fragment, const V& view, int lane) {
  using Rows = typename Held::Rows;
  using Depth = typename Held::Cols;
  constexpr int deep = Depth::count / Depth::run;
  constexpr int left = Rows::count * deep - First;
  constexpr int count = left >= 4 ? 4 : left >= 2 ? 2 : 1;
  const auto row_of = [](int block) { return Paired ? block / (2 * deep) * 2 + block % 2 : block / deep; };
  const auto depth_of = [](int block) { return Paired ? block / 2 % deep : block % deep; };

  const int mine = First + lane / 8 % count;
  int row = fragment.rows.origin - lane / 4 + 8 * row_of(mine) + (Transposing ? 0 : lane % 8);
  const int k = fragment.cols.origin - lane % 4 * Depth::run + 4 * Depth::run * depth_of(mine) +
                (Transposing ? lane % 8 : 0);
  if constexpr (!Rows::is_inside)
    row = min(row, static_cast<int>(fragment.rows.extent) - (Transposing ? 8 : 1));
  u32 words[count];
  ptx::ldmatrix<Transposing>(words, view.address(row, k));

  INLAY_UNROLL
  for (int w = 0; w < count; ++w) {
    const auto run = bit_cast<Run<typename V::Element, Depth::run>>(words[w]);
    const int i = row_of(First + w);
    INLAY_UNROLL
    for (int e = 0; e < Depth::run; ++e) {
      const int j = depth_of(First + w) * Depth::run + e;
      fragment.at[i][j] =
          to_native(view.map().read(run.at[e], fragment.rows.clamped(i, 1), fragment.cols[j]));
    }
  }
  if constexpr (left > count) load_blocks<Transposing, Paired, First + count>(fragment, view, lane);
}

template <bool Paired, class V, class Rows, class Depth>
INLAY_DEVICE auto load_mma_operand(const V& view, const Rows& rows, const Depth& depth,
                                   [[maybe_unused]] int lane) {
  using Load = MatrixLoad<V, Rows, Depth>;
  if constexpr (Load::direct || Load::transposing) {
    if (is_shared(view)) {
      Fragment<typename V::Value, Rows, Depth> fragment{rows, depth, {}};
      load_blocks<!Load::direct, Paired, 0>(fragment, view, lane);
      return fragment;
    }
  }
  return load_fragment<Outside::any>(view, rows, depth);
}

template <int Part, class T>
INLAY_DEVICE auto part_of(const T& x) {
  if constexpr (!is_complex<T>) {
    return x;
  } else if constexpr (Part == 0) {
    return x.real;
  } else {
    return x.imag;
  }
}

/// One operand register of mma.sync: the real or imaginary parts of the next values, widened to `To`.
template <class To, int Part, class T>
INLAY_DEVICE auto pack_register(const T* values) {
  if constexpr (sizeof(To) == 8) {
    return convert<To>(part_of<Part>(values[0]));
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 890
  } else if constexpr (is_same<To, Half> && is_same<T, Float8E4M3>) {
    u32 word;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(word) : "h"(bit_cast<u16>(Run<T, 2>{{values[0], values[1]}})));
    return word;
#endif
  } else if constexpr (is_same<To, Half> && is_same<T, Float8E5M2>) {
    return u32{bit_cast<u8>(values[0])} << 8 | u32{bit_cast<u8>(values[1])} << 24;  // fp16's high byte
  } else {
    Run<To, 4 / sizeof(To)> run;
    INLAY_UNROLL
    for (int e = 0; e < static_cast<int>(4 / sizeof(To)); ++e)
      run.at[e] = convert<To>(part_of<Part>(values[e]));
    return bit_cast<u32>(run);
  }
}

}  // namespace inlay::detail
