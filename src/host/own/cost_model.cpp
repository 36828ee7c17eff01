// The constants are a fit to timings of the likely tiles on several thousand random shapes. A step is 128
// bytes of K, and a line is one row's or column's share of it.
#include "host/own/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "inlay/pipeline/schedule.hpp"

namespace inlay::detail {
namespace {

constexpr double second_launch_us = 0.893;
constexpr double memory_bytes_per_us = 3.04e6;
constexpr double least_async_step_us = 0.85;  ///< Its few stages leave memory's latency in sight.
constexpr double cached_line_us = 2.49e-3;    ///< While every multiprocessor asks L2 for lines.

// Where sums are promoted, a step waits for its products, and nothing hides the signals to another block.
constexpr double promoted_step_us = 0.15;
constexpr double promoted_cluster_us = 1.5;
constexpr double promoted_down_factor = 1.01;

/// A line that straddles two of the cache's takes more than one request.
double requests_for(i64 alignment) {
  return 1 + (alignment >= line_bytes ? 0 : alignment == 64 ? 0.161 : alignment == 32 ? 0.237 : 0.607);
}

/// How much of the last tile along a side is empty. Its block runs ahead of those that load the same lines,
/// so that L2 cannot serve them together.
double unevenness(double extent, int size) {
  const double count = std::ceil(extent / size);
  return count > 1 ? (count - extent / size) / std::sqrt(count) : 0;
}

}  // namespace

struct CostModel::Engine {
  double launch_us;
  double crowd_us;       ///< More, if the launch fills the GPU.
  double result_us;      ///< For one step.
  double along_k;        ///< What that grows by if K is contiguous in A.
  double read_us;        ///< For each line that goes to registers...
  double read_along_us;  ///< ...and for one along K.
  double paired_reads;   ///< Their factor where two blocks share a multiprocessor.
  double odd_round;      ///< The part of a round that they lose if the GPU cannot pair them all.
  double landing_us;
  double least_step_us;
  double tile_us;
  double stored_byte_us;
  double cut_us;        ///< For a store that an edge slows: for each row on wgmma, and otherwise each result.
  double shown;         ///< The part of an epilogue that another team or block does not hide.
  double part_byte_us;  ///< For the sums of a split K, written and read again.
};

const CostModel::Engine& CostModel::engine_of(const PipelineRequest& request) {
  static constexpr Engine wgmma{2.46,    0.401, 1.64e-5, 0,       3.73e-4, 0,    0,      0.2,
                                6.47e-4, 0.131, 0.317,   2.75e-5, 2.81e-3, 0.51, 1.19e-6};
  static constexpr Engine mma{1.48,    1.08,  9.44e-6, 0.0981,  1.72e-3, 3.50e-3, 1,      0.18,
                              1.74e-4, 0.171, 0.383,   3.60e-5, 8.25e-6, 0.65,    2.03e-6};
  static constexpr Engine wide_mma{1.56,    1.17,  4.90e-5, 2.78e-4, 8.65e-4, 1.25e-3, 1.63,   0.0263,
                                   1.76e-3, 0.147, 0.205,   2.69e-5, 1.38e-4, 0.406,   9.93e-7};
  static constexpr Engine fma{1.85,    0.0857, 1.03e-4, 9.21e-3, 5.03e-3, 6.12e-3, 0.589,  0.285,
                              3.11e-4, 0.262,  0.518,   2.78e-5, 9.16e-5, 0.629,   2.27e-6};
  if (runs_on_wgmma(request)) return wgmma;
  return !runs_on_mma(request) ? fma : request.sum().real == Real::fp64 ? wide_mma : mma;
}

PipelineRequest with_tile(PipelineRequest request, const TileShape& tile) {
  static_cast<TileShape&>(request) = tile;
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
      c_requests_(requests_for(work.c_alignment)),
      least_step_us_(request.sm == 90 ? engine_.least_step_us : least_async_step_us),
      by_wgmma_(runs_on_wgmma(request)),
      promotes_(by_wgmma_ && promotes_sums(request)),
      a_along_k_(request.a.order == Order::row_major),
      b_along_k_(request.b.order == Order::col_major),
      c_runs_down_(request.c.order == Order::col_major),
      epilogue_(work.epilogue) {
  if (promotes_) products_ = 1.17;
  if (!runs_on_mma(request)) products_ = 4 / input_bytes_;
  if (request.sum().complex) products_ *= 2;
}

double CostModel::tiles(const TileChoice& tile) const {
  const Cluster& cluster = tile.cluster;
  return std::ceil(m_ / (tile.rows * cluster.down)) * std::ceil(n_ / (tile.cols * cluster.across)) * batch_ *
         tile.splits * cluster.size();
}

double CostModel::arithmetic(const TileChoice& tile) const {
  const double products = engine_.result_us * products_ * tile.rows * tile.cols;
  if (by_wgmma_) {
    // The widest tile of two teams has a shallow ring, and one warpgroup alone leaves gaps.
    const double factor = tile.teams == 1 ? 1.04 : tile.cols > 192 ? 1.0313 : 1;
    const double reads =
        engine_.read_us * tile.rows * (tile.teams > 1 ? std::max(tile.cols, 176) / 192.0 : 1);
    const double time = (products + reads) * factor * (tile.rows == wgmma_rows ? 1.06 : 1);
    return promotes_ ? (time + promoted_step_us) * (tile.cluster.down > 1 ? promoted_down_factor : 1) : time;
  }
  const auto read_us = [&](bool along_k) { return along_k ? engine_.read_along_us : engine_.read_us; };
  const double reads = tile.rows * read_us(a_along_k_) + tile.cols * read_us(b_along_k_);
  return products * (a_along_k_ ? 1 + engine_.along_k : 1) +
         reads * (tile.blocks > 1 ? engine_.paired_reads : 1);
}

double CostModel::cache(const TileChoice& tile) const {
  const double down = std::ceil(m_ / tile.rows);
  const double across = std::ceil(n_ / tile.cols);
  // A cluster merges its requests, and the GPU merges some of those that several clusters make for a line.
  const auto merged = [](double tiles, int sharers, double power) {
    return std::pow(std::min(std::ceil(tiles / sharers), 16.0), -power);
  };
  const Cluster& cluster = tile.cluster;
  const double a_left = (cluster.across > 2    ? 0.0927
                         : cluster.across == 2 ? 0.463
                                               : 1.01) *
                        merged(across, cluster.across, 0.226);
  const double b_left = (cluster.down > 2    ? 0.0521
                         : cluster.down == 2 ? 0.651
                                             : 1.22) *
                        merged(down, cluster.down, 0.366);
  return cached_line_us * (m_ / down * a_requests_ * a_left * (1 + 1.95 * unevenness(m_, tile.rows)) +
                           n_ / across * b_requests_ * b_left * (1 + 1.95 * unevenness(n_, tile.cols)));
}

double CostModel::step(const TileChoice& tile, double rounds, double busy) const {
  const double landing = engine_.landing_us * (tile.rows * a_requests_ + tile.cols * b_requests_);
  const double time = slowest(arithmetic(tile), cache(tile) * busy, landing,
                              least_step_us_ / std::min<double>(tile.blocks, rounds));
  return time * (1 + 4.11e-3 * (tile.cluster.sharers() - 1));  // they wait for each other
}

double CostModel::epilogue(const TileChoice& tile, double rounds) const {
  const double bytes = tile.splits > 1 ? sum_bytes_ : output_bytes_;
  double each = bytes * engine_.stored_byte_us * (1 + 0.195 * (c_requests_ - 1));
  if (tile.splits == 1) each += 3.65e-5 * static_cast<double>(epilogue_);
  if (by_wgmma_ && c_runs_down_) each += 4.76e-5;
  const double time = engine_.tile_us + each * tile.rows * tile.cols;
  if (by_wgmma_) {
    // A narrow last piece leaves without TMA.
    const bool is_cut = n_ > tile.cols && tile.cols * static_cast<int>(bytes) % line_bytes != 0;
    return is_cut ? time + engine_.cut_us * tile.rows : time;
  }
  const double down = m_ / tile.rows;
  const double across = n_ / tile.cols;
  const double cut = 1 - std::floor(down) * std::floor(across) / (std::ceil(down) * std::ceil(across));
  return cut > 0 ? time + engine_.cut_us * tile.rows * tile.cols * std::max(cut, 1 / rounds) : time;
}

double CostModel::gathering(const TileChoice& tile) const {
  const int deep = tile.cluster.deep;
  if (deep == 1) return 0;
  const int warps = tile.blocks > 1 || (by_wgmma_ && tile.rows == wgmma_rows) ? 4 : 8;
  const double received = (deep - 1.0) / std::min(deep, warps);
  return 0.307 + tile.rows * tile.cols * sum_bytes_ * (4.79e-6 + 5.10e-5 * received);
}

double CostModel::memory() const {
  // The cache delays some writes past the kernel's end, but those to parts of lines cost more.
  const double written = m_ * n_ * output_bytes_ * 0.823 * (1 + 1.21 * (c_requests_ - 1));
  return ((m_ + n_) * k_ * input_bytes_ + written) * batch_ / memory_bytes_per_us;
}

bool CostModel::is_bound_by_memory(const TileChoice& tile) const {
  const double steps = std::ceil(k_ * input_bytes_ / line_bytes);
  return arithmetic(tile) * steps * tiles(tile) / multiprocessors_ < 0.85 * memory();
}

double CostModel::microseconds(const TileChoice& tile) const {
  const int size = tile.cluster.size();
  const double rounds = std::ceil(tiles(tile) / size / resident_clusters(multiprocessors_, size));
  const double steps =
      std::ceil(std::ceil(k_ * input_bytes_ / line_bytes) / (tile.splits * tile.cluster.deep));
  const double busy = tiles(tile) / rounds / multiprocessors_;
  const double loop = steps * step(tile, rounds, busy);
  const double end = epilogue(tile, rounds);
  const bool overlaps = tile.teams > 1 || tile.blocks > 1;
  const double shown = engine_.shown / (tile.teams > 1 ? 1 + steps / 60.4 : 1);
  const double each = overlaps ? slowest(loop, (loop + end) / 2) + shown * end : loop + end;
  const double unpaired = tile.blocks > 1 ? engine_.odd_round * std::fmod(rounds, 2) * busy * busy : 0;
  const double start = engine_.launch_us + engine_.crowd_us * std::min(1.0, tiles(tile) / multiprocessors_) +
                       (promotes_ && size > 1 ? promoted_cluster_us : 0);
  const double adding = second_launch_us + tile.splits * part_bytes() * engine_.part_byte_us;
  return start + slowest((rounds + unpaired) * (each + gathering(tile)), memory()) +
         (tile.splits > 1 ? adding : 0);
}

}  // namespace inlay::detail
