// One triangle of a view or of a batch. A routine that takes one touches nothing outside it.
#pragma once

#include "batch.hpp"

namespace inlay {
namespace detail {

/// With `Unit`, the diagonal counts as ones and is not touched either.
template <class V, bool Lower, bool Unit>
struct Triangle : ViewBase {
  using Whole = V;
  static constexpr bool is_lower = Lower;
  static constexpr bool is_unit = Unit;

  V whole;

  /// Whether the element is stored.
  INLAY_FN static constexpr bool holds(int row, int col) { return row == col ? !Unit : (row > col) == Lower; }

  /// The same triangle of another view.
  template <class W>
  INLAY_FN static constexpr Triangle<W, Lower, Unit> of(const W& view) {
    return {{}, view};
  }
  INLAY_FN constexpr auto operator[](i64 item) const { return of(whole[item]); }
};

template <class T>
inline constexpr bool is_triangle = false;
template <class V, bool Lower, bool Unit>
inline constexpr bool is_triangle<Triangle<V, Lower, Unit>> = true;

template <class V>
using RequireMatrices = Require<is_view<V> || is_batch<V>>;

}  // namespace detail

template <class V, detail::RequireMatrices<V> = 0>
INLAY_FN constexpr detail::Triangle<V, true, false> lower(const V& view) {
  return {{}, view};
}
template <class V, detail::RequireMatrices<V> = 0>
INLAY_FN constexpr detail::Triangle<V, false, false> upper(const V& view) {
  return {{}, view};
}
template <class V, detail::RequireMatrices<V> = 0>
INLAY_FN constexpr detail::Triangle<V, true, true> unit_lower(const V& view) {
  return {{}, view};
}
template <class V, detail::RequireMatrices<V> = 0>
INLAY_FN constexpr detail::Triangle<V, false, true> unit_upper(const V& view) {
  return {{}, view};
}

template <class V, bool Lower, bool Unit>
INLAY_FN constexpr auto transposed(const detail::Triangle<V, Lower, Unit>& triangle) {
  return detail::Triangle<V, !Lower, Unit>::of(transposed(triangle.whole));
}

template <class V, bool Lower, bool Unit>
INLAY_FN constexpr auto conjugated(const detail::Triangle<V, Lower, Unit>& triangle) {
  return triangle.of(conjugated(triangle.whole));
}

}  // namespace inlay
