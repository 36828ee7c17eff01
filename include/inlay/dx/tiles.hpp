// Tiles and items of a tensor. Those at the far edges are clipped, so sizes need not divide.
#pragma once

#include "stop.hpp"
#include "tensor.hpp"

namespace inlay::detail::desc {

/// Any library's pair of compile-time integers.
template <class Shape>
INLAY_FN constexpr auto own_shape(Shape shape) {
  const auto [rows, cols] = shape;
  static_assert(is_constant<Bare<decltype(rows)>> && is_constant<Bare<decltype(cols)>>,
                "A tile's shape is two compile-time integers, such as a description's c_shape.");
  return tuple_of(own_integer(rows), own_integer(cols));
}

template <class Shape>
inline constexpr int rows_of = decltype(own_shape(declval<Shape>()).m0)::value;
template <class Shape>
inline constexpr int cols_of = decltype(own_shape(declval<Shape>()).m1)::value;

/// Whether `seen` names elements of `whole`, each by the same row and column. Only strides can be compared.
template <class Seen, class Whole>
INLAY_FN constexpr bool lies_within([[maybe_unused]] const Seen& seen, [[maybe_unused]] const Whole& whole) {
  if constexpr (is_strided<Seen> && is_strided<Whole>) {
    return seen.rows() <= whole.rows() && seen.cols() <= whole.cols() &&
           (seen.rows() <= 1 || seen.row_stride == whole.row_stride) &&
           (seen.cols() <= 1 || seen.col_stride == whole.col_stride);
  } else {
    return true;
  }
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

template <class T, class Shape, class I, class J>
INLAY_FN constexpr auto get_tile(const T& tensor, Shape /*shape*/, I i, J j) {
  using namespace detail;
  return desc::tensor_of(tile<desc::rows_of<Shape>, desc::cols_of<Shape>>(desc::matrix_of(tensor),
                                                                          own_integer(i), own_integer(j)));
}

/// Row i of the grid of tiles. The third index counts its tiles.
template <class T, class Shape, class I>
INLAY_FN constexpr auto get_tile_row(const T& tensor, Shape /*shape*/, I i) {
  using namespace detail::desc;
  const auto band = tensor_of(matrix_of(tensor), Band<rows_of<Shape>, cols_of<Shape>, false>{});
  return tensor_of(band.item(detail::own_integer(i)), Band<rows_of<Shape>, cols_of<Shape>, true>{});
}

/// Column j of it.
template <class T, class Shape, class J>
INLAY_FN constexpr auto get_tile_col(const T& tensor, Shape /*shape*/, J j) {
  using namespace detail::desc;
  const auto band = tensor_of(matrix_of(tensor), Band<rows_of<Shape>, cols_of<Shape>, true>{});
  return tensor_of(band.item(detail::own_integer(j)), Band<rows_of<Shape>, cols_of<Shape>, false>{});
}

/// Item i of a rank-3 tensor, seen in `layout`. If that has rank 3, as under BatchesPerBlock, it is as many
/// items from i as the layout has, or as remain.
template <class T, class L, class I>
INLAY_FN constexpr auto get_batch(const T& batch, const L& layout, I i) {
  using namespace detail;
  const auto all = desc::as_tensor(batch);
  static_assert(decltype(all)::has_items,
                "get_batch takes a tensor of rank 3: use make_gmem_tensor_batched.");
  const auto first = all.item(own_integer(i));
  const auto shaped = dx::make_tensor(first.data(), layout);
  if (!desc::lies_within(shaped.view.layout(), first.layout()))
    desc::stop("get_batch's layout differs from the tensor's: check Arrangement and the leading dimension");
  const auto view = decltype(first)::remade(first.data(), shaped.view.layout(), first.map());
  if constexpr (decltype(shaped)::has_items) {
    constexpr int most = bound_of<decltype(shaped.items.count)>;
    const auto items = all.layout().items;
    const i64 left = static_cast<i64>(items.count) - static_cast<i64>(i);
    const Promised<int, 1, most> count{static_cast<int>(max<i64>(0, min<i64>(left, shaped.items.count)))};
    return desc::tensor_of(view, desc::items_of(count, items.stride));
  } else {
    return desc::tensor_of(view);
  }
}

}  // namespace inlay::dx
