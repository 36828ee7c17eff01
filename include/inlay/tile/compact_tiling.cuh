// Positions in compact patches, and the walk over those that touch a lower triangle.
#pragma once

#include "compact_plan.hpp"
#include "tiling.cuh"

namespace inlay::detail {

/// Piece number `piece` of a side, which starts inside it. With `Inward`, a last piece that is known to stick
/// out overlaps the one before it instead, so that all its addresses are constant offsets from the first.
template <int Count, int RunLength, bool Inward, class Extent>
INLAY_DEVICE auto compact_axis(int piece, Extent extent) {
  constexpr int excess = is_static<Extent> ? bound_of<Extent> % Count : divisor_of<Extent> % Count;
  constexpr bool moves = Inward && is_static<Extent> && excess > 0;
  constexpr int safe = moves || excess == 0 ? Count : is_static<Extent> ? excess : RunLength;
  const int origin = moves ? min(piece * Count, bound_of<Extent> - Count) : piece * Count;
  return Axis<Count, RunLength, Int<RunLength>, Extent, safe>{origin, {}, extent};
}

template <bool ByWarps, int Rows, int Cols, int RowRun, int ColRun>
struct CompactTiling : Tiling<ByWarps, Rows, Cols, RowRun, ColRun, 0> {
  using Grid = Tiling<ByWarps, Rows, Cols, RowRun, ColRun, 0>;
  static constexpr bool allows_wgmma = false;
  static constexpr bool is_sparing = true;

  /// Zeros at the positions of a patch that the thread of this rank holds.
  template <class T, bool Inward, class M, class N>
  INLAY_DEVICE static auto zeros(int down, int across, [[maybe_unused]] int rank, M m, N n) {
    if constexpr (ByWarps) {
      return Grid::template zeros<T>(down, across, rank, m, n);
    } else {
      return Grid::template zeros_at<T>(compact_axis<Rows, RowRun, Inward>(down, m),
                                        compact_axis<Cols, ColRun, Inward>(across, n));
    }
  }
};

using CompactSingles = CompactTiling<false, 1, 1, 1, 1>;

template <class A, class B, class Sum, int Threads, int Sm, bool LowerOutput, int Copies = 1>
struct ChooseCompactTiling {
  static constexpr Plan plan =
      plan_compact({{plan_side<A>(), plan_side<B>(), type_of<Sum>(), Threads, Sm}, LowerOutput, Copies});
  using type = CompactTiling<plan.by_warps, plan.rows, plan.cols, plan.row_run, plan.col_run>;
};

/// How many pieces of `Size` cover the extent itself, whatever its bound.
template <int Size>
INLAY_DEVICE int pieces_in(int extent) {
  return pieces<Size>(extent);
}

/// The part of a patch that is its own to store, and lies in the lower triangle.
struct LowerPart {
  int first_row;
  int first_col;

  INLAY_DEVICE bool holds(int row, int col) const {
    return row >= col && row >= first_row && col >= first_col;
  }
};

/// Goes down one column of patches after another, each from the diagonal.
template <class Tiles>
class LowerWalk {
 public:
  INLAY_DEVICE LowerWalk(int m, int n)
      : height_(pieces_in<Tiles::patch_rows>(m)), width_(pieces_in<Tiles::patch_cols>(min(m, n))) {}

  INLAY_DEVICE static int top_of(int across) {
    return static_cast<int>(static_cast<u32>(across * Tiles::patch_cols) / Tiles::patch_rows);
  }
  INLAY_DEVICE int down() const { return down_; }
  INLAY_DEVICE int across() const { return across_; }
  INLAY_DEVICE bool is_done() const { return across_ >= width_; }

  INLAY_DEVICE void skip(int patches) {
    down_ += patches;
    INLAY_NO_UNROLL
    while (down_ >= height_ && ++across_ < width_) down_ += top_of(across_) - height_;
  }

 private:
  int height_;
  int width_;
  int down_ = 0;
  int across_ = 0;
};

}  // namespace inlay::detail
