// What TMA is told of a tensor in global memory.
#pragma once

#include "traits.hpp"

namespace inlay::detail {

/// A batch of matrices, each of `lines` lines of `length` adjacent elements. TMA moves it in boxes.
/// `data`, both strides and a box's length are multiples of 16 bytes, and no extent is 0.
struct TensorShape {
  const void* data;
  u32 length;
  u32 lines;
  u32 items;
  u64 line_bytes;
  u64 item_bytes;
  u32 element_bytes;  ///< 1, 2, 4 or 8.
  u32 box_length;     ///< At most 256, like `box_lines`.
  u32 box_lines;
  bool swizzles;           ///< In the 128-byte pattern, which needs a box of that length.
  bool rounds_to_tf32;     ///< Whether loads round floats, to nearest.
  bool is_reused = false;  ///< So often that L2 should fetch only what a load asks for.
};

/// The hardware's encoding of a TensorShape, the same as CUtensorMap. In the simulator, the shape itself.
struct alignas(128) TensorMap {
  u64 words[16];
};

}  // namespace inlay::detail
