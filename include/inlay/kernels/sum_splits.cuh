// Adds the partial products of a split K in a fixed order, and finishes them.
#pragma once

#include "../core/scope.cuh"
#include "../ptx/griddepcontrol.cuh"
#include "../tile/access.cuh"
#include "finish.cuh"

namespace inlay::detail {

/// The parts are row-major, with lines padded to 16 bytes. `Sharers` threads take each run of 16 bytes: they
/// sum every so-manyth part, and the first adds up what they found.
template <class Sum, class C, class Finisher, int Threads, int Sharers>
__global__ void __launch_bounds__(Threads)
    sum_splits_kernel(const PassArguments arguments, const FinishArguments finishing) {
  constexpr int width = widest_access / sizeof(Sum);
  constexpr int runs_in_block = Threads / Sharers;
  using Sums = Run<Sum, width>;
  const auto add = [](Sums& total, const Sums& more) {
    INLAY_UNROLL
    for (int e = 0; e < width; ++e) total.at[e] = multiply_add(RealOf<Sum>{1}, more.at[e], total.at[e]);
  };
  const KernelOperand& parts = arguments.from;
  const auto runs = static_cast<u32>(parts.row_stride / width);
  const u32 index = blockIdx.x * runs_in_block + threadIdx.x % runs_in_block;
  const auto sharer = static_cast<int>(threadIdx.x / runs_in_block);
  const u32 col = index % runs * width;
  const u32 row = index / runs % static_cast<u32>(arguments.rows);
  const u32 item = index / runs / static_cast<u32>(arguments.rows);

  ptx::wait_for_earlier_kernels();
  Sums total{};
  if (item < arguments.batch) {
    const Sum* first = static_cast<const Sum*>(parts.data) + item * parts.batch_stride * arguments.splits +
                       row * parts.row_stride + col;
    INLAY_UNROLL_BY(8)
    for (int split = sharer; split < arguments.splits; split += Sharers) {
      add(total, load_run<width>(first + split * parts.batch_stride));
    }
  }
  if constexpr (Sharers > 1) {
    alignas(16) __shared__ Sum found[Threads * width];
    store_run(total, found + threadIdx.x * width);
    __syncthreads();
    if (sharer > 0) return;
    INLAY_UNROLL
    for (int i = 1; i < Sharers; ++i)
      add(total, load_run<width>(found + (threadIdx.x + i * runs_in_block) * width));
  }
  if (item >= arguments.batch) return;

  const auto whole = C::item(arguments.to, item, arguments.rows, arguments.cols);
  const auto c = C::values(tile<1, width>(whole, row, col / width));
  INLAY_UNROLL
  for (int e = 0; e < width; ++e) {
    if (e >= c.cols()) break;
    const auto result = Finisher{finishing}(total.at[e], c, 0, e, row, col);
    *c.address(0, e) = convert<typename C::Element>(c.map().write(result, 0, e));
  }
}

}  // namespace inlay::detail
