// P·A·Pᵀ = L·D·Lᴴ with Bunch and Kaufman's pivoting, where D has blocks of order 1 and 2, and its solve.
//
// Counting from 1, pivots(k) = p > 0 is a block of order 1, before which rows and columns k and p were
// exchanged. pivots(k) = pivots(k + 1) = −p is a block of order 2, before which k + 1 and p were. An exchange
// takes in the earlier columns of L. A block of order 2 keeps its element (k + 1, k) where L has a zero.
#pragma once

#include "../tile/reduce.cuh"
#include "ldlt.cuh"
#include "pivots.cuh"

namespace inlay {
namespace detail {

/// Solves with the block of order 2 that starts at (k, k). Dividing by its off-diagonal element, which is
/// large, keeps the determinant in range.
template <class T>
class PivotBlock {
 public:
  template <class A>
  INLAY_DEVICE PivotBlock(const A& a, int k)
      : by_corner_(get(a, k + 1, k)),
        first_(conjugate(by_corner_.divide(real_part(get(a, k, k))))),
        second_(by_corner_.divide(real_part(get(a, k + 1, k + 1)))),
        determinant_(real_part(multiply_add(first_, second_, convert<T>(-1)))),
        by_determinant_(determinant_) {}

  /// Of the scaled block.
  INLAY_DEVICE RealOf<T> determinant() const { return determinant_; }

  template <class X>
  INLAY_DEVICE void solve(X& x, X& y) const {
    const X top = conjugate(by_corner_.divide(conjugate(x)));
    const X bottom = by_corner_.divide(y);
    x = by_determinant_.divide(multiply_add(second_, top, -bottom));
    y = by_determinant_.divide(multiply_add(first_, bottom, -top));
  }

 private:
  Divisor<T> by_corner_;
  T first_;
  T second_;
  RealOf<T> determinant_;
  Divisor<RealOf<T>> by_determinant_;
};

struct PivotChoice {
  int order;
  int row;  ///< Goes to the block's last place.
};

/// Every thread makes the same choice. It synchronises if it has read beyond column k.
template <class S, class A>
INLAY_DEVICE PivotChoice choose_pivot(const S& scope, const A& a, int n, int k) {
  using R = RealOf<typename A::Value>;
  constexpr auto alpha = static_cast<R>(0.6403882032022076);  // (1 + √17) / 8 bounds the growth best
  if (k + 1 == n) return {1, k};
  const R diagonal = magnitude(real_part(get(a, k, k)));
  const auto below = argmax(scope, n - k - 1, [&](int i) { return get(a, k + 1 + i, k); });
  const int p = k + 1 + below.index;
  const R in_column = below.magnitude;
  if (!(diagonal < alpha * in_column)) return {1, k};

  const auto off_diagonal = [&](int i) { return k + i < p ? get(a, p, k + i) : get(a, k + i + 1, p); };
  const R in_row = argmax(scope, n - k - 1, off_diagonal).magnitude;
  const R other = magnitude(real_part(get(a, p, p)));
  scope.sync();
  if (diagonal > 0 && diagonal >= alpha * in_column * (in_column / in_row)) return {1, k};
  return {other >= alpha * in_row ? 1 : 2, p};
}

/// Exchanges rows and columns k and p > k, within the lower triangle.
template <class S, class A>
INLAY_DEVICE void exchange_symmetric(const S& scope, const A& a, int n, int k, int p) {
  INLAY_NO_UNROLL
  for (int t = scope.rank(); t < n; t += scope.size()) {
    // Thread k takes the two diagonal elements. For thread p, both places are (p, k).
    const int row = max(t, k);
    const int other_col = t == k ? p : t == p ? k : min(t, p);
    const bool is_mirrored = k < t && t <= p;
    const auto x = get(a, row, min(t, k));
    const auto y = get(a, max(t, p), other_col);
    put(a, row, min(t, k), is_mirrored ? conjugate(y) : y);
    put(a, max(t, p), other_col, is_mirrored ? conjugate(x) : x);
  }
  scope.sync();
}

/// Eliminates with the block of `Order` at k. multipliers(l) turns a row's elements under it into L's.
template <int Order, class S, class A, class Multipliers>
INLAY_DEVICE void eliminate_block(const S& scope, const A& a, int n, int k, const Multipliers& multipliers) {
  using T = typename A::Value;
  // Neighbouring threads take rows, and warps take columns.
  const int down = min<int>(scope.size(), warp_size);
  const int across = max(1, scope.size() / warp_size);
  const int first = k + Order;
  const int group = scope.size() <= warp_size ? 0 : scope.rank() / warp_size;
  const auto row_of_l = [&](int i, T(&l)[Order]) {
    INLAY_UNROLL
    for (int c = 0; c < Order; ++c) l[c] = get(a, i, k + c);
    multipliers(l);
  };
  INLAY_NO_UNROLL
  for (int i = first + scope.rank() % warp_size; i < n && group < across; i += down) {
    if (first + group > i) continue;
    T l[Order];
    row_of_l(i, l);
    // A batch is read before any of it is written, so that its loads overlap.
    constexpr int batch = 4;
    INLAY_NO_UNROLL
    for (int start = first + group; start <= i; start += batch * across) {
      T sums[batch];
      INLAY_UNROLL
      for (int e = 0; e < batch; ++e) {
        const int j = start + e * across <= i ? start + e * across : start;
        sums[e] = get(a, i, j);
        INLAY_UNROLL
        for (int c = 0; c < Order; ++c) sums[e] = less_product(sums[e], l[c], get(a, j, k + c));
      }
      INLAY_UNROLL
      for (int e = 0; e < batch; ++e) {
        if (start + e * across <= i) put(a, i, start + e * across, sums[e]);
      }
    }
  }
  // The next step reads nothing that follows this barrier until it has passed another.
  scope.sync();
  INLAY_NO_UNROLL
  for (int i = first + scope.rank(); i < n; i += scope.size()) {
    T l[Order];
    row_of_l(i, l);
    INLAY_UNROLL
    for (int c = 0; c < Order; ++c) put(a, i, k + c, l[c]);
  }
}

template <class S, class A, class P>
INLAY_DEVICE int ldlt_pivoted(const S& scope, const A& a, const P& pivots) {
  using T = typename A::Value;
  const int n = static_cast<int>(a.rows());
  int info = 0;
  INLAY_NO_UNROLL
  for (int k = 0; k < n;) {
    const PivotChoice choice = choose_pivot(scope, a, n, k);
    const int last = k + choice.order - 1;
    if (choice.row != last) exchange_symmetric(scope, a, n, last, choice.row);
    if (scope.rank() == 0) {
      put(pivots, k, 0, choice.order == 1 ? choice.row + 1 : -choice.row - 1);
      if (choice.order == 2) put(pivots, last, 0, -choice.row - 1);
    }
    if (choice.order == 2) {
      const PivotBlock<T> block(a, k);
      info = first_failure(info, block.determinant(), k);
      eliminate_block<2>(scope, a, n, k, [&](T(&l)[2]) {
        T x = conjugate(l[0]);
        T y = conjugate(l[1]);
        block.solve(x, y);
        l[0] = conjugate(x);
        l[1] = conjugate(y);
      });
    } else {
      const auto d = real_part(get(a, k, k));
      info = first_failure(info, d, k);
      // Under a zero pivot the column is zero already.
      const Divisor<RealOf<T>> divisor(d == 0 ? 1 : d);
      eliminate_block<1>(scope, a, n, k, [&](T(&l)[1]) { l[0] = divisor.divide(l[0]); });
    }
    if constexpr (is_complex<T>) {
      for (int i = k + scope.rank(); i <= last; i += scope.size())
        put(a, i, i, convert<T>(real_part(get(a, i, i))));
    }
    k = last + 1;
  }
  return info;
}

/// Groups take branches of their own here, so one that came in lockstep must not wait for the others.
template <class S>
INLAY_DEVICE auto out_of_step(const S& scope) {
  if constexpr (is_same<typename S::BarrierType, LaneBarrier>) {
    return this_group<S::static_size>();
  } else {
    return scope;
  }
}

/// Whether a block of order 2 starts at k: a run of negative pivots is made of pairs.
template <class P>
INLAY_DEVICE bool starts_pair(const P& pivots, int k) {
  bool starts = false;
  INLAY_NO_UNROLL
  for (; k >= 0 && get(pivots, k) < 0; --k) starts = !starts;
  return starts;
}

/// b = P·b, or Pᵀ·b.
template <bool Inverse, class S, class P, class B>
INLAY_DEVICE void permute_rows(const S& scope, const P& pivots, const B& b) {
  const int n = static_cast<int>(b.rows());
  for (int col = scope.rank(); col < b.cols(); col += scope.size()) {
    INLAY_NO_UNROLL
    for (int step = 0; step < n; ++step) {
      int k = Inverse ? n - 1 - step : step;
      int p = static_cast<int>(get(pivots, k));
      if (p < 0) {
        p = -p;
        k += Inverse ? 0 : 1;
        ++step;
      }
      if (p - 1 != k) swap_elements(b, k, p - 1, col);
    }
  }
}

template <class A, class P>
INLAY_DEVICE constexpr void check_ldlt_pivots() {
  check_pivots<P, typename A::Whole::Rows>();
  static_assert(!type_of<typename P::Value>().is_unsigned(),
                "LDLT's pivots may be negative: use a vector of int.");
}

}  // namespace detail

/// Factors with pivoting. Returns 0, or the 1-based position of the first block of D that is zero or NaN. The
/// factorization is completed either way.
template <class S, class A, class P, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int ldlt(const S& scope, const A& a, const P& pivots) {
  detail::check_ldlt_pivots<A, P>();
  const int info = detail::ldlt_pivoted(detail::out_of_step(scope), detail::ldlt_operand<S>(a), pivots);
  scope.finish();
  return info;
}

/// b = A⁻¹·b, from what ldlt(scope, a, pivots) left.
template <class S, class A, class P, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ldlt_solve(const S& scope, const A& factors, const P& pivots, const B& b) {
  using namespace detail;
  check_ldlt_pivots<A, P>();
  const auto a = ldlt_operand<S>(factors);
  using T = typename decltype(a)::Value;
  const auto l = transformed(a, [pivots](Bare<decltype(a(0, 0))> x, int row, int col) -> T {
    return row == col + 1 && starts_pair(pivots, col) ? T{} : to_native(x);
  });
  const auto sides = ldlt_sides(a, b);
  permute_rows<false>(scope, pivots, sides);
  scope.sync();
  ldlt_substitute(scope, l, sides, [&](int row, int col) {
    if (get(pivots, row) > 0) {
      divide_by_pivot(a, b, row, col);
    } else if (starts_pair(pivots, row)) {
      auto x = get(b, row, col);
      auto y = get(b, row + 1, col);
      PivotBlock<T>(a, row).solve(x, y);
      put(b, row, col, x);
      put(b, row + 1, col, y);
    }
  });
  scope.sync();
  permute_rows<true>(scope, pivots, sides);
  scope.finish();
}

}  // namespace inlay
