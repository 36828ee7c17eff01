// How the solvers cut a matrix into panels, and hold one in registers.
#pragma once

#include "../core/triangle.hpp"
#include "../ptx/opaque.cuh"
#include "../tile/lanes.cuh"
#include "../tile/multiply.cuh"

namespace inlay::detail {

template <class S>
using LanesOf = decltype(lanes_of(declval<S>()));

/// The values of type T that a thread of this scope may hold. Where only one warp of several works, they
/// would all pay for its registers.
template <class S, class T>
inline constexpr int most_held = (is_lanes<S>                                  ? 128
                                  : room_for(S::static_size, 0) == Room::ample ? 64
                                                                               : 32) *
                                 4 / static_cast<int>(sizeof(T));

/// Beyond this order, unrolled code outgrows the instruction cache, and a loop over panels is faster.
inline constexpr int largest_unrolled = 40;

/// The width of a panel of a matrix of at most `Order` rows. Wide ones make fewer passes over the matrix, but
/// take four times the code.
template <class S, class T, int Order>
INLAY_FN constexpr int panel_width() {
  constexpr int lanes = LanesOf<S>::static_size;
  constexpr int most = min<int>(most_held<S, T>, 256 / sizeof(T));
  int width = Order > 96 && S::static_size > warp_size ? 32 : 16;
  // A block of unknown size may have 1,024 threads, and so 64 registers each.
  if (S::static_size == 0)
    width = min<int>(width, (Order == unbounded && sizeof(T) == 4 ? 32 : 64) / sizeof(T));
  while (width * ceil_div(width, lanes) > most) width /= 2;
  return width;
}

/// Lanes take rows in turn. A lone thread takes them in runs, which it can load at once.
template <int Bound, class V, class L, class Extent>
INLAY_DEVICE auto rows_by_lane(const L& lanes, Extent extent) {
  constexpr int size = L::static_size;
  constexpr int run = size == 1 ? min(width_down<V>, power_of_two_in(Bound)) : 1;
  return thread_axis<ceil_div(Bound, size), run>(lanes.rank(), Int<size>{}, extent);
}

/// `Count` adjacent columns, in runs that V can load at once.
template <int Count, class V, class Extent>
INLAY_DEVICE auto columns_from(int first, Extent extent) {
  constexpr int run = min(width_across<V>, power_of_two_in(Count));
  constexpr int safe = divides<Count, Extent> ? Count : 0;
  return Axis<Count, run, Int<run>, Extent, safe>{first, {}, extent};
}

/// One panel of a side of length `n`, and what follows it.
template <int Width, class N>
struct Panel {
  static constexpr int divisor = min(Width, divisor_of<N>);
  int start;
  N n;

  INLAY_DEVICE auto first() const { return multiple_of<Width>(start); }
  INLAY_DEVICE auto size() const { return clip<Width>(n, start); }
  INLAY_DEVICE auto end() const { return multiple_of<Width>(start + Width); }
  INLAY_DEVICE auto from_here() const { return multiple_of<divisor>(static_cast<int>(n) - start); }
  INLAY_DEVICE auto after() const { return multiple_of<divisor>(static_cast<int>(n) - start - Width); }
};

template <class I>
INLAY_DEVICE I renewed(I integer) {
  if constexpr (is_static<I>) {
    return integer;
  } else {
    return I{ptx::opaque(static_cast<typename Facts<I>::Value>(integer))};
  }
}

/// The same view. The multiples of its strides that a step needs are worked out again, instead of being kept
/// in registers through every other step.
template <class V>
INLAY_DEVICE V afresh(const V& view) {
  if constexpr (is_strided<typename V::LayoutType>) {
    const auto& layout = view.layout();
    return V(view.data(),
             {layout.rows(), layout.cols(), renewed(layout.row_stride), renewed(layout.col_stride)},
             view.map());
  } else {
    return view;
  }
}

template <class V, class Row, class Rows>
INLAY_DEVICE auto some_rows(const V& view, Row first, Rows count) {
  return submatrix(view, first, Int<0>{}, count, view.cols());
}

/// The order of a square matrix that a solver can take.
template <class A>
INLAY_DEVICE auto order_of(const A& a) {
  static_assert(is_view<A>, "A device routine takes one matrix: index the batch, or use inlay::matrix.");
  static_assert(is_field<typename A::Value> && is_same<Native<typename A::Element>, typename A::Value>,
                "Solvers take float, double and their complex forms: copy() other types into one of those.");
  static_assert(may_be_equal<typename A::Rows, typename A::Cols>,
                "The matrix must be square: take a submatrix().");
  return common_extent(a.rows(), a.cols());
}

template <class A, class B>
INLAY_DEVICE constexpr auto check_right_sides() {
  static_assert(is_view<B> && may_be_equal<typename A::Rows, typename B::Rows>,
                "The right-hand sides must have the matrix's rows: check the shapes, or use transposed().");
  static_assert(
      is_same<typename A::Value, typename B::Value> || is_same<Complex<typename A::Value>, typename B::Value>,
      "The right-hand sides must have the matrix's type, or its complex form.");
}

}  // namespace inlay::detail
