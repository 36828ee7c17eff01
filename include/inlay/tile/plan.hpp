// Chooses the engine and each thread's share of a product. Host and device call the same functions.
#pragma once

#include "../core/wgmma_shapes.hpp"

namespace inlay::detail {

/// The tensor-core instruction for a product, if `exists`. Inputs widen exactly to `a` and `b`.
struct MmaKind {
  bool exists = false;
  Real a = Real::fp32;
  Real b = Real::fp32;
};

INLAY_FN constexpr bool fits_in(Type type, Real wider) {
  return type.digits() <= format_of(wider).digits &&
         format_of(type.real).exponent <= format_of(wider).exponent;
}

/// fp8 goes through fp16: sm_90 has no fp8 mma.sync of its own, and this way sums keep all of fp32's bits.
INLAY_FN constexpr MmaKind choose_mma(Type a, Type b, Type sum, int sm) {
  if (sum.is_integer()) {
    return {sum.real == Real::int32 && !sum.complex && a.bytes() == 1 && b.bytes() == 1, a.real, b.real};
  }
  // Other GPUs have few fp64 units, and their tensor cores add none.
  if (sum.real == Real::fp64) return {sm == 80 || sm == 90 || sm == 100, Real::fp64, Real::fp64};
  if (fits_in(a, Real::fp16) && fits_in(b, Real::fp16)) return {true, Real::fp16, Real::fp16};
  if (fits_in(a, Real::bf16) && fits_in(b, Real::bf16)) return {sm >= 80, Real::bf16, Real::bf16};
  return {sm >= 80 && fits_in(a, Real::tf32) && fits_in(b, Real::tf32), Real::tf32, Real::tf32};
}

/// How long sums stay in registers.
enum class Keep {
  briefly,     ///< Threads take one patch of the product after another.
  all,         ///< The whole product is in registers at once.
  whole_rows,  ///< And each row lies in one warp, ready to be the next product's A.
};

/// One input of a product, seen with K along its rows.
struct PlanSide {
  Type type;
  int extent = unbounded;  ///< The most that M (or N) can be.
  int width = 1;           ///< Elements in its widest access along M (or N)...
  int k_width = 1;         ///< ...and along K.
  int wgmma_grain = 0;     ///< If wgmma can read it, the rows that a patch's start must be a multiple of.
  bool is_mapped = false;  ///< Whether each element takes work after it is loaded.
};

struct PlanRequest {
  PlanSide a;
  PlanSide b;
  Type sum;
  int threads = 0;  ///< 0 if only the launch knows.
  int sm = 0;
  Keep keep = Keep::briefly;
};

/// Each thread holds rows × cols sums, in runs of adjacent ones. A patch is what one worker holds: a thread
/// or, with `by_warps`, a warp in the arrangement of mma.sync. `rows` is 0 if nothing fits.
struct Plan {
  bool by_warps = false;
  int rows = 0;
  int cols = 0;
  int row_run = 1;
  int col_run = 1;
  int row_sharers = 0;  ///< Under Keep::whole_rows, the adjacent lanes that share each row.
};

/// How freely a product may use registers.
enum class Room {
  /// Neither the threads nor the shape are known. The kernel may serve the smallest products, whose speed is
  /// the number of blocks that a multiprocessor holds, so it aims at 32 registers.
  least,
  tight,  ///< A block of 1,024 threads must launch: 64 registers.
  ample,
};

INLAY_FN constexpr Room room_for(int threads, int rows) {
  if (threads == 0) return rows == unbounded ? Room::least : Room::tight;
  return threads > 512 ? Room::tight : Room::ample;
}

/// The registers that one thread may spend on sums.
INLAY_FN constexpr int sum_registers(const PlanRequest& request, bool by_warps) {
  if (request.keep != Keep::briefly) return 256;
  const Room room = room_for(request.threads, request.a.extent);
  if (room != Room::least) return room == Room::tight ? 16 : 64;
  // Narrow loads need more for their addresses, and bytes the most where ptxas issues all theirs at once.
  if (by_warps) return request.a.type.bytes() == 1 && request.sm >= 100 ? 4 : 8;
  return request.a.width * request.a.k_width > 1 ? 8 : 4;
}

/// Stand-ins for what is not known, which give the plan that suits a large product.
INLAY_FN constexpr int planned_extent(const PlanSide& side) { return max(1, min(side.extent, 4096)); }
INLAY_FN constexpr int planned_threads(const PlanRequest& request) {
  return request.threads > 0 ? request.threads : 256;
}

/// What loading one element costs, in multiply-adds.
INLAY_FN constexpr int load_cost(const PlanSide& side, int count) {
  const int bytes = side.type.bytes() * max(side.k_width, min(side.width, power_of_two_in(count)));
  return bytes >= 16 ? 2 : bytes >= 8 ? 3 : 4;
}

INLAY_FN constexpr Plan thread_patch(const PlanRequest& request, int rows, int cols, int row_sharers = 0) {
  return {false,
          rows,
          cols,
          min(request.a.width, power_of_two_in(rows)),
          min(request.b.width, power_of_two_in(cols)),
          row_sharers};
}

INLAY_FN constexpr Plan plan_threads(const PlanRequest& request) {
  const int m = planned_extent(request.a);
  const int n = planned_extent(request.b);
  const int threads = planned_threads(request);
  const int most = max(1, sum_registers(request, false) * 4 / request.sum.bytes());
  Plan best;
  i64 least = 0;
  const int tallest = request.keep == Keep::briefly || m <= 32 * threads ? 32 : most;
  for (int rows = min(m, min(most, tallest)); rows >= 1; --rows) {
    for (int cols = min(n, most / rows); cols >= 1; --cols) {
      int across = ceil_div(n, cols);
      if (request.keep == Keep::whole_rows) {
        while (!is_power_of_two(across)) ++across;
        if (across > min(32, power_of_two_in(threads))) break;
      }
      const int rounds = ceil_div(ceil_div(m, rows) * across, threads);
      if (request.keep != Keep::briefly && rounds > 1) break;
      const i64 cost = static_cast<i64>(rounds) *
                       (rows * cols + rows * load_cost(request.a, rows) + cols * load_cost(request.b, cols));
      if (best.rows > 0 && cost >= least) continue;
      least = cost;
      best = thread_patch(request, rows, cols, request.keep == Keep::whole_rows ? across : 0);
    }
  }
  return best;
}

/// A warp's patch is `down` × `across` instructions of 16 × 8.
INLAY_FN constexpr Plan warp_patch(const PlanRequest& request, int down, int across) {
  // Wide elements never go through ldmatrix.trans, so a thread's two rows may be neighbours.
  const int row_run = request.a.type.bytes() >= 4 ? min(request.a.width, 2) : 1;
  return {true, 2 * down, 2 * across, row_run, 2, request.keep == Keep::whole_rows ? 4 : 0};
}

INLAY_FN constexpr Plan plan_warps(const PlanRequest& request) {
  const int m = ceil_div(planned_extent(request.a), 16);
  const int n = ceil_div(planned_extent(request.b), 8);
  const int warps = planned_threads(request) / 32;
  const int most = max(1, sum_registers(request, true) / request.sum.bytes());
  Plan best;
  i64 least = 0;
  for (int down = min(m, most); down >= 1; --down) {
    for (int across = min(n, most / down); across >= 1; --across) {
      const int rounds = ceil_div(ceil_div(m, down) * ceil_div(n, across), warps);
      if (request.keep != Keep::briefly && rounds > 1) break;
      if (request.keep == Keep::whole_rows && across < n) break;
      const i64 cost = static_cast<i64>(rounds) * (down * across + 2 * down + across);
      if (best.rows > 0 && cost >= least) continue;
      least = cost;
      best = warp_patch(request, down, across);
    }
  }
  return best;
}

/// Whether warpgroups can cover a product with patches of 64 rows and `width` columns. fp8 stays with
/// mma.sync, whose sums keep every bit.
INLAY_FN constexpr bool suits_warpgroups(const PlanRequest& request, int width) {
  const PlanSide& a = request.a;
  const PlanSide& b = request.b;
  return a.wgmma_grain > 0 && b.wgmma_grain > 0 && has_wgmma(a.type, b.type) &&
         (a.type.bytes() > 1 || a.type.is_integer()) && request.sum.bytes() == 4 && request.threads > 0 &&
         request.threads % warpgroup_size == 0 && a.extent % wgmma_rows == 0 && is_wgmma_width(width) &&
         b.extent % width == 0 && width % b.wgmma_grain == 0;
}

/// A warp's patch is 16 rows of its warpgroup's.
INLAY_FN constexpr Plan plan_warpgroups(const PlanRequest& request) {
  Plan best;
  int least = 0;
  for (int width = min(request.b.extent, 2 * sum_registers(request, true)) / 8 * 8; width >= 8; width -= 8) {
    if (!suits_warpgroups(request, width)) continue;
    const int rounds = ceil_div(request.a.extent / wgmma_rows * (request.b.extent / width),
                                request.threads / warpgroup_size);
    if (request.keep != Keep::briefly && rounds > 1) break;
    if (request.keep == Keep::whole_rows && width < request.b.extent) break;
    const int cost = rounds * (wgmma_rows + width);
    if (best.rows > 0 && cost >= least) continue;
    least = cost;
    best = {true, 2, width / 4, 1, 2, request.keep == Keep::whole_rows ? 4 : 0};
  }
  return best;
}

/// Up to this many results, most of a tensor-core instruction would be padding.
inline constexpr int most_results_without_mma = 48;

INLAY_FN constexpr bool suits_mma(const PlanRequest& request) {
  const bool worthwhile = request.a.extent > 1 && request.b.extent > 1 &&
                          static_cast<i64>(request.a.extent) * request.b.extent > most_results_without_mma;
  const bool whole_warps = request.threads % 32 == 0;
  return worthwhile && whole_warps &&
         choose_mma(request.a.type, request.b.type, request.sum, request.sm).exists;
}

INLAY_FN constexpr Plan choose_plan(const PlanRequest& request) {
  if (suits_mma(request)) {
    if (const Plan plan = plan_warpgroups(request); plan.rows > 0) return plan;
    if (const Plan plan = plan_warps(request); plan.rows > 0) return plan;
  }
  return plan_threads(request);
}

}  // namespace inlay::detail
