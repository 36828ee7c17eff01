// Copies an input into the type, order and alignment that a pipeline is fastest on.
#pragma once

#include "../core/shared_layout.hpp"
#include "../pipeline/operand.cuh"
#include "../ptx/griddepcontrol.cuh"
#include "../tile/copy.cuh"
#include "arguments.hpp"

namespace inlay::detail {

/// A block takes a tile through shared memory, so that both sides of the copy are coalesced.
template <class From, class To, int Tile, int Threads>
__global__ void __launch_bounds__(Threads) repack_kernel(const PassArguments arguments) {
  using T = typename To::Element;
  constexpr auto layout = [] {
    if constexpr (To::order == Order::row_major) {
      return padded_row_major<T, Tile, Tile>();
    } else {
      return padded_col_major<T, Tile, Tile>();
    }
  }();
  const auto block = this_block<Threads>();
  const auto staged = aligned<16>(in_shared(matrix(dynamic_shared<T>(), layout)));
  const auto down = static_cast<u32>(ceil_div<i64>(arguments.rows, Tile));
  const auto across = static_cast<u32>(ceil_div<i64>(arguments.cols, Tile));
  const u32 item = blockIdx.x / (down * across);
  const u32 index = blockIdx.x % (down * across);
  // Neighbouring blocks share the sectors in which a misaligned source's tiles meet.
  const u32 i = From::order == Order::row_major ? index / across : index % down;
  const u32 j = From::order == Order::row_major ? index % across : index / down;
  ptx::wait_for_earlier_kernels();  // an array of pointers may be their output too
  const auto from = From::item(arguments.from, item, arguments.rows, arguments.cols);
  copy(block, From::values(tile<Tile, Tile>(from, i, j)), staged);
  copy(unsynced(block), staged,
       tile<Tile, Tile>(To::item(arguments.to, item, arguments.rows, arguments.cols), i, j));
}

}  // namespace inlay::detail
