// Chooses a pipeline's tile and the splitting of K: the cheapest under the cost model.
#pragma once

#include <vector>

#include "cuda/device.hpp"
#include "host/own/cost_model.hpp"

namespace inlay::detail {

struct PricedTile {
  TileChoice tile;
  double microseconds = 0;
};

/// The tiles that choose_tile() weighs, before it clusters, splits or flips them.
std::vector<TileChoice> tiles_for(const PipelineRequest& request, Epilogue epilogue);

/// The clusters that it weighs for the tile of `request`. The first is a single block.
std::vector<Cluster> clusters_for(const PipelineRequest& request);

/// The partial sums of a split K take at most `spare_bytes`. A thread remembers its latest answers.
PricedTile choose_tile(const PipelineRequest& request, const Workload& work, i64 spare_bytes,
                       const cuda::DeviceFacts& facts);

}  // namespace inlay::detail
