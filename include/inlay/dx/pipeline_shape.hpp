// The shape of the pipeline that serves a description. Host and device call the same functions.
#pragma once

#include "../pipeline/plan.hpp"
#include "spec.hpp"

namespace inlay::dx {

/// Programs reckon a stage as a tile of A, a tile of B and one of these.
struct pipeline_stage_scratch_t {  // NOLINT(readability-identifier-naming)
  byte bytes[384];
};

}  // namespace inlay::dx

namespace inlay::detail::desc {

/// TMA is taken only where the description promises the alignment that it needs.
INLAY_FN constexpr int target_of(const Spec& spec) {
  if (spec.sm < 800) return 75;
  const bool is_aligned = min(spec.operands[0].alignment, spec.operands[1].alignment) >= 16;
  return spec.sm == 900 && spec.modifier == dx::arch_specific && is_aligned ? 90 : 80;
}

/// `stages` is a depth in tiles of the description's K, or 0. The result needs no more shared memory than
/// programs reckon for that depth, if two of its own stages fit in it.
INLAY_FN constexpr TileShape choose_shape(PipelineRequest request, int k, int stages, int sm) {
  PipelinePlan plan = plan_pipeline(request);
  // Beside a loading warpgroup a thread has 168 registers, and only wgmma's operands take none of them.
  if (request.threads == 0 && request.rows > 3 * wgmma_rows) {
    request.threads = 2 * request.rows;
    if (!can_use_wgmma(request)) request.threads = 0;
  }
  if (request.threads == 0 && !plan.by_wgmma && sum_registers(request, plan) > 96)
    request.threads = plan.consumers;
  const int widest = max(request.a.stored.bytes(), request.b.stored.bytes());
  if (is_power_of_two(k) && k * widest >= 32 && k * widest < line_bytes) request.step = k;
  if (stages == 0) return request;

  const i64 stage =
      i64{k} * (request.rows * request.a.stored.bytes() + request.cols * request.b.stored.bytes());
  const i64 reckoned = stages * (stage + static_cast<int>(sizeof(dx::pipeline_stage_scratch_t))) + 32;
  const i64 room = min<i64>(reckoned, shared_capacity(sm));
  // cp.async gains nothing from more stages than cover its latency.
  for (request.depth = plan_pipeline(request).by_tma ? most_stages : 4; request.depth > 2; --request.depth) {
    plan = plan_pipeline(request);
    if (plan.shared_bytes <= room) break;
  }
  return request;
}

}  // namespace inlay::detail::desc
