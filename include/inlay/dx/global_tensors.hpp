// Tensors of run-time shape in global memory, and the index that slices them.
#pragma once

#include "tensor.hpp"

namespace inlay::dx {

/// Stands for every index of a mode, as in t(slice, slice, i).
INLAY_CONSTANT detail::desc::Wildcard slice{};

template <arrangement Order, class T, class Rows, class Cols, class Leading>
INLAY_FN constexpr auto make_gmem_tensor(T* data, Rows rows, Cols cols, Leading leading) {
  return detail::desc::tensor_of(in_global(matrix(data, detail::desc::arranged<Order>(rows, cols, leading))));
}
template <arrangement Order, class T, class Rows, class Cols>
INLAY_FN constexpr auto make_gmem_tensor(T* data, Rows rows, Cols cols) {
  return dx::make_gmem_tensor<Order>(data, rows, cols, detail::desc::dense_leading<Order>(rows, cols));
}

/// Dense matrices, one after the other. The third index counts them.
template <arrangement Order, class T, class Rows, class Cols, class Count>
INLAY_FN constexpr auto make_gmem_tensor_batched(T* data, Rows rows, Cols cols, Count count) {
  const auto first = dx::make_gmem_tensor<Order>(data, rows, cols).view;
  return detail::desc::tensor_of(
      first, detail::desc::items_of(detail::own_integer(count), detail::times(first.rows(), first.cols())));
}

}  // namespace inlay::dx
