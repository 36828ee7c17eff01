// A fragment is one thread's share of a matrix, in registers: every pairing of some rows with some columns.
// Both engines' operands and sums have this form, so one load and one store serve them all.
#pragma once

#include "access.cuh"

namespace inlay::detail {

/// `Count` positions on a side of length `extent`, in runs of `RunLength` that start `step` apart.
/// `origin` and `step` are multiples of the run length. The first `Safe` positions are known to be inside.
template <int Count, int RunLength, class Step, class Extent, int Safe>
struct Axis {
  static constexpr int count = Count;
  static constexpr int run = RunLength;
  /// The most positions that one access may take, all inside or all outside.
  static constexpr int width = Safe >= Count ? RunLength : min(RunLength, divisor_of<Extent>);
  static constexpr bool is_inside = Safe >= Count;

  int origin;
  Step step;
  Extent extent;

  INLAY_DEVICE int operator[](int i) const { return origin + i / run * static_cast<int>(step) + i % run; }
  INLAY_DEVICE static constexpr bool never_inside(int i) {
    return is_static<Step> && i / run * bound_of<Step> + i % run >= bound_of<Extent>;
  }
  INLAY_DEVICE bool inside(int i) const {
    return i < Safe || (!never_inside(i) && (*this)[i] < static_cast<int>(extent));
  }
  /// The start of an access of `length` at position i, moved inside if it is not.
  INLAY_DEVICE int clamped(int i, int length) const {
    return i < Safe ? (*this)[i] : min((*this)[i], static_cast<int>(extent) - length);
  }
};

/// The same positions on a side that may end sooner.
template <int Count, int RunLength, class Step, class Extent, int Safe, class Shorter>
INLAY_DEVICE auto shortened(const Axis<Count, RunLength, Step, Extent, Safe>& axis,
                            [[maybe_unused]] Shorter extent) {
  if constexpr (is_static<Extent> && is_same<Extent, Shorter>) {
    return axis;
  } else {
    constexpr int divisor = min(divisor_of<Extent>, divisor_of<Shorter>);
    using Both = Promised<int, divisor, min(bound_of<Extent>, bound_of<Shorter>)>;
    return Axis<Count, RunLength, Step, Both, 0>{
        axis.origin, axis.step, {static_cast<int>(min<i64>(axis.extent, extent))}};
  }
}

template <class T, class RowAxis, class ColAxis>
struct Fragment {
  using Value = T;
  using Rows = RowAxis;
  using Cols = ColAxis;

  RowAxis rows;
  ColAxis cols;
  T at[RowAxis::count][ColAxis::count];
};

/// The fragment of f(element, i, j), where i and j count this thread's positions.
template <class T, class Rows, class Cols, class F>
INLAY_DEVICE auto map_fragment(const Fragment<T, Rows, Cols>& from, const F& f) {
  Fragment<decltype(f(from.at[0][0], 0, 0)), Rows, Cols> to{from.rows, from.cols, {}};
  INLAY_UNROLL
  for (int i = 0; i < Rows::count; ++i) {
    INLAY_UNROLL
    for (int j = 0; j < Cols::count; ++j) to.at[i][j] = f(from.at[i][j], i, j);
  }
  return to;
}

/// The part of a fragment that lies inside a view.
template <class T, class Rows, class Cols, class V>
INLAY_DEVICE auto clipped_to(const Fragment<T, Rows, Cols>& from, const V& view) {
  auto rows = shortened(from.rows, view.rows());
  auto cols = shortened(from.cols, view.cols());
  return map_fragment(Fragment<T, decltype(rows), decltype(cols)>{rows, cols, {}},
                      [&](const T&, int i, int j) { return from.at[i][j]; });
}

/// The shape of one access to V on behalf of a fragment: `down` rows or `across` columns.
template <class V, class Rows, class Cols>
struct AccessShape {
  static constexpr int down = min(Rows::width, width_down<V>);
  static constexpr int across = down > 1 ? 1 : min(Cols::width, width_across<V>);
  static constexpr int length = down * across;
};

/// What a load gives for a row that lies outside the view. A column outside always gives zero.
enum class Outside {
  zero,
  any,  ///< Another row's values. They cost no test, and suit rows whose results are dropped.
};

/// The part of a view that may be touched. Any other part has `holds(row, col)`, and holds all of an access
/// if it holds its top right element.
struct Everywhere {};

/// Reads the view's values at rows × cols. Those outside `part` are zeros.
template <Outside Policy, class V, class Rows, class Cols, class Part = Everywhere>
INLAY_DEVICE auto load_fragment(const V& view, const Rows& rows, const Cols& cols,
                                [[maybe_unused]] Part part = {}) {
  using Shape = AccessShape<V, Rows, Cols>;
  Fragment<typename V::Value, Rows, Cols> fragment{rows, cols, {}};
  INLAY_UNROLL
  for (int j = 0; j < Cols::count; j += Shape::across) {
    INLAY_UNROLL
    for (int i = 0; i < Rows::count; i += Shape::down) {
      const bool wanted = Policy == Outside::any ? !Rows::never_inside(i) : rows.inside(i);
      if (!wanted || !cols.inside(j)) continue;
      const int row = Policy == Outside::any ? rows.clamped(i, Shape::down) : rows[i];
      if constexpr (!is_same<Part, Everywhere>) {
        if (!part.holds(row, cols[j] + Shape::across - 1)) {
          INLAY_UNROLL
          for (int e = 0; e < Shape::length - 1; ++e) {
            const int down = Shape::down > 1 ? e + 1 : 0;
            const int across = e % Shape::across;
            if (part.holds(row + down, cols[j] + across))
              fragment.at[i + down][j + across] = get(view, row + down, cols[j] + across);
          }
          continue;
        }
      }
      const auto run = load_run<Shape::length>(view.address(row, cols[j]));
      INLAY_UNROLL
      for (int e = 0; e < Shape::length; ++e) {
        const int down = e % Shape::down;
        const int across = e / Shape::down;
        fragment.at[i + down][j + across] =
            to_native(view.map().read(run.at[e], row + down, cols[j] + across));
      }
    }
  }
  return fragment;
}

/// Rounds the fragment's values to the view's type, and writes those that lie inside it and `part`.
template <class T, class Rows, class Cols, class V, class Part = Everywhere>
INLAY_DEVICE void store_fragment(const Fragment<T, Rows, Cols>& fragment, const V& view,
                                 [[maybe_unused]] Part part = {}) {
  static_assert(V::is_writable, "The output views const elements: make it from a pointer to non-const.");
  using Shape = AccessShape<V, Rows, Cols>;
  using Element = typename V::Element;
  INLAY_UNROLL
  for (int j = 0; j < Cols::count; j += Shape::across) {
    INLAY_UNROLL
    for (int i = 0; i < Rows::count; i += Shape::down) {
      if (!fragment.rows.inside(i) || !fragment.cols.inside(j)) continue;
      const int row = fragment.rows[i];
      const int col = fragment.cols[j];
      if constexpr (!is_same<Part, Everywhere>) {
        if (!part.holds(row, col + Shape::across - 1)) {
          INLAY_UNROLL
          for (int e = 0; e < Shape::length - 1; ++e) {
            const int down = Shape::down > 1 ? e + 1 : 0;
            const int across = e % Shape::across;
            if (part.holds(row + down, col + across))
              put(view, row + down, col + across, fragment.at[i + down][j + across]);
          }
          continue;
        }
      }
      Run<Element, Shape::length> run;
      INLAY_UNROLL
      for (int e = 0; e < Shape::length; ++e) {
        const int down = e % Shape::down;
        const int across = e / Shape::down;
        run.at[e] =
            convert<Element>(view.map().write(fragment.at[i + down][j + across], row + down, col + across));
      }
      store_run<V::space>(run, view.address(row, col));
    }
  }
}

/// alpha·sums + beta·c. With beta = 0, c is not read.
template <class Scale, class Sums, class C, class Part = Everywhere>
INLAY_DEVICE auto scaled_sum(Scale alpha, const Sums& sums, Scale beta, const C& c, Part part = {}) {
  auto result = map_fragment(
      sums, [&](typename Sums::Value sum, int, int) { return scale(alpha, convert<Scale>(sum)); });
  if (!is_zero(beta)) {
    const auto old = load_fragment<Outside::zero>(c, sums.rows, sums.cols, part);
    result = map_fragment(
        result, [&](Scale x, int i, int j) { return scale_add(beta, convert<Scale>(old.at[i][j]), x); });
  }
  return result;
}

/// `Count` of a fragment's columns, from the start of a run.
template <int First, int Count, class T, class Rows, int All, int Run, class Step, class Extent, int Safe>
INLAY_DEVICE auto some_columns(const Fragment<T, Rows, Axis<All, Run, Step, Extent, Safe>>& from) {
  using Cols = Axis<Count, Run, Step, Extent, max(0, Safe - First)>;
  return map_fragment(
      Fragment<T, Rows, Cols>{from.rows, {from.cols[First], from.cols.step, from.cols.extent}, {}},
      [&](const T&, int i, int j) { return from.at[i][First + j]; });
}

/// Writes that to c, rounding once. Many sums go in parts, since c's old values need registers too.
template <int MostBytes = 256, class Scale, class Sums, class C, class Part = Everywhere>
INLAY_DEVICE void update_fragment(Scale alpha, const Sums& sums, Scale beta, const C& c, Part part = {}) {
  constexpr int cols = Sums::Cols::count;
  constexpr int half = round_up(cols / 2, Sums::Cols::run);
  if constexpr (sizeof(sums.at) > MostBytes && half > 0 && half < cols) {
    update_fragment<128>(alpha, some_columns<0, half>(sums), beta, c, part);
    update_fragment<128>(alpha, some_columns<half, cols - half>(sums), beta, c, part);
  } else {
    store_fragment(scaled_sum(alpha, sums, beta, c, part), c, part);
  }
}

}  // namespace inlay::detail
