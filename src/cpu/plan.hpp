// Decides how one item of a product is computed: which kernels, what is packed, and in what blocks.
//
// What decides the order of a sum (the kernels, `block_depth`, `dot_rows`) depends only on the item's types,
// shape and strides and on the instruction set.
#pragma once

#include <inlay/host/operand.hpp>

#include "cpu/kernels.hpp"
#include "cpu/pack.hpp"
#include "cpu/store.hpp"

namespace inlay::detail::cpu {

/// The same product in the form that the kernels suit best, which may be its transpose. If only one input is
/// complex, it is A.
GemmProblem arranged(const GemmProblem& problem);

/// Whether the sums count for nothing: there are no terms, or alpha is 0 in the type that it is applied in.
bool only_scales(const GemmProblem& problem, Type sum);

/// Where the kernels find a block of A or B, in words.
struct Input {
  Source source;
  i64 element_bytes;
  Packer packer;  ///< Null if the kernels read the operand in place.
  i64 width;      ///< Of a packed panel.
  i64 lane_stride;
  i64 depth_stride;
  i64 tile_step;  ///< The tile that starts at lane l starts at word l · tile_step.
};

/// Sizes count words, so a complex product has twice its rows, and twice its depth if B is complex too.
struct Plan {
  i64 rows;
  i64 cols;
  i64 depth;
  i64 word_bytes;
  bool dot_products;
  Geometry tile;
  i64 block_depth;
  i64 block_rows;  ///< Of A, packed at a time. A multiple of the tile's.
  i64 pitch = 0;   ///< Of packed panels.
  Input a;
  Input b;
  Store store;  ///< Null if the kernels write C in place.

  /// Whether Strips does it all: nothing is packed, and there is one block of depth. The rest is for Strips.
  bool in_place = false;
  i64 dot_rows = 0;  ///< Rows at the bottom that would leave a vector nearly empty, done as dot products.
  bool has_runs = false;  ///< Whether a kernel can step from one item to the next.
  i64 items_at_once = 1;
  i64 items_ahead = 0;  ///< See Items. It applies if the schedule `prefetches`.
  bool is_far = false;  ///< Whether the batch exceeds the threads' second-level caches.
  /// Whether runs of items are made in the workspace and copied out past the cache, which spares reading C.
  bool bypasses_cache = false;
};

/// The most depth at which there are `dot_rows`.
inline constexpr i64 deepest_dot_row = 512;

/// For an arranged problem that has something to sum. The plan holds wherever its operands lie.
Plan make_plan(const GemmProblem& problem, Precision precision, Type sum, const Geometry& outer_products,
               const Geometry& dot_products, int threads);

}  // namespace inlay::detail::cpu
