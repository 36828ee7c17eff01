// Shares out the elements of views that have one shape.
#pragma once

#include "copy.cuh"
#include "multiply.cuh"

namespace inlay::detail {

template <class S, class Rows, class Cols, class F>
INLAY_DEVICE void for_each_down(const S& scope, Rows rows, Cols cols, const F& f) {
  constexpr i64 most = i64{bound_of<Rows>} * bound_of<Cols>;
  // Unrolled, so that views of a thread's own arrays stay in registers.
  constexpr bool is_short = most <= (S::static_size == 1 ? 256 : 8 * S::static_size);
  [[maybe_unused]] constexpr int unrolled =
      is_short ? max(1, static_cast<int>(ceil_div<i64>(most, max(1, S::static_size)))) : 1;
  if constexpr (most > 0) {
    const u32 count = static_cast<u32>(rows) * static_cast<u32>(cols);
    INLAY_UNROLL_BY(unrolled)
    for (auto index = static_cast<u32>(scope.rank()); index < count; index += scope.size()) {
      const u32 col = is_one<Cols> ? 0 : quotient(index, rows);
      f(static_cast<int>(index - col * static_cast<u32>(rows)), static_cast<int>(col));
    }
  }
}

/// Calls f(row, col) once for each of rows × cols positions. Neighbouring threads get neighbours in V's
/// memory.
template <class V, class S, class Rows, class Cols, class F>
INLAY_DEVICE void for_each_position(const S& scope, Rows rows, Cols cols, const F& f) {
  if constexpr (runs_across<V>()) {
    for_each_down(scope, cols, rows, [&](int col, int row) { f(row, col); });
  } else {
    for_each_down(scope, rows, cols, f);
  }
}

template <class X, class Y>
inline constexpr bool may_match =
    may_be_equal<typename X::Rows, typename Y::Rows>&& may_be_equal<typename X::Cols, typename Y::Cols>;

/// The same for the positions that three views share, in the order of the last.
template <class S, class X, class Y, class Z, class F>
INLAY_DEVICE void for_each_element(const S& scope, const X& x, const Y& y, const Z& z, const F& f) {
  static_assert(may_match<X, Y> && may_match<X, Z> && may_match<Y, Z>,
                "An element-wise routine takes views of one shape: check the sizes, or use transposed().");
  for_each_position<Z>(scope, common_extent(common_extent(x.rows(), y.rows()), z.rows()),
                       common_extent(common_extent(x.cols(), y.cols()), z.cols()), f);
}

}  // namespace inlay::detail
