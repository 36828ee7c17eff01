// Has the driver encode a tensor for TMA.
#pragma once

#include <string>

#include "../core/tensor_map.hpp"
#include "options.hpp"

namespace inlay::detail {

/// cuTensorMapEncodeTiled, with its enumerations as integers so that no CUDA header is needed.
using TensorMapEncoder = int (*)(TensorMap* map, int type, u32 rank, const void* data, const u64* extents,
                                 const u64* strides, const u32* box, const u32* element_strides,
                                 int interleave, int swizzle, int l2_promotion, int fill);

inline void encode_tensor_map(TensorMapEncoder encode, TensorMap& map, const TensorShape& shape) {
  constexpr int tf32 = 11;
  constexpr int uint64 = 4;
  constexpr int swizzle_128_bytes = 3;
  // How much L2 fetches for a request: 256 bytes, or 128 where lines are reused or straddle the cache's.
  const int promotion = shape.line_bytes % 128 == 0 && !shape.is_reused ? 3 : 2;
  const int unsigned_type = shape.element_bytes == 8 ? uint64 : static_cast<int>(shape.element_bytes / 2);
  const u64 extents[] = {shape.length, shape.lines, shape.items};
  const u64 strides[] = {shape.line_bytes, shape.item_bytes};
  const u32 box[] = {shape.box_length, shape.box_lines, 1};
  const u32 ones[] = {1, 1, 1};
  const int status = encode(&map, shape.rounds_to_tf32 ? tf32 : unsigned_type, 3, shape.data, extents,
                            strides, box, ones, 0, shape.swizzles ? swizzle_128_bytes : 0, promotion, 0);
  if (status == 0) return;
  throw Error("the driver refused a tensor map of " + std::to_string(shape.length) + " x " +
              std::to_string(shape.lines) + " x " + std::to_string(shape.items) + " with error " +
              std::to_string(status));
}

}  // namespace inlay::detail
