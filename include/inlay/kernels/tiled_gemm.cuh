// Products of any run-time shape: a block takes one tile of one output at a time, and walks along K with two
// stages of shared memory.
#pragma once

#include "../core/batch.hpp"
#include "../core/shared_layout.hpp"
#include "../ptx/shared.cuh"
#include "../tile/accumulator.cuh"
#include "../tile/copy.cuh"
#include "operand.cuh"

namespace inlay::detail {

/// Two stages for tiles of an operand, in its own order so that they fill with wide copies.
template <class Form, int Rows, int Cols>
INLAY_DEVICE auto tile_stages(unsigned char* memory) {
  using T = typename Form::Element;
  T* data = reinterpret_cast<T*>(memory);
  if constexpr (Form::order == Order::row_major) {
    return batched(aligned<16>(in_shared(matrix(data, padded_row_major<T, Rows, Cols>()))), 2);
  } else {
    return batched(aligned<16>(in_shared(matrix(data, padded_col_major<T, Rows, Cols>()))), 2);
  }
}

template <class A, class B, class C, int TileM, int TileN, int TileK, int Threads>
__global__ void __launch_bounds__(Threads) tiled_gemm_kernel(const GemmArguments arguments) {
  const auto block = this_block<Threads>();
  const auto a_stages = tile_stages<A, TileM, TileK>(dynamic_shared());
  const auto b_stages =
      tile_stages<B, TileK, TileN>(dynamic_shared() + 2 * a_stages.stride * sizeof(typename A::Element));
  const i64 down = ceil_div<i64>(arguments.m, TileM);
  const i64 across = ceil_div<i64>(arguments.n, TileN);
  const i64 steps = ceil_div<i64>(arguments.k, TileK);

  for (i64 work = blockIdx.x; work < down * across * arguments.batch; work += gridDim.x) {
    const i64 i = work % down;
    const i64 j = work / down % across;
    const i64 item = work / down / across;
    const auto c = tile<TileM, TileN>(C::item(arguments.c, item, arguments.m, arguments.n), i, j);
    const auto fetch = [&](i64 step) {
      const auto a = A::item(arguments.a, item, arguments.m, arguments.k);
      const auto b = B::item(arguments.b, item, arguments.k, arguments.n);
      copy_async(block, tile<TileM, TileK>(a, i, step), a_stages[step % 2]);
      copy_async(block, tile<TileK, TileN>(b, step, j), b_stages[step % 2]);
    };
    // Ragged tiles arrive padded with zeros, so only the output needs its true shape.
    const auto a_tile = [&](i64 step) { return A::values(a_stages[step % 2]); };
    const auto b_tile = [&](i64 step) { return B::values(b_stages[step % 2]); };

    auto sums = accumulator<typename C::Element>(block, a_tile(0), b_tile(0));
    if (steps > 0) fetch(0);
    for (i64 step = 0; step < steps; ++step) {
      copy_wait(block);
      if (step + 1 < steps) fetch(step + 1);
      accumulate(sums, a_tile(step), b_tile(step));
    }
    store(scalar_as<KernelScale<A, B, C>>(arguments.alpha), sums,
          scalar_as<KernelScale<A, B, C>>(arguments.beta), C::values(c));
    block.sync();
  }
}

}  // namespace inlay::detail
