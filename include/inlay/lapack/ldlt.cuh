// The factorization A = L·D·Lᴴ of a symmetric or Hermitian matrix, without pivoting, and its solve.
#pragma once

#include "../blas/trsm.cuh"

namespace inlay {
namespace detail {

/// The view whose lower triangle holds the matrix, or the factors.
template <class S, class A>
INLAY_DEVICE auto ldlt_operand(const A& a) {
  check_barrier<S>();
  static_assert(is_triangle<A>, "LDLT takes one triangle of the matrix: pass lower(a) or upper(a).");
  static_assert(!A::is_unit, "LDLT keeps D on the diagonal: pass lower(a) or upper(a).");
  const auto n = order_of(a.whole);
  const auto square = with_extents(a.whole, n, n);
  if constexpr (A::is_lower) {
    return square;
  } else {
    return conjugated(transposed(square));
  }
}

/// The rows of b that a solve takes, since a clipped tile shortens the other operands.
template <class A, class B>
INLAY_DEVICE auto ldlt_sides(const A& a, const B& b) {
  check_right_sides<A, B>();
  return with_extents(b, common_extent(a.rows(), b.rows()), b.cols());
}

/// sum − l·conj(w).
template <class T>
INLAY_DEVICE T less_product(T sum, T l, T w) {
  return multiply_add(-l, conjugate(w), sum);
}

template <class R>
INLAY_DEVICE int first_failure(int info, R pivot, int step) {
  return info == 0 && !(magnitude(pivot) > 0) ? step + 1 : info;
}

// The three forms below round alike. Each element loses l(i, k)·conj(l(j, k)·d(k)) in the order of k.

/// Unrolled, so that a thread's own array stays in registers.
template <int N, class A>
INLAY_DEVICE int ldlt_in_thread(const A& a) {
  using T = typename A::Value;
  T m[N][N];
  int info = 0;
  INLAY_UNROLL
  for (int j = 0; j < N; ++j) {
    INLAY_UNROLL
    for (int i = j; i < N; ++i) m[j][i] = get(a, i, j);
  }
  INLAY_UNROLL
  for (int k = 0; k < N; ++k) {
    const auto d = real_part(m[k][k]);
    const Divisor<RealOf<T>> divisor(d);
    info = first_failure(info, d, k);
    put(a, k, k, convert<T>(d));
    INLAY_UNROLL
    for (int i = k + 1; i < N; ++i) {
      m[k][i] = divisor.divide(m[k][i]);
      put(a, i, k, m[k][i]);
      INLAY_UNROLL
      for (int j = k + 1; j <= i; ++j) m[j][i] = less_product(m[j][i], m[k][i], multiply(m[k][j], d));
    }
  }
  return info;
}

/// Each of the first N lanes holds a row.
template <int N, class L, class A>
INLAY_DEVICE int ldlt_in_lanes(const L& lanes, const A& a) {
  using T = typename A::Value;
  const int i = lanes.rank();
  T row[N];
  int info = 0;
  INLAY_UNROLL
  for (int j = 0; j < N; ++j) row[j] = j <= i && i < N ? get(a, i, j) : T{};
  INLAY_UNROLL
  for (int k = 0; k < N; ++k) {
    const auto d = from_lane(lanes, real_part(row[k]), k);
    info = first_failure(info, d, k);
    const T l = Divisor<RealOf<T>>(d).divide(row[k]);
    const T w = multiply(l, d);
    if (k <= i && i < N) put(a, i, k, i == k ? convert<T>(d) : l);
    INLAY_UNROLL
    for (int j = k + 1; j < N; ++j) row[j] = less_product(row[j], l, from_lane(lanes, w, j));
  }
  return info;
}

/// One barrier a column: a row's thread keeps its diagonal element up to date, so the next pivot is ready.
template <class S, class A>
INLAY_DEVICE int ldlt_in_place(const S& scope, const A& a) {
  using T = typename A::Value;
  const int n = static_cast<int>(a.rows());
  int info = 0;
  if constexpr (is_complex<T>) {
    if (n > 0 && scope.rank() == 0) put(a, 0, 0, convert<T>(real_part(get(a, 0, 0))));
    scope.sync();
  }
  INLAY_NO_UNROLL
  for (int j = 0; j < n; ++j) {
    if (j > 0) scope.sync();
    const auto d = real_part(get(a, j, j));
    info = first_failure(info, d, j);
    INLAY_NO_UNROLL
    for (int i = j + 1 + scope.rank(); i < n; i += scope.size()) {
      const Divisor<RealOf<T>> divisor(d);
      const T diagonal = get(a, i, i);
      T sum = get(a, i, j);
      INLAY_UNROLL_BY(4)
      for (int k = 0; k < j; ++k)
        sum = less_product(sum, get(a, i, k), multiply(get(a, j, k), real_part(get(a, k, k))));
      const T l = divisor.divide(sum);
      put(a, i, j, l);
      put(a, i, i, convert<T>(real_part(less_product(diagonal, l, multiply(l, d)))));
    }
  }
  return info;
}

template <class S, class A>
INLAY_DEVICE int ldlt_unpivoted(const S& scope, const A& a) {
  constexpr int n = is_static<typename A::Rows> ? bound_of<typename A::Rows> : 0;
  constexpr bool fits = n > 0 && n <= LanesOf<S>::static_size && n <= most_held<S, typename A::Value>;
  if constexpr (S::static_size == 1 && n > 0 && n <= 12) {
    return ldlt_in_thread<n>(a);
  } else if constexpr (fits && is_lanes<S>) {
    return ldlt_in_lanes<n>(lanes_of(scope), a);
  } else {
    if constexpr (fits) {
      if (scope.size() >= warp_size) {
        if (scope.rank() < warp_size) ldlt_in_lanes<n>(lanes_of(scope), a);
        scope.sync();
        int info = 0;
        for (int k = 0; k < n; ++k) info = first_failure(info, real_part(get(a, k, k)), k);
        return info;
      }
    }
    return ldlt_in_place(scope, a);
  }
}

/// b = L⁻ᴴ·D⁻¹·L⁻¹·b, where divide(row, col) applies D⁻¹ at one element. It has no closing barrier.
template <class S, class L, class B, class Divide>
INLAY_DEVICE void ldlt_substitute(const S& scope, const L& l, const B& b, const Divide& divide) {
  trsm(unsynced(scope), 1, unit_lower(l), b);
  scope.sync();
  for_each_position<B>(scope, b.rows(), b.cols(), divide);
  scope.sync();
  trsm(unsynced(scope), 1, unit_upper(conjugated(transposed(l))), b);
}

template <class A, class B>
INLAY_DEVICE void divide_by_pivot(const A& a, const B& b, int row, int col) {
  put(b, row, col, Divisor<RealOf<typename A::Value>>(real_part(get(a, row, row))).divide(get(b, row, col)));
}

}  // namespace detail

/// Overwrites lower(a) with D on the diagonal and the unit L below it, or upper(a) with D and Lᴴ. Returns 0,
/// or the 1-based position of the first pivot that is zero or NaN, from which on the factors are not finite.
template <class S, class A, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int ldlt(const S& scope, const A& a) {
  const int info = detail::ldlt_unpivoted(scope, detail::ldlt_operand<S>(a));
  scope.finish();
  return info;
}

/// b = A⁻¹·b, from what ldlt(scope, a) left.
template <class S, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ldlt_solve(const S& scope, const A& factors, const B& b) {
  using namespace detail;
  const auto a = ldlt_operand<S>(factors);
  const auto x = ldlt_sides(a, b);
  ldlt_substitute(scope, a, x, [&](int row, int col) { divide_by_pivot(a, x, row, col); });
  scope.finish();
}

}  // namespace inlay
