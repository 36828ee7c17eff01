// Plans products that involve a triangle. Their patches are compact, with adjacent rows and adjacent columns,
// so that many lie wholly on one side of the diagonal.
#pragma once

#include "plan.hpp"

namespace inlay::detail {

struct CompactRequest {
  PlanRequest product;
  bool lower_output = false;  ///< Patches above the diagonal are skipped. Otherwise A is the triangle.
  int copies = 1;             ///< Sets of sums that are in registers at once.
};

/// The patches of rows × cols that touch the lower triangle of m × n.
INLAY_FN constexpr int lower_patches(int m, int n, int rows, int cols) {
  int count = 0;
  for (int col = 0; col < min(m, n); col += cols) count += ceil_div(m, rows) - col / rows;
  return count;
}

/// What a thread pays to load `count` adjacent rows, in multiply-adds. Where K is contiguous, neighbours'
/// loads lie `count` leading dimensions apart, and an even count sends them to the same banks.
INLAY_FN constexpr int compact_load_cost(const PlanSide& side, int count, int threads) {
  const int conflicts = threads != 1 && side.k_width > 1 ? min(power_of_two_in(count), 4) : 1;
  return count * (load_cost(side, count) * conflicts + (side.is_mapped ? 1 : 0));
}

INLAY_FN constexpr Plan plan_compact(const CompactRequest& compact) {
  const PlanRequest& request = compact.product;
  // Two copies of one instruction's sums may already be too many.
  const bool fits =
      compact.copies == 1 || sum_registers(request, true) >= compact.copies * request.sum.bytes();
  const bool by_warps = fits && suits_mma(request);
  // A unit is one thread's result, or one instruction's 16 × 8 of which a thread holds four.
  const int unit_rows = by_warps ? 16 : 1;
  const int unit_cols = by_warps ? 8 : 1;
  // A size that only the run knows may be small, and large patches would then leave most threads idle.
  const bool is_known = request.a.extent != unbounded && request.b.extent != unbounded;
  const int sums = max(8, sum_registers(request, by_warps)) * 4 / request.sum.bytes() / compact.copies;
  const int most = max(1, (is_known ? sums : min(sums, 16)) / (by_warps ? 4 : 1));
  const int workers = is_known ? planned_threads(request) / (by_warps ? 32 : 1) : 1;
  const int m = min(planned_extent(request.a), by_warps ? 960 : 240);
  const int n = min(planned_extent(request.b), by_warps ? 960 : 240);
  // The block of A on the diagonal never goes to the tensor cores, so it is kept small.
  const bool is_flat = !compact.lower_output && (by_warps || (!is_known && n == 1));
  const int longest = is_known ? 12 : 5;

  Plan best;
  i64 least = 0;
  for (int down = is_flat ? 1 : min(ceil_div(m, unit_rows), min(most, longest)); down >= 1; --down) {
    for (int across = min(ceil_div(n, unit_cols), min(most / down, longest)); across >= 1; --across) {
      const int rows = down * unit_rows;
      const int cols = across * unit_cols;
      // One thread's loops unroll, and what lies above the diagonal of a patch is then never computed.
      const int patches = compact.lower_output && !(is_known && request.threads == 1)
                              ? lower_patches(m, n, rows, cols)
                              : ceil_div(m, rows) * ceil_div(n, cols);
      const int loads = by_warps ? 2 * down + across
                                 : compact_load_cost(request.a, down, request.threads) +
                                       compact_load_cost(request.b, across, request.threads);
      const i64 cost = static_cast<i64>(ceil_div(patches, workers)) * (down * across + loads);
      if (best.rows > 0 && cost >= least) continue;
      least = cost;
      best = by_warps ? warp_patch(request, down, across) : thread_patch(request, down, across);
    }
  }
  return best;
}

}  // namespace inlay::detail
