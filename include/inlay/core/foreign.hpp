// How other libraries' tensors and layouts become views. The headers in interop/ fill it in.
#pragma once

#include "batch.hpp"

namespace inlay {
namespace detail {

/// Has `view(tensor)` for a tensor, or `view(pointer, layout)` for a layout. Rank 1 gives a vector, rank 2 a
/// matrix, and rank 3 a batch whose items the last index counts.
template <class T>
struct Foreign {};

template <class T, class = void>
inline constexpr bool is_foreign_tensor = false;
template <class T>
inline constexpr bool is_foreign_tensor<T, Void<decltype(Foreign<T>::is_tensor)>> = Foreign<T>::is_tensor;

template <class T, class = void>
inline constexpr bool is_foreign_layout = false;
template <class T>
inline constexpr bool is_foreign_layout<T, Void<decltype(Foreign<T>::is_tensor)>> = !Foreign<T>::is_tensor;

template <class I, class = void>
inline constexpr bool is_constant = false;
template <class I>
inline constexpr bool is_constant<I, Void<decltype(*&I::value)>> = true;

/// An integer in Inlay's form. Any library's compile-time integer, which has a `value`, becomes an Int.
template <class I>
INLAY_FN constexpr auto own_integer([[maybe_unused]] I i) {
  if constexpr (is_constant<I>) {
    return Int<static_cast<i64>(I::value)>{};
  } else {
    return stored(i);
  }
}

}  // namespace detail

/// The view or batch of another library's tensor, once its header in interop/ is included.
template <class T, detail::Require<detail::is_foreign_tensor<T>> = 0>
INLAY_FN constexpr auto matrix(const T& tensor) {
  return detail::Foreign<T>::view(tensor);
}

/// The same for a pointer and one of that library's layouts.
template <class T, class Layout, detail::Require<detail::is_foreign_layout<Layout>> = 0>
INLAY_FN constexpr auto matrix(T* data, const Layout& layout) {
  return detail::Foreign<Layout>::view(data, layout);
}

}  // namespace inlay
