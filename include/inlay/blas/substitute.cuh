// Forward and back substitution with a triangle small enough that its unknowns stay in registers.
// Every form subtracts in the same order, so all give the same bits.
#pragma once

#include "../tile/copy.cuh"
#include "panel.cuh"

namespace inlay::detail {

/// Makes the divisor of a row from its diagonal element.
struct ByDiagonal {
  template <class T>
  INLAY_DEVICE Divisor<T> operator()(T diagonal) const {
    return Divisor<T>(diagonal);
  }
};

/// The row that is solved at this step.
template <class A>
INLAY_DEVICE constexpr int in_turn(int step, int n) {
  return A::is_lower ? step : n - 1 - step;
}

/// One thread solves for the columns that it holds, reading the triangle in the order of its memory.
template <class A, class X, class Diagonal>
INLAY_DEVICE void substitute_alone(const A& a, X& x, const Diagonal& diagonal) {
  constexpr int bound = X::Rows::count;
  constexpr bool by_columns = X::Rows::is_inside && !runs_across<typename A::Whole>();
  const auto subtract = [&](int row, int k) {
    const auto factor = negate(get(a.whole, row, k));
    INLAY_UNROLL
    for (int c = 0; c < X::Cols::count; ++c) x.at[row][c] = multiply_add(factor, x.at[k][c], x.at[row][c]);
  };
  INLAY_UNROLL
  for (int step = 0; step < bound; ++step) {
    const int k = in_turn<A>(step, bound);
    if (!x.rows.inside(k)) continue;
    if constexpr (!by_columns) {
      INLAY_UNROLL
      for (int earlier = 0; earlier < step; ++earlier) {
        if (A::is_lower || x.rows.inside(in_turn<A>(earlier, bound))) subtract(k, in_turn<A>(earlier, bound));
      }
    }
    if constexpr (!A::is_unit) {
      const auto divisor = diagonal(get(a.whole, k, k));
      INLAY_UNROLL
      for (int c = 0; c < X::Cols::count; ++c) x.at[k][c] = divisor.divide(x.at[k][c]);
    }
    if constexpr (by_columns) {
      INLAY_UNROLL
      for (int later = step + 1; later < bound; ++later) subtract(in_turn<A>(later, bound), k);
    }
  }
}

/// Lanes solve for one column, whose rows they hold in turn.
template <int Bound, class L, class A, class X>
INLAY_DEVICE void substitute_together(const L& lanes, const A& a, X& x) {
  using T = typename A::Whole::Value;
  constexpr int size = L::static_size;
  constexpr int count = X::Rows::count;
  [[maybe_unused]] Divisor<T> divisors[count];
  if constexpr (!A::is_unit) {
    INLAY_UNROLL
    for (int r = 0; r < count; ++r) {
      const int row = x.rows.clamped(r, 1);
      divisors[r] = Divisor<T>(get(a.whole, row, row));
    }
  }
  INLAY_UNROLL
  for (int step = 0; step < Bound; ++step) {
    const int k = in_turn<A>(step, Bound);
    if (k >= static_cast<int>(x.rows.extent)) continue;
    auto solved = x.at[k / size][0];
    if constexpr (!A::is_unit) solved = divisors[k / size].divide(solved);
    solved = negate(from_lane(lanes, solved, k % size));
    INLAY_UNROLL
    for (int r = A::is_lower ? k / size : 0; r < (A::is_lower ? count : k / size + 1); ++r) {
      const bool waits = r != k / size || (A::is_lower ? lanes.rank() > k % size : lanes.rank() < k % size);
      if (waits && x.rows.inside(r))
        x.at[r][0] = multiply_add(get(a.whole, x.rows[r], k), solved, x.at[r][0]);
    }
  }
  if constexpr (!A::is_unit) {
    INLAY_UNROLL
    for (int r = 0; r < count; ++r) x.at[r][0] = divisors[r].divide(x.at[r][0]);
  }
}

/// Each thread takes columns, and holds almost nothing.
template <class S, class T, class A, class B, class Diagonal = ByDiagonal>
INLAY_DEVICE void substitute_in_memory(const S& scope, T alpha, const A& a, const B& b,
                                       const Diagonal& diagonal = {}) {
  const auto n = static_cast<int>(b.rows());
  INLAY_NO_UNROLL
  for (int col = scope.rank(); col < b.cols(); col += scope.size()) {
    INLAY_NO_UNROLL
    for (int step = 0; step < n; ++step) {
      const int row = in_turn<A>(step, n);
      T x = scale(alpha, get(b, row, col));
      INLAY_UNROLL_BY(2)
      for (int earlier = 0; earlier < step; ++earlier) {
        const int k = in_turn<A>(earlier, n);
        x = multiply_add(negate(get(a.whole, row, k)), get(b, k, col), x);
      }
      if constexpr (!A::is_unit) x = diagonal(get(a.whole, row, row)).divide(x);
      put(b, row, col, x);
    }
  }
}

template <class T, class B, class Rows, class Cols>
INLAY_DEVICE auto load_scaled(T alpha, const B& b, const Rows& rows, const Cols& cols) {
  return map_fragment(load_fragment<Outside::zero>(b, rows, cols),
                      [&](const T& x, int, int) { return scale(alpha, x); });
}

/// Each thread takes columns. Taking several at once saves loads of the triangle.
template <class S, class T, class A, class B, class Diagonal = ByDiagonal>
INLAY_DEVICE void substitute_by_threads(const S& scope, T alpha, const A& a, const B& b,
                                        const Diagonal& diagonal = {}) {
  constexpr int bound = bound_of<typename B::Rows>;
  constexpr int threads = S::static_size;
  constexpr int share =
      threads > 0 && is_static<typename B::Cols> ? ceil_div(bound_of<typename B::Cols>, max(threads, 1)) : 0;
  [[maybe_unused]] const auto rows = rows_by_lane<bound, B>(this_thread(), b.rows());
  if constexpr (threads == 0 && has_long_offsets<typename A::Whole>()) {
    // Unrolled, the addresses would take more registers than a block of 1,024 threads has.
    substitute_in_memory(scope, alpha, a, b, diagonal);
  } else if constexpr (share > 0 && share <= 8 && share * bound <= min(most_held<S, T>, 64)) {
    auto x =
        load_scaled(alpha, afresh(b), rows, thread_axis<share, 1>(scope.rank(), Int<threads>{}, b.cols()));
    if (!x.cols.inside(0)) return;
    substitute_alone(a.of(afresh(a.whole)), x, diagonal);
    store_fragment(x, afresh(b));
  } else {
    INLAY_NO_UNROLL
    for (int col = scope.rank(); col < b.cols(); col += scope.size()) {
      auto x = load_scaled(alpha, afresh(b), rows, adjacent<1>(col));
      substitute_alone(a.of(afresh(a.whole)), x, diagonal);
      store_fragment(x, afresh(b));
    }
  }
}

/// Each whole warp, or the one group, takes columns.
template <class S, class T, class A, class B>
INLAY_DEVICE void substitute_by_lanes(const S& scope, T alpha, const A& a, const B& b, bool wanted) {
  constexpr int bound = bound_of<typename B::Rows>;
  constexpr int size = LanesOf<S>::static_size;
  if constexpr (may_lack_lanes<S>) {
    if (wanted && scope.size() < warp_size) substitute_in_memory(scope, alpha, a, b);
  }
  const auto lanes = lanes_of(scope);
  const int workers = scope.size() / size;
  const int worker = warp_of(scope);
  if (worker >= workers) return;
  INLAY_NO_UNROLL
  for (int col = worker; col < b.cols(); col += workers) {
    auto x = load_scaled(alpha, afresh(b), rows_by_lane<bound, B>(lanes, b.rows()), adjacent<1>(col));
    substitute_together<bound>(lanes, a.of(afresh(a.whole)), x);
    if (wanted) store_fragment(x, afresh(b));
  }
}

/// Whether lanes do better to share each column than to take one each.
template <class S>
INLAY_FN constexpr bool has_few_columns(int rows, int cols) {
  constexpr int lanes = LanesOf<S>::static_size;
  return lanes > 1 && cols < lanes && cols * (5 + ceil_div(rows, lanes)) <= rows + 10;
}

/// Whether substitute() takes right-hand sides of this shape.
template <class S, class T>
INLAY_FN constexpr bool can_substitute(int rows, int cols) {
  return rows <= largest_unrolled && (has_few_columns<S>(rows, cols) || rows <= min(most_held<S, T>, 64));
}

/// b = alpha·a⁻¹·b, for a `b` that is not empty. It holds no barrier. Unless the result is `wanted`,
/// the threads only keep in step with other groups.
template <class S, class T, class A, class B>
INLAY_DEVICE void substitute(const S& scope, T alpha, const A& a, const B& b, bool wanted) {
  constexpr int rows = bound_of<typename B::Rows>;
  if constexpr (has_few_columns<S>(rows, bound_of<typename B::Cols>)) {
    substitute_by_lanes(scope, alpha, a, b, wanted);
  } else {
    if constexpr (!is_static<typename B::Cols> && S::static_size != 1) {
      if (has_few_columns<S>(rows, b.cols())) return substitute_by_lanes(scope, alpha, a, b, wanted);
    }
    if (wanted) substitute_by_threads(scope, alpha, a, b);
  }
}

}  // namespace inlay::detail
