// Chooses a pipeline's engine, threads and shared memory. Host and device call the same functions.
#pragma once

#include "../core/shared_layout.hpp"
#include "../tile/plan.hpp"
#include "arguments.hpp"

namespace inlay::detail {

/// What the compiler knows of one operand.
struct PipelineSide {
  Type stored;
  Type value;  ///< What it is multiplied as.
  Order order = Order::neither;
  Items items = Items::strided;
};

/// The members of a PipelineShape, and what it is applied to.
struct PipelineRequest {
  PipelineSide a;
  PipelineSide b;
  PipelineSide c;
  bool has_output = false;
  int sm = 0;
  int rows = 0;
  int cols = 0;
  int step = 0;
  int depth = 0;
  int threads = 0;
  int cluster = 1;
  int blocks = 1;

  INLAY_FN constexpr Type sum() const { return sum_type(a.value, b.value, c.value); }
};

struct PipelinePlan {
  bool by_tma = false;  ///< TMA and wgmma, or else cp.async and the other engines.
  int step = 0;         ///< The length along K of one stage.
  int depth = 0;        ///< Below 2 if too few stages fit.
  int consumers = 0;    ///< The first threads of the block hold the sums; any others load.
  int threads = 0;
  int cluster = 1;
  int a_bytes = 0;  ///< Of one stage.
  int b_bytes = 0;
  int pieces = 0;  ///< Each warp's buffers for results on their way out.
  int shared_bytes = 0;
};

inline constexpr int line_bytes = 128;  ///< Of a swizzled stage or piece.
inline constexpr int swizzle_period = 8 * line_bytes;
inline constexpr int piece_bytes = 16 * line_bytes;
inline constexpr int most_stages = 16;

/// The shared memory that each of `blocks` blocks can have on a multiprocessor of a target.
INLAY_FN constexpr int shared_budget(int sm, int blocks) {
  if (sm < 80) return 64 * 1024 / blocks;
  return (sm == 90 ? 228 : 100) * 1024 / blocks - 1024;
}

/// Whether TMA can bring an input in as wgmma reads it, given aligned strides. `along_k` is the order in
/// which K is contiguous.
INLAY_FN constexpr bool suits_wgmma(const PipelineSide& side, Order along_k) {
  const bool as_stored =
      side.stored == side.value || (side.stored == Type{} && side.value.real == Real::tf32);
  return as_stored && side.items != Items::pointers &&
         (side.order == along_k || (side.order != Order::neither && side.value.bytes() == 2));
}

INLAY_FN constexpr bool can_use_tma(const PipelineRequest& request) {
  const int consumers = 2 * request.rows;
  return request.sm == 90 && has_wgmma(request.a.value, request.b.value) && request.sum().bytes() == 4 &&
         suits_wgmma(request.a, Order::row_major) && suits_wgmma(request.b, Order::col_major) &&
         request.rows % 64 == 0 && request.rows <= 256 && is_wgmma_width(request.cols) &&
         (request.threads == 0 || request.threads == consumers || request.threads == consumers + 128);
}

INLAY_FN constexpr PipelinePlan plan_tma(const PipelineRequest& request) {
  PipelinePlan plan{true, line_bytes / request.a.value.bytes()};
  plan.consumers = 2 * request.rows;
  plan.threads = request.threads > 0 ? request.threads : plan.consumers + 128;
  plan.cluster = plan.threads > plan.consumers && request.cols % 16 == 0 ? request.cluster : 1;
  plan.a_bytes = request.rows * line_bytes;
  plan.b_bytes = round_up(request.cols, request.b.order == Order::col_major ? 8 : 64) * line_bytes;

  constexpr int overhead = swizzle_period - 128 + 2 * 8 * most_stages;  // alignment, and the barriers
  const int room = shared_budget(request.sm, request.blocks) - overhead;
  const int stage = plan.a_bytes + plan.b_bytes;
  const int layer = request.has_output ? plan.consumers / 32 * piece_bytes : 0;  // a piece for each warp
  const int whole_tile = ceil_div(request.cols * request.c.stored.bytes(), line_bytes);
  const int least = min(2, whole_tile);
  plan.depth = request.depth > 0 ? request.depth : min(most_stages, (room - least * layer) / stage);
  if (layer > 0) plan.pieces = max(1, min(whole_tile, (room - plan.depth * stage) / layer));
  plan.shared_bytes = overhead + plan.depth * stage + plan.pieces * layer;
  return plan;
}

/// One stage of an input that is `rows` × `cols`, padded in its own order.
INLAY_FN constexpr int padded_bytes(const PipelineSide& side, int rows, int cols) {
  const int bytes = side.stored.bytes();
  const bool by_rows = side.order == Order::row_major;
  return padded_leading(by_rows ? cols : rows, bytes) * (by_rows ? rows : cols) * bytes;
}

INLAY_FN constexpr PipelinePlan plan_async(const PipelineRequest& request) {
  PipelinePlan plan;
  const int sums_each = min(64, 512 / request.sum().bytes());
  const int warps = min(8, ceil_div(request.rows * request.cols, 32 * sums_each));
  plan.threads = plan.consumers = request.threads > 0 ? request.threads : 32 * warps;
  const int room = shared_budget(request.sm, request.blocks);
  const int wanted = request.depth > 0 ? request.depth : request.sm < 80 ? 2 : 3;
  const int widest = max(request.a.stored.bytes(), request.b.stored.bytes());
  for (plan.step = request.step > 0 ? request.step : line_bytes / widest;; plan.step /= 2) {
    plan.a_bytes = padded_bytes(request.a, request.rows, plan.step);
    plan.b_bytes = padded_bytes(request.b, plan.step, request.cols);
    const bool fits = wanted * (plan.a_bytes + plan.b_bytes) <= room;
    if (fits || request.step > 0 || plan.step * widest <= 32) break;
  }
  plan.depth = request.depth > 0 ? request.depth : min(wanted, room / (plan.a_bytes + plan.b_bytes));
  plan.shared_bytes = plan.depth * (plan.a_bytes + plan.b_bytes);
  return plan;
}

INLAY_FN constexpr PipelinePlan plan_pipeline(const PipelineRequest& request) {
  return can_use_tma(request) ? plan_tma(request) : plan_async(request);
}

}  // namespace inlay::detail
