// Chooses a pipeline's tile and the splitting of K, from a model of their cost.
#pragma once

#include <span>

#include "cuda/device.hpp"
#include "inlay/pipeline/plan.hpp"

namespace inlay::detail {

/// The members of a PipelineShape.
struct TileChoice {
  int rows = 0;
  int cols = 0;
  int step = 0;
  int depth = 0;
  int threads = 0;
  int cluster = 1;
  int blocks = 1;
  int splits = 1;
  int teams = 1;
  int flipped = 0;  ///< Whether the tile is one of the transposed product.
  int waves = 1;    ///< The grid has at most this many times the blocks that run at once.
};

struct Extents {
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
};

/// `request` has its operands and its target.
PipelineRequest with_tile(PipelineRequest request, const TileChoice& tile);

/// The tiles that choose_tile() considers.
std::span<const TileChoice> tiles_for(const PipelineRequest& request);

/// The partial sums of a split K take at most `spare_bytes`.
TileChoice choose_tile(const PipelineRequest& request, const Extents& extents, i64 spare_bytes,
                       const cuda::DeviceFacts& facts);

}  // namespace inlay::detail
