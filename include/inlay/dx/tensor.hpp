// Tensors and their layouts: Inlay's views and batches, with indexing and slicing.
#pragma once

#include "../core/foreign.hpp"
#include "spec.hpp"
#include "tuple.hpp"

namespace inlay::detail::desc {

struct Wildcard {};
template <class I>
inline constexpr bool is_wildcard = is_same<I, Wildcard>;

/// The third mode of a rank-2 layout.
struct NoItems {};

/// `count` matrices, `stride` elements apart.
template <class Count, class Stride>
struct Stack {
  Count count;
  Stride stride;
};

template <class Plane, Space Where, class Third = NoItems>
struct Layout {
  static constexpr bool has_items = !is_same<Third, NoItems>;

  Plane plane;
  Third items;

  INLAY_FN constexpr auto shape() const {
    if constexpr (has_items) {
      return tuple_of(plane.rows(), plane.cols(), items.count);
    } else {
      return tuple_of(plane.rows(), plane.cols());
    }
  }
  /// An offset in elements.
  INLAY_FN constexpr i64 operator()(int row, int col) const { return plane(row, col); }
};

template <class L>
inline constexpr bool is_own_layout = false;
template <class Plane, Space Where, class Third>
inline constexpr bool is_own_layout<Layout<Plane, Where, Third>> = true;

template <class L>
inline constexpr bool is_any_layout = is_own_layout<L> || is_layout<L> || is_foreign_layout<L>;

template <Space Where, class Plane, class Third = NoItems>
INLAY_FN constexpr Layout<Plane, Where, Third> layout_in(const Plane& plane, const Third& items = {}) {
  return {plane, items};
}

template <class Count, class Stride>
INLAY_FN constexpr auto items_of(Count count, Stride stride) {
  return Stack<Stored<Count>, Stored<Stride>>{stored(count), stored(stride)};
}

template <dx::arrangement Order, class Rows, class Cols, class Leading>
INLAY_FN constexpr auto arranged(Rows rows, Cols cols, Leading leading) {
  if constexpr (Order == dx::col_major) {
    return inlay::col_major(own_integer(rows), own_integer(cols), own_integer(leading));
  } else {
    return inlay::row_major(own_integer(rows), own_integer(cols), own_integer(leading));
  }
}

template <dx::arrangement Order, class Rows, class Cols>
INLAY_FN constexpr auto dense_leading(Rows rows, Cols cols) {
  return member < Order == dx::col_major ? 0 : 1 > (tuple_of(rows, cols));
}

/// The third mode of a band of tiles, of which the last may be clipped.
template <int Rows, int Cols, bool Across>
struct Band {};

/// A third mode, after its matrices are transposed.
template <class Third>
INLAY_FN constexpr Third mirrored(const Third& items) {
  return items;
}
template <int Rows, int Cols, bool Across>
INLAY_FN constexpr Band<Cols, Rows, !Across> mirrored(Band<Rows, Cols, Across> /*band*/) {
  return {};
}

/// `view` is a matrix, the first of a batch or a whole band of tiles.
template <class V, class Third = NoItems>
struct Tensor {
  using ViewType = V;
  using engine_type = decltype(declval<V>().data());
  using element_type = Choose<V::is_writable, typename V::Element, const typename V::Element>;
  using value_type = typename V::Element;
  static constexpr bool has_items = !is_same<Third, NoItems>;

  V view;
  Third items;

  INLAY_FN constexpr engine_type data() const { return view.data(); }
  INLAY_FN constexpr auto layout() const { return layout_with(items); }
  INLAY_FN constexpr auto shape() const { return layout().shape(); }

  /// Element i of a vector. In a matrix it counts down the columns.
  template <class I>
  INLAY_FN constexpr decltype(auto) operator()(I index) const {
    static_assert(!has_items, "A tensor of rank 3 takes three indices.");
    if constexpr (is_one<typename V::Cols>) {
      return view(own_integer(index));
    } else {
      return view(index % view.rows(), index / view.rows());
    }
  }

  /// An element; or, with `slice` for an index, the vector or matrix that remains.
  template <class Row, class Col>
  INLAY_FN constexpr decltype(auto) operator()([[maybe_unused]] Row row, [[maybe_unused]] Col col) const {
    static_assert(!has_items, "A tensor of rank 3 takes three indices.");
    if constexpr (is_wildcard<Row> && is_wildcard<Col>) {
      return Tensor{*this};
    } else if constexpr (is_wildcard<Row>) {
      return column(view, col);
    } else if constexpr (is_wildcard<Col>) {
      return column(transposed(view), row);
    } else {
      return view(own_integer(row), own_integer(col));
    }
  }
  template <class Row, class Col, class Item>
  INLAY_FN constexpr decltype(auto) operator()(Row row, Col col, Item index) const {
    static_assert(has_items && !is_wildcard<Item>, "A third index names one item of a tensor of rank 3.");
    return plain(item(own_integer(index)))(row, col);
  }

  /// The view of one matrix of a rank-3 tensor.
  template <class I>
  INLAY_FN constexpr auto item(I index) const {
    return item_in(items, index);
  }

 private:
  template <class W>
  INLAY_FN static constexpr Tensor<W> plain(const W& matrix) {
    return {matrix, {}};
  }
  template <class W, class I>
  INLAY_FN static constexpr auto column(const W& matrix, I index) {
    return plain(submatrix(matrix, Int<0>{}, own_integer(index), matrix.rows(), Int<1>{}));
  }

  template <class Count, class Stride, class I>
  INLAY_FN constexpr auto item_in(const Stack<Count, Stride>& batch, I index) const {
    return batched(view, batch.count, batch.stride)[index];
  }
  template <int Rows, int Cols, bool Across, class I>
  INLAY_FN constexpr auto item_in(Band<Rows, Cols, Across> /*band*/, I index) const {
    if constexpr (Across) {
      const auto first = times(index, Int<Cols>{});
      return submatrix(view, Int<0>{}, first, view.rows(), clip<Cols>(view.cols(), first));
    } else {
      const auto first = times(index, Int<Rows>{});
      return submatrix(view, first, Int<0>{}, clip<Rows>(view.rows(), first), view.cols());
    }
  }

  template <class Any>
  INLAY_FN constexpr auto layout_with(const Any& third) const {
    return layout_in<V::space>(view.layout(), third);
  }
  template <int Rows, int Cols, bool Across>
  INLAY_FN constexpr auto layout_with(Band<Rows, Cols, Across> /*band*/) const {
    const auto count =
        static_cast<int>(Across ? ceil_div<i64>(view.cols(), Cols) : ceil_div<i64>(view.rows(), Rows));
    return layout_in<V::space>(item(0).layout(),
                               items_of(count, Across ? view.layout()(0, Cols) : view.layout()(Rows, 0)));
  }
};

template <class T>
inline constexpr bool is_own_tensor = false;
template <class V, class Third>
inline constexpr bool is_own_tensor<Tensor<V, Third>> = true;

template <class T>
inline constexpr bool is_tensor = is_own_tensor<T> || is_view<T> || is_batch<T> || is_foreign_tensor<T>;

template <class V, class Third = NoItems>
INLAY_FN constexpr Tensor<V, Third> tensor_of(const V& view, const Third& items = {}) {
  return {view, items};
}

/// Any operand as a Tensor.
template <class T>
INLAY_FN constexpr auto as_tensor(const T& operand) {
  static_assert(is_tensor<T> && !is_pointer_batch<T>,
                "This operand is not a tensor: use make_tensor, or include its header in inlay/interop.");
  if constexpr (is_own_tensor<T>) {
    return operand;
  } else if constexpr (is_view<T>) {
    return tensor_of(operand);
  } else if constexpr (is_batch<T>) {
    return tensor_of(operand.first, items_of(operand.count, operand.stride));
  } else {
    return as_tensor(matrix(operand));
  }
}

/// The view of an operand of rank 1 or 2.
template <class T>
INLAY_FN constexpr auto matrix_of(const T& operand) {
  const auto tensor = as_tensor(operand);
  static_assert(!decltype(tensor)::has_items,
                "This takes one matrix: pick it with get_batch, or t(slice, slice, i).");
  return tensor.view;
}

/// A pointer's promised alignment says nothing of run-time strides, so there it is found out at run time.
template <int Bytes, class V>
INLAY_FN constexpr auto with_promise(const V& view) {
  using Plane = typename V::LayoutType;
  if constexpr (Bytes == 0) {
    return view;
  } else if constexpr (is_strided<Plane>) {
    constexpr bool is_known =
        is_static<decltype(Plane::row_stride)> && is_static<decltype(Plane::col_stride)>;
    return aligned<(is_known ? min(Bytes, 16) : 1)>(view);
  } else {
    return aligned<min(Bytes, 16)>(view);
  }
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// `layout` is a description's, one of Inlay's, or another library's whose header in interop/ is included.
template <class T, class L>
INLAY_FN constexpr auto make_tensor(T* data, const L& layout) {
  using namespace detail;
  static_assert(desc::is_any_layout<L>,
                "make_tensor takes a pointer and a layout, such as get_layout_smem_a().");
  return desc::as_tensor(matrix(data, layout));
}
template <class T, class Plane, detail::Space Where, class Third>
INLAY_FN constexpr auto make_tensor(T* data, const detail::desc::Layout<Plane, Where, Third>& layout) {
  return detail::desc::tensor_of(detail::View<T, Plane, Where>(data, layout.plane), layout.items);
}

/// The elements of storage that a layout needs.
template <class L>
INLAY_FN constexpr long long cosize(const L& layout) {
  const auto tensor = dx::make_tensor(static_cast<byte*>(nullptr), layout);
  const long long one = storage_size(tensor.view.layout());
  if constexpr (decltype(tensor)::has_items) {
    return tensor.items.count == 0 ? 0 : (tensor.items.count - 1LL) * tensor.items.stride + one;
  } else {
    return one;
  }
}

/// The transpose of a matrix, or of each of a batch. It can be written through.
template <class T>
INLAY_FN constexpr auto transpose_view(const T& operand) {
  using namespace detail::desc;
  const auto tensor = as_tensor(operand);
  return tensor_of(transposed(tensor.view), mirrored(tensor.items));
}

template <class T>
INLAY_FN constexpr auto conj_transpose_view(const T& operand) {
  const auto tensor = dx::transpose_view(operand);
  return detail::desc::tensor_of(conjugated(tensor.view), tensor.items);
}

}  // namespace inlay::dx
