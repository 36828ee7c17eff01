// Asks for a whole input at once, so that a loop over it waits for DRAM one time rather than at every step.
#pragma once

#include "../ptx/prefetch.cuh"
#include "fragment.cuh"

namespace inlay::detail {

/// Does nothing unless the view is in global memory, dense, and small enough to stay in the cache.
template <class S, class V>
INLAY_DEVICE void prefetch([[maybe_unused]] const S& scope, [[maybe_unused]] const V& view) {
  if constexpr (is_strided<typename V::LayoutType>) {
    constexpr u32 most = 128 * 1024 / element_bytes<V>;
    const auto& layout = view.layout();
    const bool dense = (layout.row_stride == 1 && layout.col_stride == view.rows()) ||
                       (layout.col_stride == 1 && layout.row_stride == view.cols());
    if (!dense || !is_global(view)) return;
    const u32 count = min(most, static_cast<u32>(view.rows()) * static_cast<u32>(view.cols()));
    constexpr u32 line = ptx::cache_line_bytes / element_bytes<V>;
    INLAY_NO_UNROLL
    for (u32 i = scope.rank() * line; i < count; i += scope.size() * line) ptx::prefetch(view.data() + i);
  }
}

template <class S, class A, class B>
INLAY_DEVICE void prefetch(const S& scope, const A& a, const B& b) {
  prefetch(scope, a);
  prefetch(scope, b);
}

/// Asks for the diagonal of a thread's compact patch, which meets each of its rows and columns. Loads that
/// are each under a test of their own are issued a few at a time, and would otherwise wait for DRAM in turn.
template <class Held, class V, class Part>
INLAY_DEVICE void prefetch_patch(const Held& patch, const V& view, Part part) {
  if (!is_global(view)) return;
  INLAY_UNROLL
  for (int step = 0; step < max(Held::Rows::count, Held::Cols::count); ++step) {
    const int row = patch.rows.clamped(min(step, Held::Rows::count - 1), 1);
    const int col = patch.cols.clamped(min(step, Held::Cols::count - 1), 1);
    if (part.holds(row, col)) ptx::prefetch(view.address(row, col));
  }
}

}  // namespace inlay::detail
