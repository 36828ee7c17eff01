// How a product with operands in host memory is cut to fit a workspace on the GPU.
#pragma once

#include <cstddef>

#include "host/placement.hpp"

namespace inlay::detail {

/// The largest part of the product that is on the GPU at once: whole items, or panels of one item.
struct Tile {
  i64 items = 1;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
};

struct StagingPlan {
  Tile tile;
  // Offsets in the workspace, which a's part begins. If K is cut, c's part holds unrounded sums instead, and
  // is followed by one element.
  std::size_t b_offset = 0;
  std::size_t c_offset = 0;
  std::size_t one_offset = 0;
  std::size_t bytes = 0;
};

/// Throws if not even one element of each operand fits in `limit` bytes.
StagingPlan plan_staging(const GemmProblem& problem, const Placement& placement, std::size_t limit);

}  // namespace inlay::detail
