// How a product with operands in host memory is cut to fit a workspace on the GPU.
#pragma once

#include <cstddef>
#include <functional>

#include "host/placement.hpp"

namespace inlay::detail {

/// The largest part of the product that is on the GPU at once: whole items, or panels of one item.
struct Tile {
  i64 items = 1;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
};

/// The tile that starts at this item, row and column of c. No operand is an array of pointers.
GemmProblem part_of(GemmProblem problem, i64 item, i64 row, i64 col, const Tile& tile);

/// About half, and a multiple of 16 where it can be, so that panels stay aligned for tensor cores.
inline i64 halved(i64 size) {
  return size > 16 ? round_up<i64>(ceil_div<i64>(size, 2), 16) : ceil_div<i64>(size, 2);
}

/// The workspace that a block of an operand takes, which keeps the next part aligned.
i64 part_bytes(const Operand& x, Place place, i64 items, i64 rows, i64 cols);

/// The size of the fewest pieces that fit, and at least 1. They are equal, so that the last is not a stray
/// item or two.
i64 items_per_piece(i64 batch, const std::function<bool(i64)>& fits);

[[noreturn]] void refuse_workspace(std::size_t limit, std::size_t needed);

struct StagingPlan {
  Tile tile;
  // Offsets in the workspace, which a's part begins. If K is cut, there are unrounded sums and one element
  // more, and only a layer's c has a part.
  std::size_t b_offset = 0;
  std::size_t bias_offset = 0;
  std::size_t c_offset = 0;
  std::size_t sums_offset = 0;
  std::size_t one_offset = 0;
  std::size_t bytes = 0;
};

struct Allowance {
  std::size_t limit;
  std::size_t reserved = 0;  ///< The part of the limit that is left to the backend.
  /// The least that a panel must move for transfers to overlap the product: far more time than a wait costs.
  std::size_t least_panel_bytes = std::size_t{8} << 20;
};

/// The unrounded sums of a block of c, whose K is cut.
Operand sums_of(const GemmProblem& problem, const Operand& block, void* data);

/// Throws if not even one element of each operand fits.
StagingPlan plan_staging(const GemmProblem& problem, const Placement& placement, Allowance allowance);

}  // namespace inlay::detail
