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

/// The blocks of a cluster, or the place of one of them.
struct Cluster {
  int down = 1;    ///< These share their loads of B.
  int across = 1;  ///< These share their loads of A.
  int deep = 1;    ///< These take parts of K, and add up their sums.

  INLAY_FN constexpr int sharers() const { return down * across; }
  INLAY_FN constexpr int size() const { return sharers() * deep; }
};

/// The members of a PipelineShape that a plan follows from.
struct TileShape {
  int rows = 0;
  int cols = 0;
  int step = 0;
  int depth = 0;
  int threads = 0;
  Cluster cluster = {};
  int blocks = 1;
  int teams = 1;
};

/// A shape, and what it is applied to.
struct PipelineRequest : TileShape {
  PipelineSide a;
  PipelineSide b;
  PipelineSide c;
  bool has_output = false;
  int sm = 0;
  bool promotes = false;

  INLAY_FN constexpr Type sum() const { return sum_type(a.value, b.value, c.value); }
};

/// One input's part of a stage: `lines` that run along K or across it, and start `leading` elements apart.
struct StagePart {
  bool along_k = false;
  int lines = 0;
  int leading = 0;
  int bytes = 0;

  /// TMA writes from multiples of 128 bytes.
  INLAY_FN constexpr int room() const { return round_up(bytes, 128); }
};

struct PipelinePlan {
  bool by_tma = false;    ///< Or else by cp.async.
  bool by_wgmma = false;  ///< On swizzled stages, or else by the other engines on padded ones.
  int step = 0;           ///< The length along K of one stage.
  int depth = 0;          ///< Below 2 if too few stages fit.
  int consumers = 0;      ///< The first threads of the block hold the sums; any others load.
  int threads = 0;
  Cluster cluster = {};
  int teams = 1;  ///< The consumers are this many teams, which take tiles in turn.
  StagePart a = {};
  StagePart b = {};
  int pieces = 0;  ///< Each warp's buffers for results on their way out.
  int shared_bytes = 0;
  bool interleaves = false;  ///< See can_interleave().

  INLAY_FN constexpr int stage_bytes() const { return a.room() + b.room(); }
};

inline constexpr int line_bytes = 128;  ///< Of a swizzled stage or piece.
inline constexpr int swizzle_period = 8 * line_bytes;
inline constexpr int piece_bytes = 16 * line_bytes;
inline constexpr int most_stages = 16;
inline constexpr int longest_box = 256;
inline constexpr int largest_cluster = 8;
/// Alignment, and the barriers: two for each stage, and one for each team.
inline constexpr int tma_overhead = swizzle_period - 128 + 8 * (2 * most_stages + 2);

/// The shared memory that each of `blocks` blocks can have on a multiprocessor of a target.
INLAY_FN constexpr int shared_budget(int sm, int blocks) {
  if (sm < 80) return 64 * 1024 / blocks;
  return (sm == 90 ? 228 : 100) * 1024 / blocks - 1024;
}

/// The registers that each thread starts with, under the kernel's launch bounds.
INLAY_FN constexpr int entry_registers(int threads, int blocks) {
  return min(248, 65536 / (threads * blocks) / 8 * 8);
}

INLAY_FN constexpr bool tma_rounds(const PipelineSide& side) {
  return side.stored == Type{Real::fp32} && side.value.real == Real::tf32;
}

/// Whether TMA can take an operand, given aligned strides.
INLAY_FN constexpr bool suits_tma(const PipelineSide& side) {
  return side.items != Items::pointers && side.order != Order::neither && side.stored.bytes() <= 8;
}

/// Whether it can also bring it in as wgmma reads it. `along_k` is the order in which K is contiguous.
INLAY_FN constexpr bool suits_wgmma(const PipelineSide& side, Order along_k) {
  return suits_tma(side) && (side.stored == side.value || tma_rounds(side)) &&
         (side.order == along_k || side.value.bytes() == 2);
}

/// fp8 sums are short, so each step's are added to fp32 ones. That takes two warpgroups on a tile to hide.
INLAY_FN constexpr bool promotes_sums(const PipelineRequest& request) {
  return (request.promotes || request.a.value.bytes() == 1) && request.sum().real == Real::fp32;
}

/// Whether a block with one thread for each row can run wgmma. Each warpgroup then has two products, which
/// take groups of eight rows in turn, so that a warp's 32 rows lie as they do under mma.sync.
INLAY_FN constexpr bool can_interleave(const PipelineRequest& request) {
  return request.threads == request.rows && request.rows % warpgroup_size == 0 &&
         request.a.order == Order::row_major && !promotes_sums(request) &&
         request.cols + 40 <= entry_registers(request.threads, request.blocks);
}

/// Whether an input that wgmma cannot read from shared memory could reach it through registers, as its A.
INLAY_FN constexpr bool can_be_held(const PipelineSide& side, Order along_k) {
  return side.value == Type{Real::tf32} && side.order != along_k && suits_wgmma(side, side.order);
}

/// Whether A takes that way. Each warpgroup must have one product, and registers to spare.
INLAY_FN constexpr bool holds_a(const PipelineRequest& request) {
  const int threads =
      request.threads > 0 ? request.threads : 2 * request.rows * request.teams + warpgroup_size;
  return can_be_held(request.a, Order::row_major) && !promotes_sums(request) &&
         (request.threads > 0 || threads <= 4 * warpgroup_size) &&
         request.cols / 2 + 40 <= entry_registers(threads, request.blocks);
}

INLAY_FN constexpr bool can_use_wgmma(const PipelineRequest& request) {
  const int consumers = 2 * request.rows;
  return request.sm == 90 && has_wgmma(request.a.value, request.b.value) && request.sum().bytes() == 4 &&
         (suits_wgmma(request.a, Order::row_major) || holds_a(request)) &&
         suits_wgmma(request.b, Order::col_major) && request.rows % wgmma_rows == 0 &&
         request.rows <= longest_box && is_wgmma_width(request.cols) &&
         (request.threads == 0 || request.threads == consumers ||
          request.threads == consumers + warpgroup_size || can_interleave(request));
}

/// Lines across K lie in several boxes, each of `step` lines.
INLAY_FN constexpr StagePart swizzled_part(bool along_k, int extent, int step) {
  return {along_k, along_k ? extent : step, step, (along_k ? extent : round_up(extent, step)) * line_bytes};
}

INLAY_FN constexpr PipelinePlan plan_wgmma(const PipelineRequest& request) {
  PipelinePlan plan{true, true, line_bytes / request.a.value.bytes()};
  const bool is_free = request.threads == 0 && !promotes_sums(request);
  plan.teams = is_free ? request.teams : 1;
  const bool in_parts = plan.teams > 1 || (is_free && request.rows == 4 * wgmma_rows);
  plan.interleaves = can_interleave(request);
  plan.consumers = in_parts ? 2 * warpgroup_size : plan.interleaves ? request.rows : 2 * request.rows;
  plan.threads = request.threads > 0 ? request.threads : plan.consumers + warpgroup_size;
  if (plan.threads > plan.consumers) {
    // Each block loads whole groups of eight lines.
    plan.cluster = {min(request.cluster.down, power_of_two_in(request.cols) / 8), request.cluster.across,
                    plan.teams == 1 ? request.cluster.deep : 1};
  }
  plan.a = swizzled_part(request.a.order == Order::row_major, request.rows, plan.step);
  plan.b = swizzled_part(request.b.order == Order::col_major, request.cols, plan.step);

  const int room = shared_budget(request.sm, request.blocks) - tma_overhead;
  const bool stages_output = request.has_output && !plan.interleaves;
  const int layer = stages_output ? plan.consumers / 32 * piece_bytes : 0;  // a piece for each warp
  const int whole_tile = ceil_div(request.cols * request.c.stored.bytes(), line_bytes);
  int fitting = (room - min(2, whole_tile) * layer) / plan.stage_bytes();
  // Results that are not staged leave through the first-level cache, which has what shared memory leaves.
  constexpr int cache_bytes = 32 * 1024;
  if (!stages_output && request.blocks == 1)
    fitting = min(fitting, max(4, (room - cache_bytes) / plan.stage_bytes()));
  plan.depth = request.depth > 0 ? request.depth : min(most_stages, fitting);
  if (layer > 0) plan.pieces = max(1, min(whole_tile, (room - plan.depth * plan.stage_bytes()) / layer));
  plan.shared_bytes = tma_overhead + plan.depth * plan.stage_bytes() + plan.pieces * layer;
  return plan;
}

/// Lines keep the input's own order. Across K, FMA reads them whole, and mma.sync 32 bytes from each of four.
INLAY_FN constexpr StagePart padded_part(const PipelineSide& side, bool along_k, bool by_mma, int extent,
                                         int step) {
  const int bytes = side.stored.bytes();
  const int leading = along_k      ? padded_leading(step, bytes)
                      : !by_mma    ? round_up(extent * bytes, 16) / bytes
                      : bytes == 4 ? padded_leading(extent, bytes, 32)
                                   : padded_leading(extent, bytes);
  const int lines = along_k ? extent : step;
  return {along_k, lines, leading, lines * leading * bytes};
}

/// Takes the longest step, up to 128 bytes, at which `wanted` stages fit.
INLAY_FN constexpr PipelinePlan plan_padded(const PipelineRequest& request, int room, int wanted) {
  PipelinePlan plan;
  plan.consumers = request.blocks > 1 ? warpgroup_size : 2 * warpgroup_size;  // two or more a multiprocessor
  const bool by_mma = choose_mma(request.a.value, request.b.value, request.sum(), request.sm).exists;
  const int widest = max(request.a.stored.bytes(), request.b.stored.bytes());
  for (plan.step = request.step > 0 ? request.step : line_bytes / widest;; plan.step /= 2) {
    plan.a = padded_part(request.a, request.a.order == Order::row_major, by_mma, request.rows, plan.step);
    plan.b = padded_part(request.b, request.b.order != Order::row_major, by_mma, request.cols, plan.step);
    if (wanted * plan.stage_bytes() <= room || request.step > 0 || plan.step * widest <= 32) break;
  }
  plan.depth = request.depth > 0 ? request.depth : min(wanted, room / plan.stage_bytes());
  return plan;
}

INLAY_FN constexpr PipelinePlan plan_async(const PipelineRequest& request) {
  const int wanted = request.depth > 0 ? request.depth : request.sm < 80 ? 2 : 3;
  PipelinePlan plan = plan_padded(request, shared_budget(request.sm, request.blocks), wanted);
  plan.threads = plan.consumers = request.threads > 0 ? request.threads : plan.consumers;
  plan.shared_bytes = plan.depth * plan.stage_bytes();
  return plan;
}

/// Whether a padded part can be one box, whose lines take in the elements that follow theirs as padding.
INLAY_FN constexpr bool is_a_box(const PipelineSide& side, const StagePart& part, int length) {
  return suits_tma(side) && max(part.lines, part.leading) <= longest_box &&
         length * side.stored.bytes() % 16 == 0;
}

/// TMA for the engines other than wgmma. It is not `by_tma` if that cannot be.
INLAY_FN constexpr PipelinePlan plan_padded_tma(const PipelineRequest& request) {
  const int room = shared_budget(request.sm, request.blocks) - tma_overhead;
  PipelinePlan plan = plan_padded(request, room, request.depth > 0 ? request.depth : 3);
  if (request.depth == 0) plan.depth = min(most_stages, room / plan.stage_bytes());
  plan.by_tma = request.sm == 90 && request.threads == 0 &&
                is_a_box(request.a, plan.a, plan.a.along_k ? plan.step : request.rows) &&
                is_a_box(request.b, plan.b, plan.b.along_k ? plan.step : request.cols);
  plan.threads = plan.consumers + warpgroup_size;
  plan.cluster.deep = request.cluster.deep;
  plan.shared_bytes = tma_overhead + plan.depth * plan.stage_bytes();
  return plan;
}

INLAY_FN constexpr int sum_registers(const PipelineRequest& request, const PipelinePlan& plan) {
  return request.rows * request.cols * request.sum().bytes() / 4 * plan.teams / plan.consumers;
}

INLAY_FN constexpr bool stages_fit(const PipelineRequest& request, const PipelinePlan& plan) {
  return plan.depth >= 2 && plan.depth <= most_stages &&
         plan.shared_bytes <= shared_budget(request.sm == 75 ? 75 : 90, request.blocks);
}

/// Whether wgmma's sums, which cannot spill, fit in registers.
INLAY_FN constexpr bool sums_fit(const PipelineRequest& request, const PipelinePlan& plan) {
  if (!plan.by_wgmma) return true;
  return request.cols / 2 + 26 <= entry_registers(plan.threads, request.blocks) &&
         (2 * request.rows * plan.teams == plan.consumers ||
          request.rows * request.cols * plan.teams * request.blocks <= 256 * 208);
}

/// Whether the ring can take in the sums that a deep cluster's other blocks send, of `warp_bytes` a warp.
INLAY_FN constexpr bool has_room_to_gather(const PipelinePlan& plan, int warp_bytes) {
  const int deep = plan.cluster.deep;
  return ceil_div(plan.consumers / 32, deep) * (deep - 1) * warp_bytes <= plan.depth * plan.stage_bytes();
}

INLAY_FN constexpr PipelinePlan plan_pipeline(const PipelineRequest& request) {
  if (can_use_wgmma(request)) return plan_wgmma(request);
  const PipelinePlan plan = plan_padded_tma(request);
  return plan.by_tma ? plan : plan_async(request);
}

}  // namespace inlay::detail
