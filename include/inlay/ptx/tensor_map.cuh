// tensormap: a kernel encodes a tensor for TMA, and readies an encoding for use.
#pragma once

#include "../core/tensor_map.hpp"

namespace inlay::detail::ptx {

/// Fills a map in global memory. A thread that uses it calls tensor_map_acquire() first.
INLAY_DEVICE void tensor_map_build(TensorMap* map, const TensorShape& shape) {
  *map = {};
#if defined(INLAY_SIMULATED)
  __builtin_memcpy(map, &shape, sizeof shape);
#elif INLAY_HAS_SM90A
  const u64 at = __cvta_generic_to_global(map);
#define INLAY_REPLACE(field, bits, operands, value)                                                          \
  asm volatile("tensormap.replace.tile." field ".global.b1024." bits " [%0], " operands ";" ::"l"(at), value \
               : "memory")
  INLAY_REPLACE("global_address", "b64", "%1", "l"(shape.data));
  INLAY_REPLACE("rank", "b32", "%1", "n"(2));  // counted from 0
  INLAY_REPLACE("global_dim", "b32", "0, %1", "r"(shape.length));
  INLAY_REPLACE("global_dim", "b32", "1, %1", "r"(shape.lines));
  INLAY_REPLACE("global_dim", "b32", "2, %1", "r"(shape.items));
  INLAY_REPLACE("global_stride", "b64", "0, %1", "l"(shape.line_bytes));
  INLAY_REPLACE("global_stride", "b64", "1, %1", "l"(shape.item_bytes));
  INLAY_REPLACE("box_dim", "b32", "0, %1", "r"(shape.box_length));
  INLAY_REPLACE("box_dim", "b32", "1, %1", "r"(shape.box_lines));
  INLAY_REPLACE("box_dim", "b32", "2, %1", "r"(1));
  INLAY_REPLACE("element_stride", "b32", "0, %1", "r"(1));
  INLAY_REPLACE("element_stride", "b32", "1, %1", "r"(1));
  INLAY_REPLACE("element_stride", "b32", "2, %1", "r"(1));
  if (shape.element_bytes == 2) INLAY_REPLACE("elemtype", "b32", "%1", "n"(1));
  if (shape.element_bytes == 4) INLAY_REPLACE("elemtype", "b32", "%1", "n"(2));
  if (shape.element_bytes == 8) INLAY_REPLACE("elemtype", "b32", "%1", "n"(4));
  if (shape.rounds_to_tf32) INLAY_REPLACE("elemtype", "b32", "%1", "n"(11));
  if (shape.swizzles) INLAY_REPLACE("swizzle_mode", "b32", "%1", "n"(3));
#undef INLAY_REPLACE
  asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
#else
  static_cast<void>(shape);
  __trap();
#endif
}

INLAY_DEVICE void tensor_map_acquire([[maybe_unused]] const TensorMap* map) {
#if !defined(INLAY_SIMULATED)
  asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
#endif
}

/// A hint, which spares the first load its wait for the map.
INLAY_DEVICE void tensor_map_prefetch([[maybe_unused]] const TensorMap* map) {
#if !defined(INLAY_SIMULATED)
  asm volatile("prefetch.tensormap [%0];" ::"l"(map));
#endif
}

}  // namespace inlay::detail::ptx
