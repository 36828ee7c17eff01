#include "host/staging_plan.hpp"

#include <algorithm>

#include "inlay/host/options.hpp"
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
  const i64 sum_bytes = sum_type(a.type, b.type, c.type).bytes();
  StagingPlan plan{tile};
  plan.b_offset = part_bytes(a, placement.a, tile.items, tile.m, tile.k);
  plan.c_offset = plan.b_offset + part_bytes(b, placement.b, tile.items, tile.k, tile.n);
  plan.one_offset = plan.c_offset + (cuts_depth ? round_up(tile.m * tile.n * sum_bytes, part_alignment)
                                                : part_bytes(c, placement.c, tile.items, tile.m, tile.n));
  plan.bytes = plan.one_offset + (cuts_depth ? part_alignment : 0);
  return plan;
}

/// About half, and a multiple of 16 where it can be, so that panels stay aligned for tensor cores.
i64 halved(i64 size) {
  return size > 16 ? round_up<i64>(ceil_div<i64>(size, 2), 16) : ceil_div<i64>(size, 2);
}

}  // namespace

StagingPlan plan_staging(const GemmProblem& problem, const Placement& placement, std::size_t limit) {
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
  while (!fits(tile)) {
    // A size counts only if the workspace grows with it.
    const bool holds_output = stages_c || tile.k < problem.a.cols;
    const i64 m = tile.m > 1 && (stages_a || holds_output) ? tile.m : 0;
    const i64 n = tile.n > 1 && (stages_b || holds_output) ? tile.n : 0;
    const i64 k = tile.k > 1 && (stages_a || stages_b) ? tile.k : 0;
    if (m == 0 && n == 0 && k == 0) {
      throw Error(text("gemm: the workspace limit is {} bytes, and at least {} are needed", limit,
                       lay_out(problem, placement, tile).bytes));
    }
    i64& widest = k > depth_preference * std::max(m, n) ? tile.k : m >= n ? tile.m : tile.n;
    widest = halved(widest);
  }
  return lay_out(problem, placement, tile);
}

}  // namespace inlay::detail
