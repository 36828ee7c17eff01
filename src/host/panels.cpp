#include "host/panels.hpp"

#include <algorithm>

#include "host/lane.hpp"

namespace inlay::detail {
namespace {

/// The first panel's upload and the last one's download stay uncovered, but narrow panels multiply slowly.
constexpr i64 most_panels = 8;
/// In rows or columns: a whole number of any kernel's tiles.
constexpr i64 panel_multiple = 256;

bool has_rows_outermost(const Operand& x) { return x.cols == 1 || runs_along_rows(x); }
bool has_cols_outermost(const Operand& x) { return x.rows == 1 || !runs_along_rows(x); }

}  // namespace

Panels cut_into_panels(const GemmProblem& problem, OperandSet staged, std::size_t least_bytes) {
  const Operand& a = problem.a;
  const Operand& b = problem.b;
  const Operand& c = problem.c;
  Panels best;
  std::size_t best_bytes = 0;
  const auto consider = [&](i64 Tile::*axis, i64 multiple, OperandSet contiguous) {
    const OperandSet moving{staged.a && contiguous.a, staged.b && contiguous.b, staged.c && contiguous.c};
    const auto bytes_of = [](bool moves, const Operand& x) -> std::size_t {
      return moves ? x.batch * x.rows * x.cols * x.type.bytes() : 0;
    };
    const std::size_t bytes = bytes_of(moving.a, a) + bytes_of(moving.b, b) + bytes_of(moving.c, c);
    const auto wanted = static_cast<i64>(std::min<std::size_t>(most_panels, bytes / least_bytes));
    Tile step{c.batch, c.rows, c.cols, a.cols};
    const i64 extent = step.*axis;
    if (wanted < 2 || extent < 2 * multiple || bytes <= best_bytes) return;
    step.*axis = round_up(ceil_div(extent, wanted), multiple);
    best = {ceil_div(extent, step.*axis), step, moving};
    best_bytes = bytes;
  };
  if (c.batch > 1) {
    // Where items are many, each panel is as aligned as the first, and so takes the same kernel.
    consider(&Tile::items, c.batch >= 16 * most_panels ? 16 : 1, {a.batch > 1, b.batch > 1, true});
  } else {
    consider(&Tile::m, panel_multiple, {has_rows_outermost(a), false, has_rows_outermost(c)});
    consider(&Tile::n, panel_multiple, {false, has_cols_outermost(b), has_cols_outermost(c)});
  }
  return best;
}

bool multiply_in_panels(const GemmProblem& source, const GemmProblem& resident, const Panels& panels,
                        cuda::StreamHandle stream, const std::function<bool(const GemmProblem&)>& multiply) {
  const auto panel_of = [&](const GemmProblem& whole, i64 index) {
    const auto first = [&](i64 step, i64 extent) { return step < extent ? index * step : 0; };
    const Tile& step = panels.step;
    return part_of(whole, first(step.items, whole.c.batch), first(step.m, whole.c.rows),
                   first(step.n, whole.c.cols), step);
  };
  const auto has_panel = [&](i64 index) { return index >= 0 && index < panels.count; };
  const cuda::Stream outward;
  const cuda::Stream homeward;

  // A copy of pageable memory holds up this thread, so the product is enqueued before the copies.
  const auto enqueue_round = [&](i64 index) {
    if (has_panel(index) && !multiply(panel_of(resident, index))) return false;
    if (has_panel(index + 1)) {
      const GemmProblem from = panel_of(source, index + 1);
      const GemmProblem to = panel_of(resident, index + 1);
      if (panels.travelling.a) upload(to.a.data, from.a, outward.handle());
      if (panels.travelling.b) upload(to.b.data, from.b, outward.handle());
      if (panels.travelling.c && !equals(source.beta, 0)) upload(to.c.data, from.c, outward.handle());
    }
    if (has_panel(index - 1) && panels.travelling.c) {
      download(panel_of(source, index - 1).c, panel_of(resident, index - 1).c.data, homeward.handle());
    }
    return true;
  };

  bool accepted = true;
  for (i64 index = -1; index <= panels.count && accepted; ++index) {
    cuda::synchronize(stream);  // at first for the workspace, and then for the last round's product
    run_and_wait(homeward.handle(),
                 [&] { run_and_wait(outward.handle(), [&] { accepted = enqueue_round(index); }); });
  }
  return accepted;
}

}  // namespace inlay::detail
