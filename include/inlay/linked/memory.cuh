// The bodies of the C API's device functions on tensors in memory. Generated code names these, and nothing
// else does.
#pragma once

#include "../core/shared_layout.hpp"
#include "../dx/copy.cuh"
#include "../dx/operators.hpp"

namespace inlay::detail::linked {

template <class T, Space Where, int Alignment, class Plane, class... Items>
INLAY_DEVICE auto in_memory(void* data, const Plane& plane, Items... count_and_stride) {
  const View<T, Plane, Where> view(static_cast<T*>(data), plane);
  if constexpr (sizeof...(Items) == 0) {
    return desc::tensor_of(desc::with_promise<Alignment>(view));
  } else {
    return desc::tensor_of(desc::with_promise<Alignment>(view), desc::items_of(count_and_stride...));
  }
}

/// Clients write plain floats where they say TF32, and those must be rounded, not truncated.
template <class V, class Third>
INLAY_DEVICE auto as_floats(const desc::Tensor<V, Third>& tensor) {
  using T = TypeFor<Real::fp32, is_complex<typename V::Element>>;
  return desc::tensor_of(View<T, typename V::LayoutType, V::space, V::alignment>(
                             reinterpret_cast<T*>(tensor.data()), tensor.view.layout()),
                         tensor.items);
}

template <class X, class Y>
INLAY_DEVICE auto shorter([[maybe_unused]] X x, [[maybe_unused]] Y y) {
  constexpr int bound = min(bound_of<X>, bound_of<Y>);
  if constexpr (is_static<X> && is_static<Y>) {
    return Int<bound>{};
  } else {
    return Promised<int, min(divisor_of<X>, divisor_of<Y>), bound>{static_cast<int>(min<i64>(x, y))};
  }
}

/// The part of `to` that `from` covers, since a copy would zero the rest.
template <class From, class To>
INLAY_DEVICE auto covered_by(const From& from, const To& to) {
  return desc::tensor_of(submatrix(to.view, Int<0>{}, Int<0>{}, shorter(from.view.rows(), to.view.rows()),
                                   shorter(from.view.cols(), to.view.cols())),
                         to.items);
}

/// Starts a copy among the threads of `D`.
template <class D, class From, class To>
INLAY_DEVICE void copy_by_crew(const From& from, const To& to) {
  if (desc::Crew<D>::has_this_thread()) desc::copy_by<1>(desc::Crew<D>::scope(), from, to);
}

/// Starts a copy among the threads of ranks 0 to `Threads` - 1.
template <int Threads, class From, class To>
INLAY_DEVICE void copy_among(int rank, const From& from, const To& to) {
  if (static_cast<u32>(rank) < Threads)
    desc::copy_by<1>(Scope<Int<Threads>, NoBarrier>(rank, {}, {}), from, to);
}

/// A copy that is complete when it returns.
template <class From, class To>
INLAY_DEVICE void copy_alone(const From& from, const To& to) {
  desc::copy_by<1>(this_thread(), from, to);
  inlay::copy_wait(this_thread());
}

/// Each thread that calls it zeroes the whole tensor.
template <class T>
INLAY_DEVICE void clear(const T& tensor) {
  if constexpr (T::has_items) {
    for (i64 item = 0; item < tensor.items.count; ++item) clear(desc::tensor_of(tensor.item(item)));
  } else {
    inlay::copy(this_thread(), submatrix(tensor.view, Int<0>{}, Int<0>{}, Int<0>{}, Int<0>{}), tensor.view);
  }
}

/// The place and the value of an element. Indices count down the columns.
template <class T>
INLAY_DEVICE void find_index(const T& tensor, int index, int* row, int* col, void* value) {
  const int i = index % static_cast<int>(tensor.view.rows());
  const int j = index / static_cast<int>(tensor.view.rows());
  *row = i;
  *col = j;
  if (value != nullptr) *static_cast<typename T::value_type*>(value) = tensor.view(i, j);
}

/// The offset and the value of an element.
template <class T>
INLAY_DEVICE void find_place(const T& tensor, int row, int col, int* offset, void* value) {
  *offset = static_cast<int>(tensor.view.layout()(row, col));
  if (value != nullptr) *static_cast<typename T::value_type*>(value) = tensor.view(row, col);
}

}  // namespace inlay::detail::linked
