// The constants are a fit to timings of every tile on about a thousand random shapes. A step is 128 bytes of
// K, and a line is one row's or column's share of it.
#include "host/own/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace inlay::detail {
namespace {

constexpr double launch_us = 3.16;
constexpr double cluster_launch_us = 0.75;
constexpr double second_launch_us = 2.25;
constexpr double memory_bytes_per_us = 2.73e6;
constexpr double part_bytes_per_us = 1.53e6;
constexpr double cached_line_us = 1.22e-3;  ///< While every multiprocessor asks L2 for lines.
constexpr double lasting_cache_bytes = 24e6;

/// Close to the largest, and longer where several limits meet.
template <class... Times>
double slowest(Times... times) {
  return std::sqrt(std::sqrt(((times * times * times * times) + ...)));
}

/// A line that straddles two of the cache's takes more than one request.
double requests_for(i64 alignment) { return alignment >= line_bytes ? 1 : alignment == 64 ? 1.3 : 1.6; }

/// How much of the last tile along a side is empty. Its block runs ahead of those that load the same lines,
/// so that L2 cannot serve them together.
double unevenness(double extent, int size) {
  const double count = std::ceil(extent / size);
  return count > 1 ? (count - extent / size) / std::sqrt(count) : 0;
}

}  // namespace

struct CostModel::Engine {
  double result_us;  ///< For one step.
  double read_us;    ///< For each line that goes to registers.
  double landing_us;
  double least_step_us;
  double tile_us;
  double stored_byte_us;
  double alone;  ///< What a block that is meant to have company loses without it.
};

const CostModel::Engine& CostModel::engine_of(const PipelineRequest& request) {
  static constexpr Engine wgmma{1.47e-5, 3.87e-4, 3.84e-4, 0.116, 0.254, 1.94e-5, 1.94};
  static constexpr Engine mma{4.25e-5, 1.54e-3, 1.4e-4, 0.165, 0.226, 2.78e-5, 1};
  static constexpr Engine fma{1.79e-4, 1.35e-4, 3.58e-3, 0.297, 0.856, 1.88e-5, 1.03};
  return runs_on_wgmma(request) ? wgmma : runs_on_mma(request) ? mma : fma;
}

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

CostModel::CostModel(const PipelineRequest& request, const Workload& work, int multiprocessors)
    : engine_(engine_of(request)),
      m_(work.m),
      n_(work.n),
      k_(work.k),
      batch_(work.batch),
      multiprocessors_(multiprocessors),
      input_bytes_(std::max(request.a.stored.bytes(), request.b.stored.bytes())),
      output_bytes_(request.c.stored.bytes()),
      sum_bytes_(request.sum().bytes()),
      a_requests_(requests_for(work.a_alignment)),
      b_requests_(requests_for(work.b_alignment)),
      by_wgmma_(runs_on_wgmma(request)),
      epilogue_(work.epilogue) {
  if (by_wgmma_ && promotes_sums(request)) products_ = 1.17;
  if (!runs_on_mma(request)) products_ = 4 / input_bytes_;
  if (request.sum().complex) products_ *= 2;
}

double CostModel::tiles(const TileChoice& tile) const {
  return std::ceil(m_ / tile.rows) * std::ceil(n_ / tile.cols) * batch_ * tile.splits;
}

double CostModel::arithmetic(const TileChoice& tile) const {
  const double products = engine_.result_us * products_ * tile.rows * tile.cols;
  if (!by_wgmma_) return products + engine_.read_us * (tile.rows + tile.cols);
  if (tile.teams == 1) return 1.143 * (products + engine_.read_us * tile.rows);
  // A team's wide tiles all run at the tensor cores' rate, but the widest has a shallow ring.
  const double reads = engine_.read_us * tile.rows * std::max(tile.cols, 176) / 192;
  return (products + reads) * (tile.rows * tile.cols > 128 * 192 ? 1.047 : 1);
}

double CostModel::step(const TileChoice& tile, double rounds) const {
  const double down = std::ceil(m_ / tile.rows);
  const double a_lines = m_ / down;
  const double b_lines = n_ / std::ceil(n_ / tile.cols);
  const bool is_cached = (m_ + n_) * k_ * input_bytes_ * batch_ < lasting_cache_bytes;
  const double unshared = tile.cluster > 1 ? 0.5 : is_cached && down > 1 ? 0.81 : 1;
  const double busy = tiles(tile) / rounds / multiprocessors_;
  const double uneven = std::max(unevenness(m_, tile.rows), unevenness(n_, tile.cols));
  const double cache = cached_line_us * (a_lines * a_requests_ + b_lines * b_requests_ * unshared) * busy *
                       (1 + 1.18 * uneven);

  const double empty_lines = tile.rows - a_lines + tile.cols - b_lines;
  const double landing = engine_.landing_us * (tile.cluster > 1 ? 2.12 : 1) *
                         (tile.rows * a_requests_ + tile.cols * b_requests_ + 4.6 * empty_lines);
  return slowest(arithmetic(tile) * (tile.blocks > rounds ? engine_.alone : 1), cache, landing,
                 engine_.least_step_us / std::min<double>(tile.blocks, rounds));
}

double CostModel::epilogue(const TileChoice& tile) const {
  const double bytes = tile.splits > 1 ? sum_bytes_ : output_bytes_;
  double each = bytes * engine_.stored_byte_us;
  if (tile.splits == 1) each += 5.4e-5 * static_cast<double>(epilogue_);
  if (tile.flipped != 0) each += 5.1e-5;
  // A narrow last piece leaves without TMA. A deep product's other team hides that.
  const bool is_hidden = tile.teams > 1 && k_ >= 4096 && tile.cols <= 192;
  if (by_wgmma_ && !is_hidden && tile.cols * static_cast<int>(bytes) % line_bytes != 0) each += 1.9e-5;
  return engine_.tile_us + each * tile.rows * tile.cols;
}

double CostModel::memory() const { return item_bytes() * batch_ / memory_bytes_per_us; }

bool CostModel::is_bound_by_memory(const TileChoice& tile) const {
  const double steps = std::ceil(k_ * input_bytes_ / line_bytes);
  return arithmetic(tile) * steps * tiles(tile) / multiprocessors_ < 0.7 * memory();
}

double CostModel::microseconds(const TileChoice& tile) const {
  const double rounds = std::ceil(tiles(tile) / multiprocessors_);
  const double loop = std::ceil(std::ceil(k_ * input_bytes_ / line_bytes) / tile.splits) * step(tile, rounds);
  const double end = epilogue(tile);
  const bool overlaps = tile.teams > 1 || tile.blocks > 1;
  const double each = overlaps ? slowest(loop, (loop + end) / 2) + 0.564 * end : loop + end;
  const double adding = second_launch_us + tile.splits * part_bytes() / part_bytes_per_us;
  return launch_us + (tile.cluster > 1 ? cluster_launch_us : 0) + slowest(rounds * each, memory()) +
         (tile.splits > 1 ? adding : 0);
}

}  // namespace inlay::detail
