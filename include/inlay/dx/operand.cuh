// Turns a tensor into the view that a description multiplies or solves with.
#pragma once

#include "../blas/gemm.cuh"
#include "layouts.hpp"

namespace inlay::detail::desc {

/// The description's extent, unless the view is an edge tile, which may be shorter.
template <int Size, class Extent>
INLAY_DEVICE auto described_extent(Extent extent) {
  static_assert(bound_of<Extent> == Size || bound_of<Extent> == unbounded,
                "A tensor's shape differs from the description's Size: check the order of the operands.");
  if constexpr (is_clipped<Extent>) {
    return extent;
  } else {
    if (extent != Size) stop("a tensor's shape differs from the description's Size: take it with get_tile");
    return Int<Size>{};
  }
}

/// Conjugated, if the description says so.
template <class D, int I, class V>
INLAY_FN constexpr auto as_described(const V& view) {
  if constexpr (Operand<D, I>::is_conjugated) {
    return conjugated(view);
  } else {
    return view;
  }
}

/// The same, and with the description's shape.
template <class D, int I, class V>
INLAY_DEVICE auto described(const V& view) {
  using X = Operand<D, I>;
  check_size<D>();
  return as_described<D, I>(
      with_extents(view, described_extent<X::rows>(view.rows()), described_extent<X::cols>(view.cols())));
}

/// The view, read in the operand's precision.
template <class D, int I, class V>
INLAY_FN constexpr auto in_precision(const V& view) {
  using Wanted = Native<typename Operand<D, I>::Precision>;
  if constexpr (is_same<RealOf<typename V::Value>, Wanted>) {
    return view;
  } else {
    return converted<Wanted>(view);
  }
}

/// A user's transform, which never sees positions.
template <class F>
struct OnLoad {
  F f;
  template <class T>
  INLAY_FN auto operator()(const T& x) const -> Bare<decltype(f(x))> {
    return f(x);
  }
};
template <class Result, class F>
struct OnStore {
  F f;
  template <class T>
  INLAY_FN auto operator()(const T& x) const -> Bare<decltype(f(declval<Result>()))> {
    return f(convert<Result>(x));
  }
};

/// An operand of a product. `load` sees the stored type, and `store` the description's c_value_type.
template <class D, int I, class T, class Load = dx::identity, class Store = dx::identity>
INLAY_DEVICE auto factor(const T& tensor, [[maybe_unused]] const Load& load = {},
                         [[maybe_unused]] const Store& store = {}) {
  const auto view = described<D, I>(with_promise<Operand<D, I>::promised>(matrix_of(tensor)));
  if constexpr (is_same<Load, dx::identity> && is_same<Store, dx::identity>) {
    return in_precision<D, I>(view);
  } else {
    return in_precision<D, I>(
        transformed(view, OnLoad<Load>{load}, OnStore<typename Operand<D, I>::Value, Store>{store}));
  }
}

/// A pointer stands for a tensor in the plain layout of shared memory. It may point to any memory.
template <class D, int I, class T, class... Leading>
INLAY_DEVICE auto operand_of(T* pointer, Leading... leading) {
  const auto layout = shared_layout<D, I>(leading...);
  return tensor_of(matrix(pointer, layout.plane), layout.items);
}
template <class D, int I, class T, Require<is_tensor<T>> = 0>
INLAY_DEVICE const T& operand_of(const T& tensor) {
  return tensor;
}

template <class T>
inline constexpr bool is_operand = is_tensor<T>;
template <class T>
inline constexpr bool is_operand<T*> = true;
template <class T, decltype(sizeof(T)) Count>
inline constexpr bool is_operand<T[Count]> = true;

}  // namespace inlay::detail::desc
