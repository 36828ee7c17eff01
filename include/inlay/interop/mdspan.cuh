// Makes operands of cuda::std::mdspan. It needs the CUDA toolkit's headers, and takes any C++ compiler.
#pragma once

#include <cuda/std/mdspan>

#include "../core/foreign.hpp"
#include "complex.hpp"

namespace inlay::detail {

template <class T, class Extents, class Layout, class Accessor>
struct Foreign<::cuda::std::mdspan<T, Extents, Layout, Accessor>> {
  static constexpr bool is_tensor = true;
  using Span = ::cuda::std::mdspan<T, Extents, Layout, Accessor>;

  INLAY_FN static constexpr auto view(const Span& span) {
    static_assert(rank >= 1 && rank <= 3, "An mdspan operand has rank 1, 2 or 3: slice its other indices.");
    static_assert(is_left || is_right || is_same<Layout, ::cuda::std::layout_stride>,
                  "An mdspan operand has layout_left, layout_right or layout_stride: convert it, or give its "
                  "pointer and a layout to inlay::matrix.");
    static_assert(is_same<Accessor, ::cuda::std::default_accessor<T>>,
                  "An mdspan operand has the default accessor: convert it, and use inlay::transformed or "
                  "inlay::aligned for what its own accessor did.");
    if constexpr (rank == 1) {
      return vector(span.data_handle(), extent<0>(span), stride<0>(span));
    } else {
      const auto first = matrix(span.data_handle(),
                                strided(extent<0>(span), extent<1>(span), stride<0>(span), stride<1>(span)));
      if constexpr (rank == 2) {
        return first;
      } else {
        return batched(first, extent<2>(span), stride<2>(span));
      }
    }
  }

 private:
  static constexpr int rank = static_cast<int>(Extents::rank());
  static constexpr bool is_left = is_same<Layout, ::cuda::std::layout_left>;
  static constexpr bool is_right = is_same<Layout, ::cuda::std::layout_right>;

  template <int I>
  INLAY_FN static constexpr auto extent([[maybe_unused]] const Span& span) {
    if constexpr (Extents::static_extent(I) == ::cuda::std::dynamic_extent) {
      return stored(span.extent(I));
    } else {
      return Int<static_cast<i64>(Extents::static_extent(I))>{};
    }
  }

  /// The dense layouts' strides come from the extents, so that they are static where those are.
  template <int I>
  INLAY_FN static constexpr auto stride([[maybe_unused]] const Span& span) {
    [[maybe_unused]] constexpr int fastest = is_left ? 0 : rank - 1;
    if constexpr (!is_left && !is_right) {
      return stored(span.stride(I));
    } else if constexpr (I == fastest) {
      return Int<1>{};
    } else if constexpr (I == fastest + 1 || I == fastest - 1) {
      return extent<fastest>(span);
    } else {
      return times(extent<fastest>(span), extent<1>(span));
    }
  }
};

}  // namespace inlay::detail
