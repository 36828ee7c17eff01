#include "cpu/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace inlay::detail::cpu {
namespace {

/// Bound a task, and so its partial sums and its packed B.
constexpr i64 most_rows_of_task = 1152;
constexpr i64 most_cols_of_task = 1056;

/// Starting and ending a parallel region, in which every thread of the team takes part even if it has no
/// work.
double cycles_to_fork(int threads) { return 10000 + 1000.0 * threads; }

/// Less work than this does not repay the moving of its operands to another core.
constexpr double least_cycles_per_thread = 4000;

/// The least work that is worth handing out to whichever thread is free.
constexpr double cycles_per_round = 500000;

/// A rough cost of one rectangle of one item. Only comparisons matter.
double cycles_for(const Plan& plan, i64 row_count, i64 col_count) {
  const auto rows = static_cast<double>(row_count);
  const auto cols = static_cast<double>(col_count);
  const auto depth = static_cast<double>(plan.depth);
  const double lanes = plan.tile.lanes;
  const auto reading = [&](const Input& input) {
    return static_cast<double>(plan.word_bytes) / (input.packer != nullptr ? 6 : 24);
  };
  const double products = std::ceil(rows / lanes) * cols * depth / 2;
  const double stores = rows * cols * (plan.store != nullptr ? 3 : 2 / lanes);
  return 50 + products + stores + depth * (rows * reading(plan.a) + cols * reading(plan.b));
}

Cut cut(i64 length, i64 grain, i64 longest) {
  return {length, grain, length <= longest ? 1 : ceil_div(length, longest)};
}

/// Cuts rows and columns further, for the shortest time until the last thread is done. Returns that time.
double balance(const Plan& plan, Schedule& schedule) {
  const i64 batch = schedule.items.length;
  const i64 threads = schedule.threads;
  const i64 least_cols = schedule.cols.parts;
  const i64 most_rows = min(schedule.rows.grains(), schedule.rows.parts + threads - 1);
  const i64 spare_waves = schedule.rows.parts > 1 ? 2 : 0;  // A small product cannot repay a long search.
  double best = std::numeric_limits<double>::infinity();
  Cut cols = schedule.cols;
  for (Cut rows = schedule.rows; rows.parts <= most_rows; ++rows.parts) {
    const i64 bands = batch * rows.parts;
    const i64 least_waves = ceil_div(bands * least_cols, threads);
    for (i64 waves = least_waves; waves <= least_waves + spare_waves; ++waves) {
      cols.parts = min(cols.grains(), waves * threads / bands);
      const double cycles = static_cast<double>(waves) * cycles_for(plan, rows.longest(), cols.longest());
      if (cycles < best) {
        best = cycles;
        schedule.rows = rows;
        schedule.cols = cols;
      }
    }
  }
  return best;
}

/// Whole tiles can be too coarse to share among many threads. Cuts at vectors must repay their partial tiles.
void balance_at_either_grain(const Plan& plan, Schedule& schedule) {
  constexpr double cost_of_partial_tiles = 1.02;
  Schedule finer = schedule;
  const double cycles = balance(plan, schedule);
  if (finer.rows.grain <= 2 * i64{plan.tile.lanes} || schedule.threads <= 2) return;
  finer.rows.grain = plan.tile.lanes;
  if (cost_of_partial_tiles * balance(plan, finer) < cycles) schedule = finer;
}

Span slice_of(Span span, Slice slice) {
  const i64 before = span.count * slice.first / Slice::whole;
  return {span.first + before, span.count * slice.end / Slice::whole - before};
}

}  // namespace

Span Cut::part(i64 index) const {
  if (parts == 1) return {0, length};
  const i64 each = grains() / parts;
  const i64 longer = grains() % parts;
  const i64 first = (index * each + min(index, longer)) * grain;
  return {first, min(length - first, (each + (index < longer ? 1 : 0)) * grain)};
}

Task Schedule::task(i64 index, Slice slice) const {
  if (rows.parts == 1 && cols.parts == 1) {
    return {slice_of(items.part(index), slice), rows.part(0), cols.part(0)};
  }
  const i64 band = index / rows.parts;
  return {items.part(band / cols.parts), rows.part(index % rows.parts), cols.part(band % cols.parts)};
}

Schedule make_schedule(const Plan& plan, i64 batch, int threads) {
  // Only whole tiles of a packed A run at full speed, but strips may have any height.
  const i64 row_grain = plan.in_place ? plan.tile.lanes : plan.tile.rows;
  // More rows than a block gain only the reuse of a packed B.
  const bool reuses_b = plan.b.packer != nullptr && plan.cols > 2 * i64{plan.tile.cols};
  const i64 most_rows = reuses_b ? most_rows_of_task : plan.block_rows;
  // A is packed again for each task across, and without a packed B there is room for wider ones.
  const i64 most_cols = plan.b.packer != nullptr ? most_cols_of_task : 2 * most_cols_of_task;

  Schedule schedule{
      1, {batch, 1, 1}, cut(plan.rows, row_grain, most_rows), cut(plan.cols, plan.tile.cols, most_cols)};
  if (threads <= 1) return schedule;
  const double cycles = static_cast<double>(batch) * cycles_for(plan, plan.rows, plan.cols);
  if (cycles < 2 * cycles_to_fork(threads)) return schedule;

  schedule.threads = static_cast<int>(std::min<double>(threads, cycles / least_cycles_per_thread));
  // Several tasks a thread let the others make up for one that falls behind. Short ones are not worth it: a
  // thread with a single task has the same items in every call, and may find them in its cache.
  const double rounds = std::clamp(cycles / schedule.threads / cycles_per_round, 1.0, 16.0);
  const i64 parts = static_cast<i64>(rounds) * schedule.threads;
  if (batch >= 8 * parts || batch % parts == 0) {
    schedule.items.parts = parts;
  } else {
    schedule.items.parts = batch;
    balance_at_either_grain(plan, schedule);
  }
  schedule.threads = static_cast<int>(min<i64>(schedule.threads, schedule.tasks()));
  return schedule;
}

bool prefetches(const Plan& plan, const Schedule& schedule) {
  // A batch that fits the cache may not be in it. Larger items have the time to spare for prefetching, unless
  // their thread shares its core, as those of a large team often do.
  return plan.is_far || (plan.items_at_once == 1 && schedule.threads <= 2);
}

Buffers buffers_for(const Plan& plan, const Schedule& schedule) {
  const auto bytes = [&](i64 words) { return round_up<i64>(words * plan.word_bytes, cache_line); };
  // Kernels prefetch the outputs of later items, and past the buffer they would take another thread's lines.
  const i64 items = plan.items_at_once + plan.items_ahead;
  if (plan.in_place) return {0, 0, plan.bypasses_cache ? bytes(items * plan.rows * plan.cols) : 0};
  // Each with room for a whole tile at its edge.
  const i64 rows = schedule.rows.longest() + plan.tile.rows;
  const i64 cols = schedule.cols.longest() + plan.tile.cols;
  const i64 a = plan.a.packer != nullptr ? bytes(min(rows, plan.block_rows) * plan.pitch) : 0;
  const i64 b = plan.b.packer != nullptr ? bytes(cols * plan.pitch) : 0;
  const i64 sums = bytes(plan.depth > plan.block_depth ? rows * cols : i64{plan.tile.rows} * plan.tile.cols);
  return {a, a + b, a + b + sums};
}

}  // namespace inlay::detail::cpu
