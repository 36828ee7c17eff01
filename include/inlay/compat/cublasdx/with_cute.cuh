// Where CuTe is present, programs pass their global tensors to its functions. So those are CuTe's own.
#pragma once

#include "../../interop/cute.cuh"

namespace inlay::detail::desc {

/// An integer in CuTe's form. A run-time one keeps its type, or takes `Wide` if that is given.
template <class Wide = void, class I>
INLAY_FN constexpr auto cute_integer([[maybe_unused]] I i) {
  if constexpr (is_constant<I>) {
    return cute::Int<I::value>{};
  } else {
    using Plain = Choose<cute::is_std_integral<I>::value, I, typename Facts<I>::Value>;
    return static_cast<Choose<is_same<Wide, void>, Plain, Wide>>(i);
  }
}

template <dx::arrangement Order, class Leading, class... Later>
INLAY_FN constexpr auto cute_strides(Leading leading, Later... later) {
  if constexpr (Order == dx::col_major) {
    return cute::make_stride(cute::_1{}, cute_integer<int64_t>(leading), cute_integer<int64_t>(later)...);
  } else {
    return cute::make_stride(cute_integer<int64_t>(leading), cute::_1{}, cute_integer<int64_t>(later)...);
  }
}

template <class... I>
INLAY_FN constexpr auto cute_shape(const Tuple<I...>& shape) {
  if constexpr (sizeof...(I) == 2) {
    return cute::make_shape(cute_integer(shape.m0), cute_integer(shape.m1));
  } else {
    return cute::make_shape(cute_integer(shape.m0), cute_integer(shape.m1), cute_integer(shape.m2));
  }
}

}  // namespace inlay::detail::desc

namespace cublasdx {
// Files that are compiled without CuTe have other functions of these names.
inline namespace with_cute {

template <class Engine, class Layout>
using tensor = cute::Tensor<Engine, Layout>;

INLAY_CONSTANT cute::Underscore slice{};

template <inlay::dx::arrangement Order, class T, class Rows, class Cols, class Leading>
INLAY_FN constexpr auto make_gmem_tensor(T* data, Rows rows, Cols cols, Leading leading) {
  using namespace inlay::detail::desc;
  return cute::make_tensor(cute::make_gmem_ptr(data), cute_shape(tuple_of(rows, cols)),
                           cute_strides<Order>(leading));
}
template <inlay::dx::arrangement Order, class T, class Rows, class Cols>
INLAY_FN constexpr auto make_gmem_tensor(T* data, Rows rows, Cols cols) {
  return with_cute::make_gmem_tensor<Order>(data, rows, cols,
                                            inlay::detail::desc::dense_leading<Order>(rows, cols));
}

template <inlay::dx::arrangement Order, class T, class Rows, class Cols, class Count>
INLAY_FN constexpr auto make_gmem_tensor_batched(T* data, Rows rows, Cols cols, Count count) {
  using namespace inlay::detail;
  return cute::make_tensor(cute::make_gmem_ptr(data), desc::cute_shape(desc::tuple_of(rows, cols, count)),
                           desc::cute_strides<Order>(desc::dense_leading<Order>(rows, cols),
                                                     times(own_integer(rows), own_integer(cols))));
}

}  // namespace with_cute
}  // namespace cublasdx

// The questions that programs ask of the other tensors, which are Inlay's.
namespace cute {

template <size_t I, class... T>
INLAY_FN constexpr auto get(inlay::detail::desc::Tuple<T...> tuple) {
  return inlay::dx::get<I>(tuple);
}

template <int... I, class Plane, inlay::detail::Space Where, class Third>
INLAY_FN constexpr auto shape(const inlay::detail::desc::Layout<Plane, Where, Third>& layout) {
  return shape<I...>(make_layout(inlay::detail::desc::cute_shape(layout.shape())));
}
template <int... I, class V, class Third>
INLAY_FN constexpr auto shape(const inlay::detail::desc::Tensor<V, Third>& tensor) {
  return shape<I...>(tensor.layout());
}

template <int... I, class Plane, inlay::detail::Space Where, class Third>
INLAY_FN constexpr auto size(const inlay::detail::desc::Layout<Plane, Where, Third>& layout) {
  return size<I...>(shape(layout));
}
template <int... I, class V, class Third>
INLAY_FN constexpr auto size(const inlay::detail::desc::Tensor<V, Third>& tensor) {
  return size<I...>(shape(tensor));
}

}  // namespace cute
