// A view is a pointer and a layout. It owns nothing, and is passed by value.
#pragma once

#include "element_map.hpp"
#include "layout.hpp"

namespace inlay {
namespace detail {

enum class Space { generic, global, shared };

}  // namespace detail

/// A base of Inlay's views and batches. It lets transposed(a) and the like be called without `inlay::`.
struct ViewBase {};

namespace detail {

/// Made by matrix() and vector(), and changed by the functions below; its parameters are not spelled out.
template <class T, class Layout, Space S = Space::generic, int Alignment = alignof(T), class Map = Unchanged>
class View : ViewBase {
 public:
  using Element = Bare<T>;
  using Value = Native<decltype(declval<Map>().read(declval<Element>(), 0, 0))>;
  using LayoutType = Layout;
  using MapType = Map;
  using Rows = Bare<decltype(declval<Layout>().rows())>;
  using Cols = Bare<decltype(declval<Layout>().cols())>;

  static constexpr Space space = S;
  static constexpr int alignment = Alignment;
  static constexpr bool is_writable = !is_const<T>;
  static constexpr bool is_plain = is_same<Map, Unchanged>;

  INLAY_FN constexpr View(T* data, const Layout& layout, const Map& map = {})
      : data_(data), layout_(layout), map_(map) {}

  INLAY_FN constexpr T* data() const { return data_; }
  INLAY_FN constexpr const Layout& layout() const { return layout_; }
  INLAY_FN constexpr const Map& map() const { return map_; }
  INLAY_FN constexpr Rows rows() const { return layout_.rows(); }
  INLAY_FN constexpr Cols cols() const { return layout_.cols(); }

  template <class Row, class Col>
  INLAY_FN constexpr T* address(Row row, Col col) const {
    if constexpr (S == Space::shared && is_strided<Layout>) {
      return data_ + layout_.template operator()<int>(row, col);
    } else {
      return data_ + layout_(row, col);
    }
  }

  /// A reference to the element, or its value if the view conjugates, converts or transforms.
  template <class Row, class Col = int>
  INLAY_FN constexpr decltype(auto) operator()(Row row, Col col = 0) const {
    if constexpr (is_plain) {
      return *address(row, col);
    } else {
      return map_.read(*address(row, col), static_cast<int>(row), static_cast<int>(col));
    }
  }

  /// This view's kind of memory under another pointer, layout or map.
  template <Space NewSpace = S, int NewAlignment = Alignment, class NewLayout, class NewMap>
  INLAY_FN static constexpr auto remade(T* data, const NewLayout& layout, const NewMap& map) {
    return View<T, NewLayout, NewSpace, NewAlignment, NewMap>(data, layout, map);
  }

  /// The alignment that remains after moving by a multiple of `elements`.
  INLAY_FN static constexpr int alignment_after(int elements) {
    return min(Alignment, power_of_two_in(static_cast<i64>(elements) * static_cast<i64>(sizeof(T))));
  }

 private:
  T* data_;
  Layout layout_;
  Map map_;
};

template <class V>
inline constexpr bool is_view = false;
template <class T, class Layout, Space S, int Alignment, class Map>
inline constexpr bool is_view<View<T, Layout, S, Alignment, Map>> = true;

template <class V, class Map>
INLAY_FN constexpr auto with_map(const V& view, const Map& map) {
  return V::remade(view.data(), view.layout(), chain(view.map(), map));
}

/// The value at (row, col), in Inlay's own type.
template <class V>
INLAY_FN typename V::Value get(const V& view, int row, int col = 0) {
  return to_native(view.map().read(*view.address(row, col), row, col));
}

/// Stores a value through the view's map, rounding it to the element's type.
template <class V, class T>
INLAY_FN void put(const V& view, int row, int col, const T& value) {
  static_assert(V::is_writable, "The output views const elements: make it from a pointer to non-const.");
  *view.address(row, col) = convert<typename V::Element>(view.map().write(value, row, col));
}

/// How much of `extent` lies in the `Size` elements that start at `first`.
template <int Size, class Extent, class First>
INLAY_FN constexpr auto clip([[maybe_unused]] Extent extent, [[maybe_unused]] First first) {
  constexpr bool divides = is_static<Extent> ? bound_of<Extent> % Size == 0 : divisor_of<Extent> % Size == 0;
  if constexpr (divides) {
    return Int<Size>{};
  } else {
    const auto left = static_cast<i64>(extent) - static_cast<i64>(first);
    return Promised<int, min(divisor_of<Extent>, power_of_two_in(Size)), Size>{
        static_cast<int>(max<i64>(0, min<i64>(left, Size)))};
  }
}

}  // namespace detail

template <class T, class Layout, detail::Require<detail::is_layout<Layout>> = 0>
INLAY_FN constexpr auto matrix(T* data, const Layout& layout) {
  return detail::View<T, Layout>(data, layout);
}

// The other forms are column-major.
template <int Rows, int Cols, class T>
INLAY_FN constexpr auto matrix(T* data) {
  return matrix(data, col_major<Rows, Cols>());
}
template <int Rows, int Cols, class T, class Leading>
INLAY_FN constexpr auto matrix(T* data, Leading leading) {
  return matrix(data, col_major(Int<Rows>{}, Int<Cols>{}, leading));
}
template <class T, class Rows, class Cols>
INLAY_FN constexpr auto matrix(T* data, Rows rows, Cols cols) {
  return matrix(data, col_major(rows, cols));
}
template <class T, class Rows, class Cols, class Leading>
INLAY_FN constexpr auto matrix(T* data, Rows rows, Cols cols, Leading leading) {
  return matrix(data, col_major(rows, cols, leading));
}

/// A vector is a matrix of one column.
template <class T, class Size, class Stride = Int<1>>
INLAY_FN constexpr auto vector(T* data, Size size, Stride stride = {}) {
  return matrix(data, strided(size, Int<1>{}, stride, Int<0>{}));
}
template <int Size, class T, class Stride = Int<1>>
INLAY_FN constexpr auto vector(T* data, Stride stride = {}) {
  return vector(data, Int<Size>{}, stride);
}

/// Promises that the view's pointer is a multiple of `Bytes`.
template <int Bytes, class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto aligned(const V& view) {
  static_assert(detail::is_power_of_two(Bytes), "An alignment must be a power of two.");
  return V::template remade<V::space, detail::max(Bytes, V::alignment)>(view.data(), view.layout(),
                                                                        view.map());
}

/// Promises that the view lies in shared memory.
template <class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto in_shared(const V& view) {
  return V::template remade<detail::Space::shared>(view.data(), view.layout(), view.map());
}

/// Promises that the view lies in global memory.
template <class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto in_global(const V& view) {
  return V::template remade<detail::Space::global>(view.data(), view.layout(), view.map());
}

template <class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto transposed(const V& view) {
  return V::remade(view.data(), detail::transpose(view.layout()), view.map().transposed());
}

template <class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto conjugated(const V& view) {
  if constexpr (detail::is_complex<typename V::Value>) {
    return detail::with_map(view, detail::Conjugation{});
  } else {
    return view;
  }
}

/// Rounds elements to `Value` as they are read, and so sets the type that a product is computed in.
template <class Value, class V, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto converted(const V& view) {
  if constexpr (detail::is_same<detail::Native<Value>, typename V::Value>) {
    return view;
  } else {
    return detail::with_map(view, detail::Conversion<Value>{});
  }
}

/// Applies `read` to each element that is loaded and `write` to each that is stored. Either is f(x) or
/// f(x, row, col), and may be called more than once for an element.
template <class V, class Read, class Write = detail::ReadOnly, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto transformed(const V& view, const Read& read, const Write& write = {}) {
  return detail::with_map(view, detail::Transform<Read, Write>{read, write});
}

/// The rows × cols elements that start at (row, col).
template <class V, class Row, class Col, class Rows, class Cols, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto submatrix(const V& view, Row row, Col col, Rows rows, Cols cols) {
  using namespace detail;
  using Layout = typename V::LayoutType;
  const Layout& layout = view.layout();
  const auto map = view.map().moved(static_cast<int>(row), static_cast<int>(col));
  if constexpr (is_strided<Layout>) {
    constexpr int step = min(divisor_of<decltype(times(row, layout.row_stride))>,
                             divisor_of<decltype(times(col, layout.col_stride))>);
    return V::template remade<V::space, V::alignment_after(step)>(
        view.address(row, col), strided(rows, cols, layout.row_stride, layout.col_stride), map);
  } else {
    using Part = Window<Layout, Stored<Row>, Stored<Col>, Stored<Rows>, Stored<Cols>>;
    return V::remade(view.data(), Part{layout, stored(row), stored(col), stored(rows), stored(cols)}, map);
  }
}

/// Tile (i, j) of a grid of Rows × Cols tiles. Tiles at the far edges are clipped to the matrix.
template <int Rows, int Cols, class V, class I, class J, detail::Require<detail::is_view<V>> = 0>
INLAY_FN constexpr auto tile(const V& view, I i, J j) {
  static_assert(Rows > 0 && Cols > 0, "A tile needs at least one row and one column.");
  const auto row = detail::times(i, Int<Rows>{});
  const auto col = detail::times(j, Int<Cols>{});
  return submatrix(view, row, col, detail::clip<Rows>(view.rows(), row),
                   detail::clip<Cols>(view.cols(), col));
}

}  // namespace inlay
