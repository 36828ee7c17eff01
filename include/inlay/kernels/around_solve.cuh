// The passes that make a solver's call leave its inputs alone, and mark the items that fail.
#pragma once

#include "../core/field.hpp"
#include "arguments.hpp"

namespace inlay::detail {

template <class T>
INLAY_FN T* element_of(const KernelOperand& x, i64 item, i64 row, i64 col) {
  return static_cast<T*>(x.data) + (item * x.batch_stride + row * x.row_stride + col * x.col_stride);
}

INLAY_FN constexpr bool is_needed(Needed part, i64 row, i64 col) {
  return part == Needed::all || (part == Needed::lower ? row >= col : row <= col);
}

/// Gives an item of `to`, an int, the 1-based place of the first zero on the diagonal of `from`, or 0.
template <class T>
INLAY_FN void find_zero_pivot(const ItemPassArguments& x, i64 item) {
  int info = 0;
  for (i64 i = x.rows; i-- > 0;) {
    if (magnitude(*element_of<T>(x.from, item, i, i)) == 0) info = static_cast<int>(i + 1);
  }
  *element_of<int>(x.to, item, 0, 0) = info;
}

/// Fills an item of `to` with NaN if that of `from`, an int, is not 0.
template <class T>
INLAY_FN void void_if_failed(const ItemPassArguments& x, i64 item) {
  if (*element_of<int>(x.from, item, 0, 0) == 0) return;
  if (x.flag != nullptr) *x.flag = 1;
  const RealOf<T> part = Limits<RealOf<T>>::nan();
  for (i64 row = 0; row < x.rows; ++row) {
    for (i64 col = 0; col < x.cols; ++col) {
      if constexpr (is_complex<T>) {
        *element_of<T>(x.to, item, row, col) = T{part, part};
      } else {
        *element_of<T>(x.to, item, row, col) = part;
      }
    }
  }
}

#if defined(__CUDACC__) || defined(INLAY_SIMULATED)

/// A thread for each item.
template <class T, ItemPass Pass>
__global__ void __launch_bounds__(item_pass_threads) item_pass_kernel(const ItemPassArguments x) {
  const i64 item = i64{blockIdx.x} * item_pass_threads + threadIdx.x;
  if (item >= x.batch) return;
  if constexpr (Pass == ItemPass::find_zero_pivot) {
    find_zero_pivot<T>(x, item);
  } else {
    void_if_failed<T>(x, item);
  }
}

/// Copies a part of each item and zeroes the rest. Neighbouring threads take neighbours in a row. The
/// unsigned `Index` can count the elements of the whole grid.
template <class T, class Index>
__global__ void __launch_bounds__(item_pass_threads) copy_items_kernel(const ItemPassArguments x) {
  const auto rows = static_cast<Index>(x.rows);
  const auto cols = static_cast<Index>(x.cols);
  const Index first = Index{blockIdx.x} * (item_pass_threads * copied_by_a_thread) + threadIdx.x;
  // Every load is issued before the first store waits for one.
  T values[copied_by_a_thread];
  T* targets[copied_by_a_thread];
  INLAY_UNROLL
  for (int i = 0; i < copied_by_a_thread; ++i) {
    const Index index = first + i * item_pass_threads;
    const auto col = static_cast<i64>(index % cols);
    const auto row = static_cast<i64>(index / cols % rows);
    const auto item = static_cast<i64>(index / cols / rows);
    targets[i] = item < x.batch ? element_of<T>(x.to, item, row, col) : nullptr;
    values[i] = T{};
    if (item < x.batch && is_needed(x.part, row, col)) values[i] = *element_of<T>(x.from, item, row, col);
  }
  INLAY_UNROLL
  for (int i = 0; i < copied_by_a_thread; ++i) {
    if (targets[i] != nullptr) *targets[i] = values[i];
  }
}

#endif

}  // namespace inlay::detail
