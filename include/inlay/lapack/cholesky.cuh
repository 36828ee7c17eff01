// Cholesky's factorization of a positive definite matrix, and solves with it.
#pragma once

#include "../blas/trsm.cuh"
#include "cholesky_panel.cuh"

namespace inlay {
namespace detail {

template <class S, class A, class Rule>
INLAY_DEVICE void cholesky_by_panels(const S& scope, const A& a, const Rule& rule) {
  using T = typename A::Value;
  constexpr int order = bound_of<typename A::Rows>;
  constexpr int width = panel_width<S, T, order>();
  INLAY_NO_UNROLL
  for (Panel<width, typename A::Rows> panel{0, a.rows()};; panel.start += width) {
    cholesky_of_block(scope, submatrix(a, panel.first(), panel.first(), panel.size(), panel.size()), rule);
    if (panel.after() <= 0) return;
    scope.sync();
    const auto top = submatrix(a, panel.first(), panel.first(), Int<width>{}, Int<width>{});
    const auto below = submatrix(a, panel.end(), panel.first(), panel.after(), Int<width>{});
    substitute_by_threads(scope, convert<T>(1), lower(conjugated(top)), transposed(below), rule);
    scope.sync();
    subtract_product<order, true>(scope, below, conjugated(transposed(below)), 1,
                                  submatrix(a, panel.end(), panel.end(), panel.after(), panel.after()));
    scope.sync();
  }
}

/// Factors the lower triangle of `whole`, and returns info. It omits the closing barrier.
template <class S, class A, class Rule>
INLAY_DEVICE int cholesky(const S& scope, const A& whole, const Rule& rule) {
  check_barrier<S>();
  const auto n = order_of(whole);
  constexpr int bound = bound_of<decltype(n)>;
  if constexpr (bound == 0) {
    return 0;
  } else {
    if (n <= 0) return 0;
    const auto a = with_extents(whole, n, n);
    constexpr int most = sizeof(typename A::Value) == 4 ? largest_unrolled : warp_size;
    constexpr bool fits = bound <= most && held_of_triangle(min(bound, most), LanesOf<S>::static_size) <=
                                               most_held<S, typename A::Value>;
    int good = 0;
    if constexpr (fits && is_lanes<S>) {
      good = cholesky_in_registers(scope, a, rule);
    } else {
      if constexpr (fits) {
        cholesky_of_block(scope, a, rule);
      } else {
        cholesky_by_panels(unsynced(scope), a, rule);
      }
      scope.sync();
      if (real_part(get(a, n - 1, n - 1)) > 0) return 0;
      INLAY_NO_UNROLL
      for (int j = 0; j < n; ++j) good += real_part(get(a, j, j)) > 0 ? 1 : 0;
    }
    return good == n ? 0 : good + 1;
  }
}

/// The lower triangle L of a = L·Lᴴ, from either stored triangle.
template <class A>
INLAY_DEVICE auto lower_factor(const A& a) {
  static_assert(is_triangle<A>, "Say which triangle holds the matrix: pass lower(a) or upper(a).");
  static_assert(!A::is_unit, "Cholesky needs the diagonal: pass lower(a) or upper(a).");
  if constexpr (A::is_lower) {
    return a;
  } else {
    return conjugated(transposed(a));
  }
}

template <class S, class L, class B>
INLAY_DEVICE void solve_cholesky(const S& scope, const L& l, const B& b, bool wanted) {
  solve_triangle(scope, l, b, wanted);
  scope.sync();
  solve_triangle(scope, conjugated(transposed(l)), b, wanted);
}

template <class A>
INLAY_DEVICE auto pivot_rule(const A& /*a*/, PivotFloor floor) {
  using R = RealOf<typename A::Value>;
  const R least = min(max(static_cast<R>(floor.value), Limits<R>::least_normal), Limits<R>::largest);
  return PivotRule<R>{floor.value > 0 ? square_root(least) : 0};
}

}  // namespace detail

/// Replaces lower(a) by L, where a = L·Lᴴ, or upper(a) by Lᴴ. Returns 0, or the 1-based index of the first
/// pivot that is not positive and finite; from there on the factor holds NaN.
template <class S, class A, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int potrf(const S& scope, const A& a, PivotFloor floor = {}) {
  const auto whole = detail::lower_factor(a).whole;
  const int info = detail::cholesky(scope, whole, detail::pivot_rule(whole, floor));
  scope.finish();
  return info;
}

/// Solves a·x = b with potrf's factor, and leaves x in b.
template <class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void potrs(const S& scope, const A& factor, const B& b) {
  detail::solve_cholesky(scope, detail::lower_factor(factor), b, true);
  scope.finish();
}

/// potrf and then, if that returns 0, potrs.
template <class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int posv(const S& scope, const A& a, const B& b, PivotFloor floor = {}) {
  const int info = potrf(unsynced(scope), a, floor);
  if constexpr (detail::is_lanes<S>) scope.sync();
  detail::solve_cholesky(scope, detail::lower_factor(a), b, info == 0);
  scope.finish();
  return info;
}

}  // namespace inlay
