// LU with partial pivoting, and solves and the inverse with it. Pivots are 1-based, as in LAPACK.
#pragma once

#include "../blas/trsm.cuh"
#include "lu_panel.cuh"

namespace inlay {
namespace detail {

template <class S, class A, class P>
INLAY_DEVICE void lu_by_panels(const S& scope, const A& a, const P& pivots) {
  using T = typename A::Value;
  constexpr int order = bound_of<typename A::Rows>;
  constexpr int width = min(panel_width<S, T, order>(), order <= 128 ? 16 : 32);
  INLAY_NO_UNROLL
  for (Panel<width, typename A::Rows> panel{0, a.rows()};; panel.start += width) {
    lu_of_panel<order>(scope, submatrix(a, panel.first(), panel.first(), panel.from_here(), panel.size()),
                       pivots, panel.start);
    scope.sync();
    swap_rows_beside(scope, afresh(a), pivots, panel);
    if (panel.after() <= 0) return;
    scope.sync();
    const auto right = submatrix(a, panel.first(), panel.end(), Int<width>{}, panel.after());
    substitute_by_threads(scope, convert<T>(1),
                          unit_lower(submatrix(a, panel.first(), panel.first(), Int<width>{}, Int<width>{})),
                          right);
    scope.sync();
    subtract_product<order>(scope, submatrix(a, panel.end(), panel.first(), panel.after(), Int<width>{}),
                            right, 1, submatrix(a, panel.end(), panel.end(), panel.after(), panel.after()));
    scope.sync();
  }
}

/// Returns info, and omits the closing barrier.
template <class S, class A, class P>
INLAY_DEVICE int lu(const S& scope, const A& whole, const P& pivots) {
  check_barrier<S>();
  const auto n = order_of(whole);
  check_pivots<P, decltype(n)>();
  constexpr int bound = bound_of<decltype(n)>;
  if constexpr (bound == 0) {
    return 0;
  } else {
    if (n <= 0) return 0;
    const auto a = with_extents(whole, n, n);
    constexpr int order = min(bound, warp_size);
    constexpr int count = ceil_div(order, LanesOf<S>::static_size);
    constexpr bool fits = bound == order && count <= 8 && count * order <= most_held<S, typename A::Value>;
    if constexpr (fits && is_lanes<S>) {
      return lu_by_lanes<order>(scope, a, pivots, 0);
    } else {
      if constexpr (fits) {
        lu_of_panel<order>(scope, a, pivots, 0);
      } else {
        lu_by_panels(unsynced(scope), a, pivots);
      }
      scope.sync();
      int info = 0;
      INLAY_UNROLL_BY(4)
      for (int j = n - 1; j >= 0; --j) info = is_zero(get(a, j, j)) ? j + 1 : info;
      return info;
    }
  }
}

template <class S, class A, class P, class B>
INLAY_DEVICE void solve_lu(const S& scope, const A& lu, const P& pivots, const B& b, bool wanted) {
  const auto n = order_of(lu);
  check_pivots<P, decltype(n)>();
  if (wanted) swap_rows(scope, b, pivots, 0, n);
  scope.sync();
  solve_triangle(scope, unit_lower(lu), b, wanted);
  scope.sync();
  solve_triangle(scope, upper(lu), b, wanted);
}

}  // namespace detail

/// Replaces a by L and U, where P·a = L·U and L has ones on its diagonal. Row k was swapped with row
/// pivots(k) - 1. Returns 0, or the 1-based index of the first zero on U's diagonal.
template <class S, class A, class P, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int getrf(const S& scope, const A& a, const P& pivots) {
  const int info = detail::lu(scope, a, pivots);
  scope.finish();
  return info;
}

/// Solves a·x = b with getrf's results, and leaves x in b.
template <class S, class A, class P, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void getrs(const S& scope, const A& lu, const P& pivots, const B& b) {
  detail::solve_lu(scope, lu, pivots, b, true);
  scope.finish();
}

/// Solves aᵀ·x = b with them. For aᴴ, pass conjugated(lu).
template <class S, class A, class P, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void getrs_transposed(const S& scope, const A& lu, const P& pivots, const B& b) {
  const auto n = detail::order_of(lu);
  detail::check_pivots<P, decltype(n)>();
  detail::solve_triangle(scope, transposed(upper(lu)), b);
  scope.sync();
  detail::solve_triangle(scope, transposed(unit_lower(lu)), b);
  scope.sync();
  detail::swap_rows<true>(scope, b, pivots, 0, n);
  scope.finish();
}

/// getrf and then, if that returns 0, getrs.
template <class S, class A, class P, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int gesv(const S& scope, const A& a, const P& pivots, const B& b) {
  const int info = detail::lu(scope, a, pivots);
  if constexpr (detail::is_lanes<S>) scope.sync();
  detail::solve_lu(scope, a, pivots, b, info == 0);
  scope.finish();
  return info;
}

/// out = a⁻¹, by gesv on the identity. So it leaves getrf's results in `a` and `pivots`.
template <class S, class A, class P, class Out, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int inverse(const S& scope, const A& a, const P& pivots, const Out& out) {
  static_assert(detail::may_be_equal<typename A::Cols, typename Out::Cols>,
                "The inverse has the matrix's shape: check the output's columns.");
  detail::for_each_position<Out>(scope, out.rows(), out.cols(), [&](int row, int col) {
    detail::put(out, row, col, convert<typename Out::Value>(row == col ? 1 : 0));
  });
  return gesv(scope, a, pivots, out);
}

}  // namespace inlay
