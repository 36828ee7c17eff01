// Turns a plan into positions: which rows and columns of a product a thread holds.
#pragma once

#include "../core/scope.cuh"
#include "../ptx/reciprocal.cuh"
#include "fragment.cuh"
#include "plan.hpp"
#include "wgmma_engine.cuh"

namespace inlay::detail {

/// How many pieces of `Size` cover an extent, or its bound if it has one.
template <int Size, class Extent>
INLAY_DEVICE auto pieces([[maybe_unused]] Extent extent) {
  if constexpr (bound_of<Extent> != unbounded) {
    return Int<ceil_div(bound_of<Extent>, Size)>{};
  } else {
    return static_cast<int>((static_cast<u32>(extent) + (Size - 1U)) / Size);
  }
}

template <int Size, class Extent>
inline constexpr bool divides =
    is_static<Extent> ? bound_of<Extent> % Size == 0
                      : bound_of<Extent> == unbounded&& divisor_of<Extent> % Size == 0;

/// An exact quotient. Small dividends, which are the usual ones, take a third of the instructions.
template <class Divisor>
INLAY_DEVICE u32 quotient(u32 dividend, Divisor divisor) {
  if constexpr (!is_static<Divisor>) {
    // The half keeps the true quotient further from an integer than the rounding errors can move it.
    const float estimate =
        (static_cast<float>(dividend) + 0.5F) * ptx::reciprocal(static_cast<float>(divisor));
    if (dividend < (1U << 20)) return static_cast<u32>(estimate);
  }
  return dividend / static_cast<u32>(divisor);
}

/// Threads take turns along the side, a run each, so that neighbours touch neighbouring memory.
template <int Count, int RunLength, class Threads, class Extent>
INLAY_DEVICE auto thread_axis(int thread, Threads threads, Extent extent) {
  if constexpr (is_static<Threads>) {
    constexpr int step = Threads::value * RunLength;
    constexpr int safe = is_static<Extent> && step > 0 ? bound_of<Extent> / max(step, 1) * RunLength : 0;
    return Axis<Count, RunLength, Int<step>, Extent, safe>{thread * RunLength, {}, extent};
  } else {
    constexpr int safe = divides<Count, Extent> ? Count : divides<RunLength, Extent> ? RunLength : 0;
    return Axis<Count, RunLength, int, Extent, safe>{thread * RunLength, threads * RunLength, extent};
  }
}

/// `Lanes` lanes take turns, a run each, through one of the patches of Count × Lanes that cover the side.
template <int Count, int RunLength, int Lanes, class Extent>
INLAY_DEVICE auto lane_axis(int patch_start, int lane, Extent extent) {
  constexpr int patch = Count * Lanes;
  constexpr int step = Lanes * RunLength;
  constexpr int safe = divides<patch, Extent> ? Count
                       : is_static<Extent>    ? bound_of<Extent> % patch / step * RunLength
                                              : 0;
  return Axis<Count, RunLength, Int<step>, Extent, safe>{patch_start + lane * RunLength, {}, extent};
}

/// A Plan as a type. In mma.sync's arrangement a warp is 8 lanes down and 4 across.
template <bool ByWarps, int Rows, int Cols, int RowRun, int ColRun, int RowSharers>
struct Tiling {
  static constexpr bool by_warps = ByWarps;
  /// Whether a warp's patch lies below that of the warp before it, as wgmma needs.
  static constexpr bool allows_wgmma = ByWarps;
  /// Whether the routine holds more in registers than a plain product does, and so can unroll less.
  static constexpr bool is_sparing = false;
  static constexpr bool may_reorder = false;
  static constexpr int row_sharers = RowSharers;
  static constexpr int worker_size = ByWarps ? warp_size : 1;
  static constexpr int patch_rows = ByWarps ? 8 * Rows : Rows;
  static constexpr int patch_cols = ByWarps ? 4 * Cols : Cols;

  /// The same rows in the same threads, for a product of up to N columns.
  template <int N>
  using WithCols =
      Tiling<ByWarps, Rows, round_up(ceil_div(N, max(RowSharers, 1)), ColRun), RowRun, ColRun, RowSharers>;

  template <class M>
  INLAY_DEVICE static auto patches_down(M m) {
    return pieces<patch_rows>(m);
  }
  template <class N>
  INLAY_DEVICE static auto patches_across([[maybe_unused]] N n) {
    if constexpr (!ByWarps && RowSharers > 0) {
      return Int<RowSharers>{};
    } else {
      return pieces<patch_cols>(n);
    }
  }
  template <class M, class N>
  INLAY_DEVICE static auto patches(M m, N n) {
    return times(patches_down(m), patches_across(n));
  }

  /// Zeros at the positions of `patch` that the thread of this rank holds.
  template <class T, class M, class N>
  INLAY_DEVICE static auto zeros(int down, int across, [[maybe_unused]] int rank, M m, N n) {
    if constexpr (ByWarps) {
      const int lane = rank % warp_size;
      return zeros_at<T>(lane_axis<Rows, RowRun, 8>(down * patch_rows, lane / 4, m),
                         lane_axis<Cols, ColRun, 4>(across * patch_cols, lane % 4, n));
    } else {
      return zeros_at<T>(thread_axis<Rows, RowRun>(down, patches_down(m), m),
                         thread_axis<Cols, ColRun>(across, patches_across(n), n));
    }
  }
  template <class T, class M, class N>
  INLAY_DEVICE static auto zeros(u32 patch, int rank, M m, N n) {
    // Patches are numbered down the columns, unless lanes must share a row.
    if constexpr (RowSharers > 0) {
      constexpr u32 across = decltype(patches_across(n))::value;
      return zeros<T>(static_cast<int>(patch / across), static_cast<int>(patch % across), rank, m, n);
    } else {
      // Warps have few patches, and need the registers that the quick division would take.
      const auto across =
          static_cast<int>(ByWarps ? patch / patches_down(m) : quotient(patch, patches_down(m)));
      return zeros<T>(static_cast<int>(patch - across * static_cast<u32>(patches_down(m))), across, rank, m,
                      n);
    }
  }

 protected:
  template <class T, class RowAxis, class ColAxis>
  INLAY_DEVICE static auto zeros_at(const RowAxis& rows, const ColAxis& cols) {
    return Fragment<T, RowAxis, ColAxis>{rows, cols, {}};
  }
};

/// One result for each thread: the plan for products too small to share out in any other way.
using SingleResults = Tiling<false, 1, 1, 1, 1, 0>;

template <class V>
INLAY_FN constexpr PlanSide plan_side() {
  return {type_of<typename V::Value>(),
          bound_of<typename V::Rows>,
          min(width_down<V>, divisor_of<typename V::Rows>),
          width_across<V>,
          wgmma_grain<V>,
          !V::is_plain};
}

/// The tiling for a·bᵀ, from views that both have K along their rows.
template <class A, class B, class Sum, int Threads, int Sm, Keep How>
struct ChooseTiling {
  static constexpr Plan plan =
      choose_plan({plan_side<A>(), plan_side<B>(), type_of<Sum>(), Threads, Sm, How});
  static_assert(plan.rows > 0,
                "The accumulator does not fit in registers: use more threads or a smaller tile.");
  using type = Tiling<plan.by_warps, max(plan.rows, 1), max(plan.cols, 1), plan.row_run, plan.col_run,
                      plan.row_sharers>;
};

}  // namespace inlay::detail
