#include "host/own/tile_choice.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <span>

namespace inlay::detail {
namespace {

constexpr i64 shortest_split_k = 1024;
constexpr i64 least_split_bytes = i64{8} * line_bytes;

constexpr TileChoice one(int rows, int cols) { return {{.rows = rows, .cols = cols}}; }
constexpr TileChoice twice(int rows, int cols) { return {{.rows = rows, .cols = cols, .blocks = 2}}; }
constexpr TileChoice teams(int rows, int cols) { return {{.rows = rows, .cols = cols, .teams = 2}}; }

constexpr TileChoice wgmma_tiles[] = {
    one(128, 256),   one(128, 224),   one(128, 192),   one(128, 160),   one(128, 144),  one(128, 128),
    one(128, 112),   one(128, 96),    one(128, 80),    one(128, 64),    one(128, 32),   one(64, 256),
    one(64, 192),    one(64, 128),    one(64, 96),     one(64, 64),     one(64, 32),    one(64, 16),
    one(192, 192),   one(256, 192),   one(256, 160),   one(256, 144),   one(256, 128),  teams(128, 208),
    teams(128, 192), teams(128, 176), teams(128, 160), teams(128, 128), teams(64, 256), twice(128, 64),
    twice(64, 128),  twice(64, 64)};
constexpr TileChoice four_byte_tiles[] = {one(128, 256),  twice(128, 128), twice(96, 96),  twice(128, 64),
                                          twice(64, 128), twice(64, 64),   twice(128, 16), twice(16, 128),
                                          twice(64, 32),  twice(32, 32)};
constexpr TileChoice eight_byte_tiles[] = {one(128, 128), one(96, 96),   one(128, 64), one(64, 128),
                                           one(128, 32),  one(32, 128),  one(128, 16), one(16, 128),
                                           twice(64, 64), twice(64, 32), twice(32, 32)};
constexpr TileChoice sixteen_byte_tiles[] = {one(64, 64), twice(64, 16), twice(16, 64), twice(32, 32)};

constexpr Cluster other_clusters[] = {{2, 1, 1}, {1, 2, 1}, {4, 1, 1}, {1, 4, 1}, {1, 1, 2},
                                      {1, 1, 3}, {1, 1, 4}, {1, 1, 5}, {1, 1, 8}, {2, 1, 2},
                                      {1, 2, 2}, {4, 1, 2}, {1, 4, 2}, {2, 1, 4}, {1, 2, 4}};

/// Whether a cluster's blocks all have work, or nearly all.
bool is_well_filled(const TileChoice& tile, const Workload& work, i64 k_bytes) {
  const auto fits = [](i64 tiles, int blocks) { return tiles % blocks == 0 || tiles >= 6; };
  return fits(ceil_div<i64>(work.m, tile.rows), tile.cluster.down) &&
         fits(ceil_div<i64>(work.n, tile.cols), tile.cluster.across) &&
         (tile.cluster.deep == 1 || k_bytes >= i64{tile.cluster.deep} * line_bytes);
}

/// Whether the tile's sums leave the registers that its engine and its epilogue need.
bool has_room(const PipelineRequest& request, const TileChoice& tile, Epilogue epilogue) {
  if (!runs_on_wgmma(request))
    return runs_on_mma(request) || tile.blocks == 1 || tile.rows * tile.cols < 128 * 128;
  if (!can_use_wgmma(with_tile(request, tile))) return false;
  if (promotes_sums(request)) return tile.teams == 1 && tile.rows <= 128 && tile.blocks == 1;
  if (tile.rows == 192) return epilogue != Epilogue::heavy;
  const int widest = epilogue == Epilogue::plain ? 208 : epilogue == Epilogue::light ? 192 : 144;
  return tile.rows * tile.teams < 256 || tile.cols <= widest;
}

PipelineRequest flipped(PipelineRequest request) {
  std::swap(request.a, request.b);
  for (PipelineSide* side : {&request.a, &request.b, &request.c}) side->order = transposed(side->order);
  return request;
}

/// For many items of a tile each, that wait only for memory. Multiprocessors get unequal shares of its
/// bandwidth, so short-lived blocks, which the GPU hands out as others end, beat resident ones.
std::optional<TileChoice> streaming_tile(const PipelineRequest& request, const Workload& work,
                                         const CostModel& model, int multiprocessors) {
  constexpr double block_bytes = 110e3;
  if (work.batch < 4 * i64{multiprocessors} || std::max(work.m, work.n) > 128 || model.item_bytes() < 48e3) {
    return {};
  }
  std::optional<TileChoice> best;
  if (runs_on_wgmma(request)) {
    if (promotes_sums(request) || work.epilogue == Epilogue::heavy) return {};
    best = twice(round_up<int>(work.m, wgmma_rows), round_up<int>(work.n, 32));
    best->threads = 2 * best->rows;
  } else {
    for (const TileChoice& tile : tiles_for(request, work.epilogue)) {
      const bool covers = tile.rows >= work.m && tile.cols >= work.n;
      if (covers && (!best || tile.rows * tile.cols < best->rows * best->cols)) best = tile;
    }
  }
  if (!best || !model.is_bound_by_memory(*best)) return {};
  best->tiles_each = static_cast<int>(std::ceil(block_bytes * 2 / best->blocks / model.item_bytes()));
  return best;
}

class Search {
 public:
  Search(i64 spare_bytes, int multiprocessors)
      : spare_bytes_(spare_bytes), multiprocessors_(multiprocessors) {}

  const PricedTile& best() const { return best_; }

  void weigh_all(const PipelineRequest& request, const Workload& work, bool is_flipped) {
    const CostModel model(request, work, multiprocessors_);
    const bool by_wgmma = runs_on_wgmma(request);
    const bool runs_down = is_flipped || request.c.order == Order::col_major;
    // Flipped, the parts would have to be transposed as they are added.
    const double most_splits =
        work.k < shortest_split_k || is_flipped
            ? 1
            : std::min(static_cast<double>(spare_bytes_) / model.part_bytes(),
                       static_cast<double>(work.k * request.a.stored.bytes()) / least_split_bytes);
    for (TileChoice tile : tiles_for(request, work.epilogue)) {
      const double filling = multiprocessors_ / model.tiles(tile);
      const bool overlaps = tile.teams > 1 || tile.blocks > 1;
      // Where B's lines run across K, or the output's run down, a tile must start on one of the cache's.
      const bool straddles =
          (request.b.order == Order::row_major || runs_down) && tile.cols % 64 != 0 && tile.cols < work.n;
      if (by_wgmma && (straddles || (overlaps && (runs_down || filling >= 1)))) continue;
      tile.flipped = is_flipped ? 1 : 0;
      for (const Cluster& cluster : clusters_for(with_tile(request, tile))) {
        TileChoice clustered = tile;
        clustered.cluster = cluster;
        if (is_well_filled(clustered, work, work.k * request.a.stored.bytes())) weigh(model, clustered);
      }
      for (int blocks = 1; blocks <= tile.blocks; ++blocks) {
        tile.splits = static_cast<int>(std::min(blocks * filling, most_splits));
        if (tile.splits > 1) weigh(model, tile);
      }
    }
  }

 private:
  void weigh(const CostModel& model, const TileChoice& tile) {
    const double time = model.microseconds(tile);
    if (time < best_.microseconds) best_ = {tile, time};
  }

  i64 spare_bytes_;
  int multiprocessors_;
  PricedTile best_{{}, std::numeric_limits<double>::infinity()};
};

PricedTile search(const PipelineRequest& request, const Workload& work, i64 spare_bytes,
                  int multiprocessors) {
  const CostModel model(request, work, multiprocessors);
  if (const auto tile = streaming_tile(request, work, model, multiprocessors)) {
    return {*tile, model.memory()};
  }
  Search search(spare_bytes, multiprocessors);
  search.weigh_all(request, work, false);
  if (runs_on_wgmma(request) && runs_on_wgmma(flipped(request))) {
    search.weigh_all(flipped(request),
                     {work.n, work.m, work.k, work.batch, work.b_alignment, work.a_alignment,
                      work.c_alignment, work.epilogue},
                     true);
  }
  return search.best();
}

i64 number_of(const PipelineSide& side) {
  i64 number = 0;
  for (const int field :
       {static_cast<int>(side.stored.real), static_cast<int>(side.value.real),
        static_cast<int>(side.stored.complex), static_cast<int>(side.order), static_cast<int>(side.items)}) {
    number = number * 256 + field;
  }
  return number;
}

}  // namespace

std::vector<TileChoice> tiles_for(const PipelineRequest& request, Epilogue epilogue) {
  const int bytes = std::max({request.sum().bytes(), request.a.stored.bytes(), request.b.stored.bytes()});
  using Tiles = std::span<const TileChoice>;
  const Tiles all = runs_on_wgmma(request) ? Tiles(wgmma_tiles)
                    : bytes == 4           ? Tiles(four_byte_tiles)
                    : bytes == 8           ? Tiles(eight_byte_tiles)
                                           : Tiles(sixteen_byte_tiles);
  const bool is_fp64 = request.a.stored == Type{Real::fp64} && request.b.stored == Type{Real::fp64};
  std::vector<TileChoice> tiles;
  for (TileChoice tile : all) {
    // A padded line of 16 is a quarter longer than its data.
    if (is_fp64 && request.sm == 90 && tile.blocks == 1) tile.step = 32;
    if (has_room(request, tile, epilogue)) tiles.push_back(tile);
  }
  return tiles;
}

std::vector<Cluster> clusters_for(const PipelineRequest& request) {
  std::vector<Cluster> clusters{{}};
  const PipelinePlan plan = plan_pipeline(request);
  if (!plan.by_tma) return clusters;
  // Signalling other blocks is slow, and promoted sums leave no time to hide that.
  const bool promotes = plan.by_wgmma && promotes_sums(request);
  const bool may_share = plan.by_wgmma && request.blocks == 1 && request.rows * request.cols >= 64 * 96;
  const int most_registers = runs_on_mma(request) && request.blocks == 1 ? 128 : 64;
  const bool may_gather = plan.teams == 1 && !promotes && sum_registers(request, plan) <= most_registers;
  const int warp_bytes = sum_registers(request, plan) * 4 * 32;
  for (const Cluster& cluster : other_clusters) {
    if (promotes && cluster.size() > 2) continue;
    PipelineRequest clustered = request;
    clustered.cluster = cluster;
    const PipelinePlan with_peers = plan_pipeline(clustered);
    if ((may_share || cluster.sharers() == 1) && (may_gather || cluster.deep == 1) &&
        with_peers.cluster.size() == cluster.size() && has_room_to_gather(with_peers, warp_bytes)) {
      clusters.push_back(cluster);
    }
  }
  return clusters;
}

PricedTile choose_tile(const PipelineRequest& request, const Workload& work, i64 spare_bytes,
                       const cuda::DeviceFacts& facts) {
  // The search takes longer than a launch.
  using Key = std::array<i64, 14>;
  struct Answer {
    Key key;
    PricedTile priced;
  };
  thread_local std::array<Answer, 61> answers{};
  const Key key{number_of(request.a),
                number_of(request.b),
                number_of(request.c),
                request.sm,
                work.m,
                work.n,
                work.k,
                work.batch,
                work.a_alignment,
                work.b_alignment,
                work.c_alignment,
                static_cast<i64>(work.epilogue),
                spare_bytes,
                facts.multiprocessors};
  u64 hash = 0;
  for (const i64 field : key) hash = hash * 1'000'003 + static_cast<u64>(field);
  Answer& answer = answers[hash % answers.size()];
  if (answer.key != key) answer = {key, search(request, work, spare_bytes, facts.multiprocessors)};
  return answer.priced;
}

}  // namespace inlay::detail
