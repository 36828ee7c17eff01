#include "host/staging_plan.hpp"

#include <algorithm>

#include "host/finish_sums.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

constexpr i64 part_alignment = 256;

/// K is cut only when it is this many times M and N, since cutting it leaves no panel to be used again.
constexpr i64 depth_preference = 8;

i64 part_bytes(const Operand& x, Place place, i64 items, i64 rows, i64 cols) {
  items = std::min(items, x.batch);
  if (place.elements == MemoryKind::host)
    return round_up(items * rows * cols * x.type.bytes(), part_alignment);
  const bool has_host_array = x.indirect && place.data == MemoryKind::host && items > 1;
  return has_host_array ? round_up(items * static_cast<i64>(sizeof(void*)), part_alignment) : 0;
}

StagingPlan lay_out(const GemmProblem& problem, const Placement& placement, const Tile& tile) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  const bool cuts_depth = tile.k < a.cols;
  const Operand block{c.type, nullptr, tile.m, tile.n, c.row_stride, c.col_stride};
  const Operand sums = sums_of(problem, block, nullptr);
  const Operand vector = vector_of(bias);
  StagingPlan plan{tile};
  plan.b_offset = part_bytes(a, placement.a, tile.items, tile.m, tile.k);
  plan.bias_offset = plan.b_offset + part_bytes(b, placement.b, tile.items, tile.k, tile.n);
  plan.c_offset = plan.bias_offset + part_bytes(bias, placement.bias.value_or(Place{}), 1,
                                                std::min(tile.m, vector.rows), std::min(tile.n, vector.cols));
  const bool holds_c = !cuts_depth || is_linear(problem);
  plan.sums_offset = plan.c_offset + (holds_c ? part_bytes(c, placement.c, tile.items, tile.m, tile.n) : 0);
  const i64 elements = is_linear(problem) ? sums.batch_stride : tile.m * tile.n;
  plan.one_offset =
      plan.sums_offset + (cuts_depth ? round_up(elements * sums.type.bytes(), part_alignment) : 0);
  plan.bytes = plan.one_offset + (cuts_depth ? part_alignment : 0);
  return plan;
}

}  // namespace

Operand sums_of(const GemmProblem& problem, const Operand& block, void* data) {
  Operand sums =
      is_linear(problem) ? padded_sums(problem, block.rows, block.cols, 1) : packed_at(block, data);
  sums.type = sum_type(problem.a.type, problem.b.type, problem.c.type);
  sums.data = data;
  return sums;
}

StagingPlan plan_staging(const GemmProblem& problem, const Placement& placement, Allowance allowance) {
  const std::size_t limit = allowance.limit - allowance.reserved;
  const auto fits = [&](const Tile& tile) { return lay_out(problem, placement, tile).bytes <= limit; };
  Tile tile{1, problem.c.rows, problem.c.cols, problem.a.cols};

  if (fits(tile)) {
    for (i64 most = problem.c.batch; tile.items < most;) {
      const Tile trial{(tile.items + most + 1) / 2, tile.m, tile.n, tile.k};
      if (fits(trial)) {
        tile = trial;
      } else {
        most = trial.items - 1;
      }
    }
    // Equal chunks, so that the last is not a stray item or two.
    tile.items = ceil_div(problem.c.batch, ceil_div(problem.c.batch, tile.items));
    return lay_out(problem, placement, tile);
  }

  const bool stages_a = placement.a.elements == MemoryKind::host;
  const bool stages_b = placement.b.elements == MemoryKind::host;
  const bool stages_c = placement.c.elements == MemoryKind::host;
  const Operand staged_bias = placement.has_bias_in(MemoryKind::host) ? vector_of(problem.bias) : Operand{};
  while (!fits(tile)) {
    // A size counts only if the workspace grows with it.
    const bool holds_output = stages_c || tile.k < problem.a.cols;
    const i64 m = tile.m > 1 && (stages_a || holds_output || staged_bias.rows > 1) ? tile.m : 0;
    const i64 n = tile.n > 1 && (stages_b || holds_output || staged_bias.cols > 1) ? tile.n : 0;
    const i64 k = tile.k > 1 && (stages_a || stages_b) ? tile.k : 0;
    if (m == 0 && n == 0 && k == 0) {
      throw Refusal(text("the workspace limit is {} bytes, and at least {} are needed", allowance.limit,
                         lay_out(problem, placement, tile).bytes + allowance.reserved));
    }
    i64& widest = k > depth_preference * std::max(m, n) ? tile.k : m >= n ? tile.m : tile.n;
    widest = halved(widest);
  }
  return lay_out(problem, placement, tile);
}

}  // namespace inlay::detail
