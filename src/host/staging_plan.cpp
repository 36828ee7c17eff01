#include "host/staging_plan.hpp"

#include <algorithm>

#include "host/finish_sums.hpp"

namespace inlay::detail {
namespace {

constexpr i64 part_alignment = 256;

/// K is cut only when it is this many times M and N, since cutting it leaves no panel to be used again.
constexpr i64 depth_preference = 8;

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

i64 part_bytes(const Operand& x, Place place, i64 items, i64 rows, i64 cols) {
  items = std::min(items, x.batch);
  if (place.elements == MemoryKind::host)
    return round_up(items * rows * cols * x.type.bytes(), part_alignment);
  const bool has_host_array = x.indirect && place.data == MemoryKind::host && items > 1;
  return has_host_array ? round_up(items * static_cast<i64>(sizeof(void*)), part_alignment) : 0;
}

i64 items_per_piece(i64 batch, const std::function<bool(i64)>& fits) {
  i64 items = 1;
  for (i64 most = batch; items < most;) {
    const i64 trial = (items + most + 1) / 2;
    if (fits(trial)) {
      items = trial;
    } else {
      most = trial - 1;
    }
  }
  return ceil_div(batch, ceil_div(batch, items));
}

void refuse_workspace(std::size_t limit, std::size_t needed) {
  refuse("the workspace limit is {} bytes, and at least {} are needed", limit, needed);
}

Operand sums_of(const GemmProblem& problem, const Operand& block, void* data) {
  Operand sums =
      is_linear(problem) ? padded_sums(problem, block.rows, block.cols, 1) : packed_at(block, data);
  sums.type = sum_type(problem.a.type, problem.b.type, problem.c.type);
  sums.data = data;
  return sums;
}

GemmProblem part_of(GemmProblem problem, i64 item, i64 row, i64 col, const Tile& tile) {
  const auto cut = [](Operand& x, i64& size, i64 stride, i64 first, i64 most) {
    if (x.data != nullptr) x.data = advanced(x.data, first * stride, x.type);
    size = std::min(most, size - first);
  };
  auto& [alpha, a, b, beta, c, bias, activation] = problem;
  for (Operand* x : {&a, &b, &c}) {
    if (x->batch > 1) cut(*x, x->batch, x->batch_stride, item, tile.items);
    if (x->batch == 1) x->batch_stride = 0;
  }
  for (Operand* x : {&a, &c, &bias}) cut(*x, x->rows, x->row_stride, row, tile.m);
  for (Operand* x : {&b, &c, &bias}) cut(*x, x->cols, x->col_stride, col, tile.n);
  return problem;
}

StagingPlan plan_staging(const GemmProblem& problem, const Placement& placement, Allowance allowance) {
  const std::size_t limit = allowance.limit - allowance.reserved;
  const auto fits = [&](const Tile& tile) { return lay_out(problem, placement, tile).bytes <= limit; };
  Tile tile{1, problem.c.rows, problem.c.cols, problem.a.cols};

  if (fits(tile)) {
    tile.items = items_per_piece(problem.c.batch, [&](i64 items) {
      return fits({items, tile.m, tile.n, tile.k});
    });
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
      refuse_workspace(allowance.limit, lay_out(problem, placement, tile).bytes + allowance.reserved);
    }
    i64& widest = k > depth_preference * std::max(m, n) ? tile.k : m >= n ? tile.m : tile.n;
    widest = halved(widest);
  }
  return lay_out(problem, placement, tile);
}

}  // namespace inlay::detail
