#include "mathdx/partition.hpp"

#include "inlay/dx/pipeline_shape.hpp"
#include "inlay/dx/suggestions.hpp"
#include "mathdx/refusal.hpp"

namespace inlay::detail::mathdx {
namespace {

/// An input in its suggested layout, or in a pipeline's padded stage.
PlanSide plan_side_of(const desc::Spec& spec, int operand) {
  const Type type = spec.value(operand);
  const bool is_staged = spec.has(desc::Topic::pipeline);
  const int piece = desc::swizzle_piece(spec, operand);
  const int widest = max(1, 16 / type.bytes());
  const int run = piece > 0 || is_staged ? widest : min(widest, power_of_two_in(spec.leading(operand)));
  PlanSide side{type, operand == 0 ? spec.m : spec.n};
  const bool may_use_wgmma = Architecture{spec.sm, spec.modifier}.is_sm90a() && piece == 16 && !is_staged;
  if (spec.lies_along_k(operand)) {
    side.k_width = run;
    side.wgmma_grain = may_use_wgmma ? 8 : 0;
  } else {
    side.width = min(run, power_of_two_in(side.extent));
    if (may_use_wgmma && type.bytes() == 2 && spec.k % 16 == 0)
      side.wgmma_grain = min(line_bytes / 2, power_of_two_in(side.extent));
  }
  return side;
}

/// The ring's plan, if it runs wgmma and all of the block's threads hold sums.
std::optional<PipelinePlan> wgmma_ring_for(const desc::Spec& spec, int threads) {
  if (!spec.has(desc::Topic::pipeline)) return {};
  const PipelineRequest request = pipeline_request(spec, threads);
  if (!runs_wgmma(request, threads)) return {};
  const PipelinePlan plan = plan_pipeline(request);
  if (!stages_fit(request, plan)) return {};
  return plan;
}

}  // namespace

bool runs_wgmma(const PipelineRequest& request, int consumers) {
  if (!can_use_wgmma(request)) return false;
  const PipelinePlan plan = plan_pipeline(request);
  return plan.consumers == consumers && sums_fit(request, plan);
}

PipelineRequest pipeline_request(const desc::Spec& spec, int threads) {
  const auto side = [&](int i) {
    const Type type = spec.value(i);
    return PipelineSide{type, type,
                        spec.operands[i].order == dx::row_major ? Order::row_major : Order::col_major};
  };
  const PipelineSide absent{spec.value(2), spec.value(2)};
  return {{spec.m, spec.n, 0, 0, threads}, side(0), side(1), absent, false, desc::target_of(spec)};
}

int suggested_block(const desc::Spec& spec) {
  return wgmma_ring_for(spec, 2 * spec.m) ? 2 * spec.m : desc::suggested_threads(spec);
}

Partition partition_of(const Description& description) {
  const desc::Spec& spec = description.spec;
  const int threads = description.threads();
  const std::optional<PipelinePlan> ring = wgmma_ring_for(spec, threads);
  const Plan plan = ring ? Plan{true, ring->interleaves ? 4 : 2, spec.n / 4, 1, 2}
                         : choose_plan({plan_side_of(spec, 0), plan_side_of(spec, 1), spec.sum(), threads,
                                        spec.sm / 10, Keep::all});
  const i64 bytes = i64{spec.m} * spec.n * spec.sum().bytes();
  if (plan.rows == 0 || max(spec.m, spec.n) > planned_extent({spec.sum()})) {
    refuse(
        "a C of {} x {} does not fit in registers: each of {} threads would hold {} bytes or more, and can "
        "hold 1024, in sides of up to 4096",
        spec.m, spec.n, threads, ceil_div<i64>(bytes, threads));
  }
  const std::string crew = description.crew_source();
  return {plan.rows * plan.cols, crew,
          text("Partition<{}, Tiling<{}, {}, {}, {}, {}, 0>>", crew, plan.by_warps, plan.rows, plan.cols,
               plan.row_run, plan.col_run),
          ring.has_value()};
}

}  // namespace inlay::detail::mathdx
