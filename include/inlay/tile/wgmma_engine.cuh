// The wgmma engine: four warps multiply 64 rows at once, straight from swizzled shared memory.
// Their sums lie as those of mma.sync do when each warp has 16 rows.
#pragma once

#include "../core/shared_layout.hpp"
#include "../ptx/wgmma.cuh"
#include "access.cuh"

namespace inlay::detail {

/// How wgmma reads elements of `Bytes` in a layout that has K along its rows. An instruction's first row is a
/// multiple of `grain`, which is 0 if it cannot.
template <class Layout, int Bytes>
struct WgmmaLayout {
  static constexpr int grain = 0;
};
template <int K, int Rows, int Bytes>
struct WgmmaLayout<Transposed<Swizzled<K, Rows, Bytes>>, Bytes> {
  static constexpr int grain = 8;
  static constexpr bool transposed = false;
  static constexpr u32 swizzle = Swizzled<K, Rows, Bytes>::box_bytes;
  static constexpr u32 box_bytes = 0;
};
template <int Rows, int K, int Bytes>
struct WgmmaLayout<Swizzled<Rows, K, Bytes>, Bytes> {
  static constexpr int grain = Bytes == 2 && K % 16 == 0 ? Swizzled<Rows, K, Bytes>::box_rows : 0;
  static constexpr bool transposed = true;
  static constexpr u32 swizzle = Swizzled<Rows, K, Bytes>::box_bytes;
  static constexpr u32 box_bytes = K * swizzle;
};

template <class V>
using WgmmaLayoutOf = WgmmaLayout<typename V::LayoutType, element_bytes<V>>;

template <class V>
inline constexpr int wgmma_grain =
    INLAY_HAS_SM90A&& V::is_plain&& V::space != Space::global ? WgmmaLayoutOf<V>::grain : 0;

/// Whether the view is in shared memory, where its swizzle and that of the addresses agree.
template <class V>
INLAY_DEVICE bool is_placed_for_wgmma(const V& view) {
  constexpr u32 period = 8 * WgmmaLayoutOf<V>::swizzle;
  return is_shared(view) && (V::alignment >= period || ptx::shared_address(view.data()) % period == 0);
}

/// Starts d = a·bᵀ (plus d if it `accumulates`) for the rows of `a` from `row` and of `b` from `col`, as one
/// group that ptx::wgmma_wait() ends. If `Paired`, the first half of K holds high parts and the second their
/// low parts, and d gets low·high, high·low and high·high. Where K is contiguous in `a`, a `spacing` of 2
/// takes every other group of eight of its rows.
template <bool Paired = false, class Sum, int Count, class A, class B>
INLAY_DEVICE void wgmma_start(Sum (&d)[2][Count], const A& a, const B& b, int row, int col, bool accumulates,
                              u32 spacing = 1) {
  using Left = WgmmaLayoutOf<A>;
  using Right = WgmmaLayoutOf<B>;
  constexpr int bytes = element_bytes<A>;
  const ptx::SharedMatrix left(a.address(row, 0), Left::swizzle, Left::box_bytes, spacing);
  const ptx::SharedMatrix right(b.address(col, 0), Right::swizzle, Right::box_bytes);
  ptx::pin(d);
  ptx::wgmma_fence();
  constexpr int length = A::Cols::value / (Paired ? 2 : 1);
  INLAY_UNROLL
  for (int term = 0; term < (Paired ? 3 : 1); ++term) {
    INLAY_UNROLL
    for (int k = 0; k < length; k += wgmma_depth_bytes / bytes) {
      ptx::wgmma<typename A::Value, typename B::Value, Left::transposed, Right::transposed>(
          d, left + a.layout()(0, k + (Paired && term == 0 ? length : 0)) * bytes,
          right + b.layout()(0, k + (term == 1 ? length : 0)) * bytes, accumulates || term + k > 0);
    }
  }
  ptx::wgmma_commit();
}

/// Starts d += a·bᵀ over 16 of K from `k`, for a TF32 `a` that is swizzled across K, which wgmma cannot read.
/// This warp's 16 rows, from `row`, pass through `held`, which is in use until the group ends.
template <int Count, class A, class B>
INLAY_DEVICE void wgmma_start_holding(float (&d)[2][Count], u32 (&held)[2][4], const A& a, const B& b,
                                      int row, int lane, int k) {
  // Odd lanes take their two values of K in the other order, so that a load meets every bank once.
  const bool swaps = lane % 2 != 0;
  const int first = lane % 4 + lane % 2 * 4;
  INLAY_UNROLL
  for (int i = 0; i < 4; ++i) {
    const auto read = [&](int at) {
      const TFloat32 value = a.address(row + lane / 4 + i % 2 * 8, at)[a.layout()(0, k + i / 2 * 8)];
      return bit_cast<u32>(value);
    };
    const u32 x = read(first);
    const u32 y = read(first ^ 4);
    held[i / 2][i % 2] = swaps ? y : x;
    held[i / 2][i % 2 + 2] = swaps ? x : y;
  }
  const ptx::SharedMatrix right(b.address(0, 0), WgmmaLayoutOf<B>::swizzle, 0);
  ptx::pin(held);
  ptx::pin(d);
  ptx::wgmma_fence();
  ptx::wgmma(d, held[0], right + 4 * k);
  ptx::wgmma(d, held[1], right + (4 * k + wgmma_depth_bytes));
  ptx::wgmma_commit();
}

/// Waits for every group, after which d may be read.
template <class Sum, int Count>
INLAY_DEVICE void wgmma_finish(Sum (&d)[2][Count]) {
  ptx::wgmma_wait<0>();
  ptx::pin(d);
}

/// sums += a·bᵀ, where each warp's patch lies below that of the warp before it.
template <class Sums, class A, class B>
INLAY_DEVICE void wgmma_accumulate(Sums& sums, const A& a, const B& b) {
  ptx::async_proxy_fence();
  wgmma_start(sums.at, a, b, sums.rows.origin & -wgmma_rows, sums.cols.origin & -8, true);
  wgmma_finish(sums.at);
}

}  // namespace inlay::detail
