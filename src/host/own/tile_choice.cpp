// Times are in microseconds, from an H100. Only their ratios matter, and those are much the same on other
// GPUs.
#include "host/own/tile_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace inlay::detail {
namespace {

constexpr double memory_bytes_per_us = 2.9e6;
constexpr double cache_bytes_per_us = 4e6;
constexpr double second_launch_us = 2;

// For one multiprocessor.
constexpr double line_us = 1.3e-3;  ///< Bringing in 128 bytes, and reading them again.
constexpr double tile_us = 0.3;     ///< Filling the ring and draining it.
constexpr double stored_bytes_per_us = 1e5;

/// A shorter K is never split, so that an item of a batch of small products has the same bits in any batch.
constexpr i64 shortest_split_k = 1024;
constexpr i64 least_split_bytes = i64{8} * line_bytes;

constexpr TileChoice tile_of(int rows, int cols, int blocks = 1) {
  return {.rows = rows, .cols = cols, .blocks = blocks};
}

constexpr TileChoice wgmma_tiles[] = {
    tile_of(128, 256), tile_of(128, 224), tile_of(128, 192), tile_of(128, 160), tile_of(128, 128),
    tile_of(128, 96),  tile_of(128, 64),  tile_of(128, 32),  tile_of(128, 16),  tile_of(64, 256),
    tile_of(64, 128),  tile_of(64, 64),   tile_of(64, 32)};
constexpr TileChoice four_byte_tiles[] = {tile_of(128, 256),   tile_of(128, 128, 2), tile_of(96, 96, 2),
                                          tile_of(128, 64, 2), tile_of(64, 128, 2),  tile_of(64, 64, 2),
                                          tile_of(128, 16, 2), tile_of(16, 128, 2),  tile_of(32, 32, 2)};
constexpr TileChoice eight_byte_tiles[] = {tile_of(128, 128), tile_of(96, 96),   tile_of(128, 64),
                                           tile_of(64, 128),  tile_of(64, 64),   tile_of(128, 16),
                                           tile_of(16, 128),  tile_of(32, 32, 2)};
constexpr TileChoice sixteen_byte_tiles[] = {tile_of(64, 64), tile_of(64, 16, 2), tile_of(16, 64, 2),
                                             tile_of(32, 32, 2)};

/// One multiply-add, at a multiprocessor's best rate.
double product_us(const PipelineRequest& request) {
  const Type sum = request.sum();
  const double parts = sum.complex ? 4 : 1;
  const int bytes = request.a.value.bytes();
  if (can_use_wgmma(with_tile(request, wgmma_tiles[0]))) return 1.56e-7 * bytes;
  const MmaKind kind = choose_mma(request.a.value, request.b.value, sum, request.sm);
  if (kind.exists && kind.a != Real::fp64) return parts * 3e-7 * format_of(kind.a).bytes;
  return parts * 5e-6;
}

class Model {
 public:
  Model(const PipelineRequest& request, const Extents& extents, const cuda::DeviceFacts& facts)
      : m_(extents.m),
        n_(extents.n),
        k_(extents.k),
        batch_(extents.batch),
        multiprocessors_(facts.multiprocessors),
        input_bytes_(std::max(request.a.stored.bytes(), request.b.stored.bytes())),
        output_bytes_(request.c.stored.bytes()),
        sum_bytes_(request.sum().bytes()),
        product_us_(product_us(request)),
        by_wgmma_(can_use_wgmma(with_tile(request, wgmma_tiles[0]))) {}

  double tiles(const TileChoice& tile) const {
    return std::ceil(m_ / tile.rows) * std::ceil(n_ / tile.cols) * batch_ * tile.splits;
  }
  double part_bytes() const { return m_ * (n_ + 4) * batch_ * sum_bytes_; }

  double microseconds(const TileChoice& tile) const {
    const double results = tile.rows * tile.cols;
    const double line = line_bytes / input_bytes_;
    const double arithmetic = results * line * product_us_;
    const double loads = (tile.rows + tile.cols) * line_us;
    // wgmma overlaps the two fully. The other engines' padded lines take longer, and their loads hold up the
    // sums.
    const double step =
        by_wgmma_ ? std::max(arithmetic, loads) + 0.1 * loads : std::max(arithmetic, 2 * loads) + loads;
    const double stored = results * (tile.splits > 1 ? sum_bytes_ : output_bytes_);
    const double each = std::ceil(k_ / tile.splits / line) * step + tile_us + stored / stored_bytes_per_us;
    const double work = std::ceil(tiles(tile) / multiprocessors_) * each;
    const double memory =
        ((m_ + n_) * k_ * input_bytes_ + m_ * n_ * output_bytes_) * batch_ / memory_bytes_per_us;
    const double adding =
        tile.splits > 1 ? second_launch_us + 2 * tile.splits * part_bytes() / cache_bytes_per_us : 0;
    return std::max(work, memory) + 0.1 * std::min(work, memory) + adding;
  }

 private:
  double m_;
  double n_;
  double k_;
  double batch_;
  double multiprocessors_;
  double input_bytes_;
  double output_bytes_;
  double sum_bytes_;
  double product_us_;
  bool by_wgmma_;
};

}  // namespace

PipelineRequest with_tile(PipelineRequest request, const TileChoice& tile) {
  request.rows = tile.rows;
  request.cols = tile.cols;
  request.step = tile.step;
  request.depth = tile.depth;
  request.threads = tile.threads;
  request.cluster = tile.cluster;
  request.blocks = tile.blocks;
  request.teams = tile.teams;
  return request;
}

std::span<const TileChoice> tiles_for(const PipelineRequest& request) {
  if (can_use_wgmma(with_tile(request, wgmma_tiles[0]))) return wgmma_tiles;
  const int bytes = std::max({request.sum().bytes(), request.a.stored.bytes(), request.b.stored.bytes()});
  if (bytes == 4) return four_byte_tiles;
  if (bytes == 8) return eight_byte_tiles;
  return sixteen_byte_tiles;
}

TileChoice choose_tile(const PipelineRequest& request, const Extents& extents, i64 spare_bytes,
                       const cuda::DeviceFacts& facts) {
  const Model model(request, extents, facts);
  const double most_splits =
      extents.k < shortest_split_k
          ? 1
          : std::min(static_cast<double>(spare_bytes) / model.part_bytes(),
                     static_cast<double>(extents.k * request.a.stored.bytes()) / least_split_bytes);
  TileChoice best;
  double least = std::numeric_limits<double>::infinity();
  for (TileChoice tile : tiles_for(request)) {
    // The splits that fill the GPU once, and twice.
    const double filling = facts.multiprocessors / model.tiles(tile);
    for (const double wanted : {1.0, filling, 2 * filling}) {
      tile.splits = static_cast<int>(std::max(1.0, std::min(wanted, most_splits)));
      const double time = model.microseconds(tile);
      if (time >= least) continue;
      least = time;
      best = tile;
    }
  }
  // Sharing B pays only for wide tiles, where it saves power, and only if no block of a pair is left idle.
  const bool in_pairs = ceil_div<i64>(extents.m, best.rows) % 2 == 0;
  if (best.rows == 128 && best.cols >= 192 && in_pairs && model.tiles(best) > facts.multiprocessors)
    best.cluster = 2;
  if (request.sm == 90 && request.a.stored == Type{Real::fp64} && request.b.stored == Type{Real::fp64}) {
    best.step = 32;  // a padded line of 16 is a quarter longer than its data
  }
  return best;
}

}  // namespace inlay::detail
