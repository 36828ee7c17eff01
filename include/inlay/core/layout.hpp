// Layouts map a (row, column) to an offset in elements.
//
// A layout is any type with `rows()`, `cols()` and `operator()(row, col)`. It may also declare `row_run` or
// `col_run`: a power of two R such that R elements along that index, from any multiple of R, are adjacent in
// memory and start at an offset that R divides. Wide loads and ldmatrix rely on these.
#pragma once

#include "integer.hpp"

namespace inlay {
namespace detail {

template <class Rows, class Cols, class RowStride, class ColStride>
struct Strided {
  Rows row_count;
  Cols col_count;
  RowStride row_stride;
  ColStride col_stride;

  static constexpr int row_run = !is_one<RowStride> ? 1 : is_one<Cols> ? max_divisor : divisor_of<ColStride>;
  static constexpr int col_run = !is_one<ColStride> ? 1 : is_one<Rows> ? max_divisor : divisor_of<RowStride>;

  /// Whether the compiler can see that every offset fits 31 bits.
  static constexpr bool is_small = static_cast<i64>(bound_of<Rows>) * bound_of<RowStride> <= unbounded / 2 &&
                                   static_cast<i64>(bound_of<Cols>) * bound_of<ColStride> <= unbounded / 2;

  INLAY_FN constexpr Rows rows() const { return row_count; }
  INLAY_FN constexpr Cols cols() const { return col_count; }

  template <class Offset = Choose<is_small, int, i64>, class Row, class Col>
  INLAY_FN constexpr Offset operator()(Row row, Col col) const {
    return static_cast<Offset>(row) * static_cast<Offset>(row_stride) +
           static_cast<Offset>(col) * static_cast<Offset>(col_stride);
  }
};

template <class Layout>
inline constexpr bool is_strided = false;
template <class... Integers>
inline constexpr bool is_strided<Strided<Integers...>> = true;

template <class Layout, class = void>
inline constexpr bool is_layout = false;
template <class Layout>
inline constexpr bool is_layout<Layout, Void<decltype(declval<Layout>().rows())>> = true;

template <class Layout, class = void>
inline constexpr int row_run_of = 1;
template <class Layout>
inline constexpr int row_run_of<Layout, Void<decltype(Layout::row_run)>> = Layout::row_run;
template <class Layout, class = void>
inline constexpr int col_run_of = 1;
template <class Layout>
inline constexpr int col_run_of<Layout, Void<decltype(Layout::col_run)>> = Layout::col_run;

template <class Layout>
struct Transposed {
  Layout base;

  static constexpr int row_run = col_run_of<Layout>;
  static constexpr int col_run = row_run_of<Layout>;

  INLAY_FN constexpr auto rows() const { return base.cols(); }
  INLAY_FN constexpr auto cols() const { return base.rows(); }
  INLAY_FN constexpr auto operator()(int row, int col) const { return base(col, row); }
};

/// Part of a layout whose offsets are not linear, so that moving the pointer would not do.
template <class Layout, class Row, class Col, class Rows, class Cols>
struct Window {
  Layout base;
  Row first_row;
  Col first_col;
  Rows row_count;
  Cols col_count;

  static constexpr int row_run = min(row_run_of<Layout>, divisor_of<Row>);
  static constexpr int col_run = min(col_run_of<Layout>, divisor_of<Col>);

  INLAY_FN constexpr Rows rows() const { return row_count; }
  INLAY_FN constexpr Cols cols() const { return col_count; }
  INLAY_FN constexpr auto operator()(int row, int col) const {
    return base(static_cast<int>(first_row) + row, static_cast<int>(first_col) + col);
  }
};

}  // namespace detail

/// Element (i, j) lies at i·row_stride + j·col_stride. Each argument is an integer or an Int<N>.
template <class Rows, class Cols, class RowStride, class ColStride>
INLAY_FN constexpr auto strided(Rows rows, Cols cols, RowStride row_stride, ColStride col_stride) {
  using detail::stored;
  using detail::Stored;
  return detail::Strided<Stored<Rows>, Stored<Cols>, Stored<RowStride>, Stored<ColStride>>{
      stored(rows), stored(cols), stored(row_stride), stored(col_stride)};
}

template <class Rows, class Cols, class Leading>
INLAY_FN constexpr auto col_major(Rows rows, Cols cols, Leading leading) {
  return strided(rows, cols, Int<1>{}, leading);
}
template <class Rows, class Cols>
INLAY_FN constexpr auto col_major(Rows rows, Cols cols) {
  return col_major(rows, cols, rows);
}
template <int Rows, int Cols, int Leading = Rows>
INLAY_FN constexpr auto col_major() {
  static_assert(Leading >= Rows, "The leading dimension of a column-major layout must be at least its rows.");
  return col_major(Int<Rows>{}, Int<Cols>{}, Int<Leading>{});
}

template <class Rows, class Cols, class Leading>
INLAY_FN constexpr auto row_major(Rows rows, Cols cols, Leading leading) {
  return strided(rows, cols, leading, Int<1>{});
}
template <class Rows, class Cols>
INLAY_FN constexpr auto row_major(Rows rows, Cols cols) {
  return row_major(rows, cols, cols);
}
template <int Rows, int Cols, int Leading = Cols>
INLAY_FN constexpr auto row_major() {
  static_assert(Leading >= Cols, "The leading dimension of a row-major layout must be at least its columns.");
  return row_major(Int<Rows>{}, Int<Cols>{}, Int<Leading>{});
}

namespace detail {

template <class Layout>
INLAY_FN constexpr auto transpose(const Layout& layout) {
  if constexpr (is_strided<Layout>) {
    return strided(layout.cols(), layout.rows(), layout.col_stride, layout.row_stride);
  } else {
    return Transposed<Layout>{layout};
  }
}
template <class Layout>
INLAY_FN constexpr Layout transpose(const Transposed<Layout>& layout) {
  return layout.base;
}

}  // namespace detail

/// The elements of storage that a layout with no negative stride needs.
template <class Layout>
INLAY_FN constexpr long long storage_size(const Layout& layout) {
  if constexpr (detail::is_strided<Layout>) {
    const long long rows = layout.rows();
    const long long cols = layout.cols();
    return rows == 0 || cols == 0 ? 0 : layout(rows - 1, cols - 1) + 1;
  } else {
    return layout.storage_size();
  }
}
template <class Layout>
INLAY_FN constexpr long long storage_size(const detail::Transposed<Layout>& layout) {
  return storage_size(layout.base);
}

}  // namespace inlay
