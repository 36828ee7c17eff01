// Batches of two operations in one kernel, whose intermediate result never leaves shared memory. Operands are
// tight, column-major and aligned to 16 bytes. A block takes several items, so that its copies are wide and
// long.
#pragma once

#include "../fft/fft.cuh"
#include "../ptx/shared.cuh"
#include "../tile/accumulator.cuh"
#include "../tile/copy.cuh"
#include "fused_plan.hpp"

namespace inlay::detail {

/// A block's `Items` matrices, side by side in shared memory.
template <class T, int Rows, int Cols, int Items, int Leading>
struct Shelf {
  T* data;

  INLAY_DEVICE T* end() const { return data + Leading * Cols * Items; }

  INLAY_DEVICE auto all() const {
    if constexpr (sizeof(T) == 2 && Rows >= 16) {
      return aligned<16>(in_shared(matrix(data, swizzled_col_major<T, Rows, Cols * Items>())));
    } else {
      return aligned<16>(in_shared(matrix(data, col_major<Rows, Cols * Items, Leading>())));
    }
  }
  INLAY_DEVICE auto operator[](int item) const { return tile<Rows, Cols>(all(), Int<0>{}, item); }

  /// The same matrices in a batch. The last block may have fewer.
  template <class U>
  INLAY_DEVICE static auto share_of(U* batch, int count) {
    const auto whole = aligned<16>(in_global(matrix(batch, Int<Rows>{}, count * Cols)));
    return tile<Rows, Cols * Items>(whole, Int<0>{}, blockIdx.x);
  }
};

/// Y = A·(B·X), all N × N. B·X is rounded to T.
template <class T, int N, int Threads = plan_gemm_gemm(type_of<T>(), N).threads()>
__global__ void __launch_bounds__(Threads)
    gemm_gemm_kernel(const T* all_a, const T* all_b, const T* all_x, T* all_y, int count) {
  constexpr FusedPlan plan = plan_gemm_gemm(type_of<T>(), N);
  const auto block = this_block<Threads>();
  const auto team = this_team<plan.team>();
  const int item = block.rank() / plan.team;
  const Shelf<T, N, N, plan.items, plan.left_leading> a{dynamic_shared<T>()};
  const Shelf<T, N, N, plan.items, plan.left_leading> b{a.end()};
  const Shelf<T, N, N, plan.items, plan.right_leading> x{b.end()};

  copy_async(block, b.share_of(all_b, count), b.all());
  copy_async(block, x.share_of(all_x, count), x.all());
  copy_async(block, a.share_of(all_a, count), a.all());

  // The products are transposed, because a thread's sums from tensor cores are neighbours along a row.
  copy_wait<1>(block);
  const auto inner = product(team, transposed(x[item]), transposed(b[item]));
  block.sync();
  store(inner, transposed(x[item]));

  copy_wait(block);
  store(product(team, transposed(x[item]), transposed(a[item])), transposed(b[item]));
  block.sync();
  copy(unsynced(block), b.all(), b.share_of(all_y, count));
}

/// The columns of Y are the Fourier transforms of those of A·B, which is M × N.
template <class T, int M, int N, int K, int Threads = plan_gemm_fft(type_of<T>(), M, N, K).threads()>
__global__ void __launch_bounds__(Threads)
    gemm_fft_kernel(const T* all_a, const T* all_b, T* all_y, int count) {
  constexpr FusedPlan plan = plan_gemm_fft(type_of<T>(), M, N, K);
  const auto block = this_block<Threads>();
  const int item = block.rank() / plan.team;
  const Shelf<T, M, K, plan.items, plan.left_leading> a{dynamic_shared<T>()};
  const Shelf<T, K, N, plan.items, plan.right_leading> b{a.end()};
  const Shelf<T, M, N, plan.items, plan.left_leading> y{a.data};

  copy_async(block, a.share_of(all_a, count), a.all());
  copy_async(block, b.share_of(all_b, count), b.all());
  copy_wait(block);
  const auto sums = product(this_team<plan.team>(), a[item], b[item]);

  block.sync();
  store(sums, y[item]);
  block.sync();
  fft(block, y.all());
  copy(unsynced(block), y.all(), y.share_of(all_y, count));
}

}  // namespace inlay::detail
