// Which tiles each block takes, and in what order.
#pragma once

#include "plan.hpp"

namespace inlay {

/// One tile of a product, and the part of K to sum over.
struct Aim {
  int row = 0;  ///< In tiles, like `col`.
  int col = 0;
  int item = 0;
  int item_of_b = -1;  ///< -1 follows `item`, here and in `item_of_c`.
  int first_step = 0;
  int steps = detail::unbounded;  ///< It is cut off where K ends.
  int item_of_c = -1;
};

namespace detail {

INLAY_FN constexpr int b_item(const Aim& aim) { return aim.item_of_b < 0 ? aim.item : aim.item_of_b; }
INLAY_FN constexpr int c_item(const Aim& aim) { return aim.item_of_c < 0 ? aim.item : aim.item_of_c; }

/// False if there are 2³¹ tiles or more.
INLAY_FN constexpr bool make_schedule(PipelineArguments& arguments, const PipelineRequest& request,
                                      const PipelinePlan& plan, int splits) {
  const int rows = request.rows * plan.cluster.down;
  const int cols = request.cols * plan.cluster.across;
  const i64 down = ceil_div<i64>(arguments.m, rows);
  const i64 across = ceil_div<i64>(arguments.n, cols);
  const i64 all_steps = ceil_div<i64>(arguments.k, plan.step);
  const i64 steps = max<i64>(1, ceil_div<i64>(all_steps, i64{splits} * plan.cluster.deep));
  i64 count = 1;
  const i64 factors[] = {down, across, splits, arguments.batch};
  for (const i64 factor : factors) count = min<i64>(count * min<i64>(factor, unbounded), unbounded);
  if (count == unbounded || all_steps >= unbounded) return false;
  // A band of 2,048 rows makes the tiles in flight on a large GPU about square. A narrow C needs none, and
  // then neighbouring clusters had better want the input that they do not share within.
  const int band = plan.cluster.down > 1 && arguments.n <= 3072 ? 1 : max(1, 2048 / rows);
  const i64 output_bytes = count * rows * cols * request.c.stored.bytes();
  arguments.schedule = {static_cast<u32>(down),
                        static_cast<u32>(across),
                        static_cast<u32>(min<i64>(band, down)),
                        static_cast<u32>(splits),
                        static_cast<u32>(steps),
                        static_cast<u32>(count),
                        splits == 1 && output_bytes >= 16 << 20};
  return true;
}

/// How many clusters fit a GPU, at one block to a multiprocessor. A cluster lies within one group of
/// multiprocessors, so sizes above 2 leave some idle. The counts are an H100's.
INLAY_FN constexpr int resident_clusters(int multiprocessors, int size) {
  const int of_132[] = {132, 132, 117, 120, 110, 102, 105, 120};
  return max(1, multiprocessors * of_132[size - 1] / 132 / size);
}

/// With TMA, the fewest resident blocks with which no multiprocessor takes more tiles than with all.
/// Otherwise, or if they meet after each tile anyway, a block for each tile.
INLAY_FN constexpr u32 grid_size(const Schedule& schedule, const PipelinePlan& plan, int multiprocessors,
                                 int blocks) {
  const int size = plan.cluster.size();
  if (!plan.by_tma || schedule.count == 0 || plan.cluster.deep > 1) {
    return min<u32>(max(1U, schedule.count), unbounded / size) * size;
  }
  const u32 resident = resident_clusters(multiprocessors, size) * blocks;
  if (blocks > 1) return min(schedule.count, resident) * size;
  return ceil_div(schedule.count, ceil_div(schedule.count, resident)) * size;
}

/// The tile with this index, for the block at `place` in `cluster`.
INLAY_FN constexpr Aim scheduled(const Schedule& schedule, u32 index, const Cluster& cluster,
                                 const Cluster& place) {
  const u32 tiles = schedule.down * schedule.across;
  const u32 layer = index / tiles;
  const u32 band = index % tiles / (schedule.band * schedule.across);
  const u32 within = index % tiles - band * schedule.band * schedule.across;
  const u32 height = min(schedule.band, schedule.down - band * schedule.band);
  // Odd bands run backward, and so start on the columns that the cache still holds.
  const u32 col = band % 2 == 0 ? within / height : schedule.across - 1 - within / height;
  const auto item = static_cast<int>(layer / schedule.splits);
  return {static_cast<int>((band * schedule.band + within % height) * cluster.down + place.down),
          static_cast<int>(col * cluster.across + place.across),
          item,
          item,
          static_cast<int>((layer % schedule.splits * cluster.deep + place.deep) * schedule.steps),
          static_cast<int>(schedule.steps),
          static_cast<int>(layer)};
}

/// How many steps of `Step` an aim takes, in a product of depth k. It is not positive past K's end.
template <int Step>
INLAY_FN constexpr int steps_of(const Aim& aim, i64 k) {
  return min(aim.steps, static_cast<int>((static_cast<u64>(k) + Step - 1) / Step) - aim.first_step);
}

}  // namespace detail
}  // namespace inlay
