// Triangular solves.
#pragma once

#include "../tile/elementwise.cuh"
#include "panel_product.cuh"
#include "substitute.cuh"

namespace inlay {
namespace detail {

/// Solves a panel of rows at a time, and subtracts it from those that wait.
template <class S, class T, class A, class B>
INLAY_DEVICE void trsm_by_panels(const S& scope, T alpha, const A& a, const B& b, bool wanted) {
  constexpr int order = bound_of<typename B::Rows>;
  constexpr int width = panel_width<S, T, order>();
  const int panels = pieces_in<width>(b.rows());
  INLAY_NO_UNROLL
  for (int step = 0; step < panels; ++step) {
    const Panel<width, typename B::Rows> panel{in_turn<A>(step, panels) * width, b.rows()};
    const auto solved = some_rows(b, panel.first(), panel.size());
    substitute(scope, alpha,
               a.of(submatrix(a.whole, panel.first(), panel.first(), panel.size(), panel.size())), solved,
               wanted);
    if (A::is_lower ? panel.after() <= 0 : panel.start == 0) return;
    scope.sync();
    if (!wanted) {
      // Nothing is subtracted.
    } else if constexpr (A::is_lower) {
      subtract_product<order>(
          scope, submatrix(a.whole, panel.end(), panel.first(), panel.after(), Int<width>{}),
          some_rows(b, panel.first(), Int<width>{}), alpha, some_rows(b, panel.end(), panel.after()));
    } else {
      subtract_product<order>(scope, submatrix(a.whole, Int<0>{}, panel.first(), panel.first(), panel.size()),
                              solved, alpha, some_rows(b, Int<0>{}, panel.first()));
    }
    scope.sync();
    alpha = convert<T>(1);
  }
}

/// b = alpha·a⁻¹·b, without the closing barrier. `wanted` is as for substitute().
template <class S, class A, class B>
INLAY_DEVICE void solve_triangle(const S& scope, const A& a, const B& b, bool wanted = true,
                                 typename B::Value alpha = convert<typename B::Value>(1)) {
  check_barrier<S>();
  check_right_sides<typename A::Whole, B>();
  const auto n = common_extent(order_of(a.whole), b.rows());
  [[maybe_unused]] const auto sides = with_extents(b, n, b.cols());
  constexpr int rows = bound_of<decltype(n)>;
  constexpr int cols = bound_of<typename B::Cols>;
  if constexpr (rows > 0 && cols > 0) {
    if (n <= 0 || b.cols() <= 0) return;
    if constexpr (can_substitute<S, typename B::Value>(rows, cols)) {
      substitute(scope, alpha, a, sides, wanted);
    } else {
      trsm_by_panels(unsynced(scope), alpha, a, sides, wanted);
    }
  }
}

}  // namespace detail

/// Solves a·x = alpha·b for a triangle `a`, and leaves x in b. With alpha = 0, nothing is read.
template <class S, class Alpha, class A, class B,
          detail::Require<detail::is_scope<S> && !detail::is_triangle<B>> = 0>
INLAY_DEVICE void trsm(const S& scope, const Alpha& alpha, const A& a, const B& b) {
  static_assert(detail::is_triangle<A>, "Say which triangle holds the matrix: pass lower(a) or upper(a).");
  using T = typename B::Value;
  if (detail::is_zero(convert<T>(alpha))) {
    detail::for_each_position<B>(scope, b.rows(), b.cols(),
                                 [&](int row, int col) { detail::put(b, row, col, T{}); });
  } else {
    detail::solve_triangle(scope, a, b, true, convert<T>(alpha));
  }
  scope.finish();
}

/// Solves x·a = alpha·b.
template <class S, class Alpha, class B, class A,
          detail::Require<detail::is_scope<S> && detail::is_triangle<A>> = 0>
INLAY_DEVICE void trsm(const S& scope, const Alpha& alpha, const B& b, const A& a) {
  trsm(scope, alpha, transposed(a), transposed(b));
}

/// Solves a·x = b for a triangle `a` and a vector b, and leaves x in b.
template <class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void trsv(const S& scope, const A& a, const B& b) {
  static_assert(detail::is_one<typename B::Cols>, "trsv takes b from inlay::vector: use trsm for matrices.");
  trsm(scope, 1, a, b);
}

}  // namespace inlay
