// Batches of matrices that share one layout.
#pragma once

#include "view.hpp"

namespace inlay {
namespace detail {

/// Item i starts i·stride elements after the first.
template <class V, class Stride>
struct StridedBatch : ViewBase {
  V first;
  i64 count;
  Stride stride;

  INLAY_FN constexpr i64 size() const { return count; }
  INLAY_FN constexpr auto operator[](i64 i) const {
    return V::template remade<V::space, V::alignment_after(divisor_of<Stride>)>(
        first.data() + i * static_cast<i64>(stride), first.layout(), first.map());
  }
  template <class W>
  INLAY_FN constexpr StridedBatch<W, Stride> of(const W& view) const {
    return {{}, view, count, stride};
  }
};

/// Item i starts at pointers[i]. `first` has no pointer of its own.
template <class V>
struct PointerBatch : ViewBase {
  using Pointer = decltype(declval<V>().data());
  V first;
  i64 count;
  const Pointer* pointers;

  INLAY_FN constexpr i64 size() const { return count; }
  INLAY_FN constexpr V operator[](i64 i) const { return V(pointers[i], first.layout(), first.map()); }
  template <class W>
  INLAY_FN constexpr PointerBatch<W> of(const W& view) const {
    return {{}, view, count, pointers};
  }
};

template <class B>
inline constexpr bool is_pointer_batch = false;
template <class V>
inline constexpr bool is_pointer_batch<PointerBatch<V>> = true;
template <class B>
inline constexpr bool is_batch = is_pointer_batch<B>;
template <class V, class Stride>
inline constexpr bool is_batch<StridedBatch<V, Stride>> = true;

}  // namespace detail

/// `count` matrices like `first`, `stride` elements apart. A stride of 0 repeats one matrix.
template <class V, class Stride, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto batched(const V& first, long long count, Stride stride) {
  return detail::StridedBatch<V, detail::Stored<Stride>>{{}, first, count, detail::stored(stride)};
}

/// `count` matrices like `first`, one after the other: the stride is columns × leading dimension, or
/// rows × leading dimension if they are row-major.
template <class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto batched(const V& first, long long count) {
  static_assert(detail::is_strided<typename V::LayoutType>, "Give the stride of a batch with this layout.");
  const auto down = detail::times(first.rows(), first.layout().row_stride);
  const auto across = detail::times(first.cols(), first.layout().col_stride);
  if constexpr (detail::is_static<decltype(down)> && detail::is_static<decltype(across)>) {
    return batched(first, count, Int<detail::max<long long>(decltype(down){}, decltype(across){})>{});
  } else {
    return batched(first, count, detail::max<long long>(down, across));
  }
}

/// The `count` matrices that an array of pointers names.
template <class T, class Layout, detail::Require<detail::is_layout<Layout>> = 0>
INLAY_FN constexpr auto batched(T* const* pointers, const Layout& layout, long long count) {
  return detail::PointerBatch<detail::View<T, Layout>>{{}, {nullptr, layout}, count, pointers};
}

template <class B, detail::Require<detail::is_batch<B>> = 0>
INLAY_FN constexpr auto transposed(const B& batch) {
  return batch.of(transposed(batch.first));
}

template <class B, detail::Require<detail::is_batch<B>> = 0>
INLAY_FN constexpr auto conjugated(const B& batch) {
  return batch.of(conjugated(batch.first));
}

template <class Value, class B, detail::Require<detail::is_batch<B>> = 0>
INLAY_FN constexpr auto converted(const B& batch) {
  return batch.of(converted<Value>(batch.first));
}

}  // namespace inlay
