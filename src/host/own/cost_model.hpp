// How long a pipelined kernel takes, for the choice of its tile and of the backend.
#pragma once

#include <cmath>

#include "inlay/pipeline/plan.hpp"

namespace inlay::detail {

/// A shape, and how its kernel is launched.
struct TileChoice : TileShape {
  int splits = 1;
  int flipped = 0;     ///< Whether the tile is one of the transposed product.
  int tiles_each = 0;  ///< The tiles that one block takes. With 0, all blocks are resident.
};

/// What is done with the sums, by the registers and the time that it takes.
enum class Epilogue : i64 {
  plain,
  light,  ///< A bias or ReLU.
  heavy,  ///< beta, or another activation.
};

struct Workload {
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
  i64 a_alignment = line_bytes;  ///< Of its lines, in bytes.
  i64 b_alignment = line_bytes;
  i64 c_alignment = line_bytes;
  Epilogue epilogue = Epilogue::plain;
};

/// `request` has its operands and its target.
PipelineRequest with_tile(PipelineRequest request, const TileShape& tile);

inline bool runs_on_wgmma(const PipelineRequest& request) {
  return can_use_wgmma(with_tile(request, {wgmma_rows, wgmma_rows}));
}
inline bool runs_on_mma(const PipelineRequest& request) {
  return choose_mma(request.a.value, request.b.value, request.sum(), request.sm).exists;
}

/// Close to the largest, and longer where several limits meet.
template <class... Times>
double slowest(Times... times) {
  return std::sqrt(std::sqrt(((times * times * times * times) + ...)));
}

/// Times are in microseconds on an H100. On other GPUs only their ratios are used.
class CostModel {
 public:
  CostModel(const PipelineRequest& request, const Workload& work, int multiprocessors);

  /// Counting each part of K, and the tiles by which clusters overhang.
  double tiles(const TileChoice& tile) const;
  /// Of one partial sum of the whole output.
  double part_bytes() const { return m_ * (n_ + 4) * batch_ * sum_bytes_; }
  double item_bytes() const { return (m_ + n_) * k_ * input_bytes_ + m_ * n_ * output_bytes_; }
  /// The time to read the inputs and write the output, once.
  double memory() const;
  /// Whether memory would hold this tile back, and its arithmetic not.
  bool is_bound_by_memory(const TileChoice& tile) const;
  /// It ignores `tile.flipped`: the request and the workload are already the tile's own.
  double microseconds(const TileChoice& tile) const;

 private:
  struct Engine;
  static const Engine& engine_of(const PipelineRequest& request);

  double arithmetic(const TileChoice& tile) const;
  double cache(const TileChoice& tile) const;
  double step(const TileChoice& tile, double rounds, double busy) const;
  double epilogue(const TileChoice& tile, double rounds) const;
  double gathering(const TileChoice& tile) const;

  const Engine& engine_;
  double m_;
  double n_;
  double k_;
  double batch_;
  int multiprocessors_;
  double input_bytes_;
  double output_bytes_;
  double sum_bytes_;
  double a_requests_;  // for each line
  double b_requests_;
  double c_requests_;
  double least_step_us_;
  double products_ = 1;  // in a step, against the engine's own type
  bool by_wgmma_;
  bool promotes_;
  bool a_along_k_;
  bool b_along_k_;
  bool c_runs_down_;
  Epilogue epilogue_;
};

}  // namespace inlay::detail
