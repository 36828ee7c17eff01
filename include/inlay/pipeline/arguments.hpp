// A pipeline's run-time part, which a host fills without knowing its template arguments.
#pragma once

#include "../core/tensor_map.hpp"

namespace inlay::detail {

/// Which index of a matrix has a stride of 1.
enum class Order { col_major, row_major, neither };

INLAY_FN constexpr Order transposed(Order order) {
  return order == Order::neither ? order : order == Order::row_major ? Order::col_major : Order::row_major;
}

/// Where the items of a batch lie.
enum class Items {
  packed,    ///< Dense, and one after the other.
  padded,    ///< One after the other, with the same gap after every column (or row).
  repeated,  ///< One matrix serves them all.
  strided,
  pointers,
};

struct KernelOperand {
  void* data;
  i64 row_stride;
  i64 col_stride;
  i64 batch_stride;  ///< In pointers, if `data` is an array of them.
};

/// The order in which blocks take tiles. A cluster's tiles count as one.
struct Schedule {
  u32 down;
  u32 across;
  u32 band;  ///< Tiles are taken column by column within bands of this many rows, so that L2 serves most
             ///< loads.
  u32 splits;
  u32 steps;     ///< Along K, in each block's part of a split.
  u32 count;     ///< Of tiles, in all splits and items.
  bool streams;  ///< Whether the output is so large that it would only push the inputs out of the cache.
};

struct PipelineArguments {
  TensorMap a_map;
  TensorMap b_map;
  TensorMap c_map;
  KernelOperand a;
  KernelOperand b;
  KernelOperand c;
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
  Schedule schedule;
  bool has_c_map;
  bool built_on_device;
};

}  // namespace inlay::detail
