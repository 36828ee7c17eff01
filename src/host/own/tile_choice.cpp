#include "host/own/tile_choice.hpp"

namespace inlay::detail {

PipelineRequest with_tile(PipelineRequest request, const TileChoice& tile) {
  request.rows = tile.rows;
  request.cols = tile.cols;
  request.step = tile.step;
  request.depth = tile.depth;
  request.threads = tile.threads;
  request.cluster = tile.cluster;
  request.blocks = tile.blocks;
  return request;
}

TileChoice choose_tile(const PipelineRequest&, const Extents&, i64, const cuda::DeviceFacts&) {
  return {128, 128};
}

}  // namespace inlay::detail
