// The Cholesky factor of a block that fits in the registers of some lanes.
//
// A bad pivot becomes NaN, and so does every pivot after it. Nothing branches on the data.
#pragma once

#include "../blas/panel.cuh"

namespace inlay::detail {

/// What becomes of a pivot. With a floor, one that does not exceed it is raised to it, and the rest of its
/// column is dropped: divided by so little, that would feed larger errors to each pivot after it.
template <class R>
struct PivotRule {
  R least_root = 0;  ///< 0 if there is no floor.

  INLAY_DEVICE Root<R> root(R pivot) const {
    const Root<R> exact = root_of(pivot);
    const bool is_raised = least_root > 0 && (pivot <= 0 || exact.value <= least_root);
    return is_raised ? Root<R>{least_root, 0} : exact;
  }

  /// The divisor for the rest of a finished column. A root is never so far from 1 as to need scaling.
  struct Column {
    R inverse;
    template <class T>
    INLAY_DEVICE T divide(T x) const {
      return multiply(inverse, x);
    }
  };
  template <class T>
  INLAY_DEVICE Column operator()(T diagonal) const {
    return {least_root > 0 && real_part(diagonal) <= least_root ? 0 : reciprocal(real_part(diagonal))};
  }
};

/// The values that each of `lanes` holds of a triangle.
INLAY_FN constexpr int held_of_triangle(int n, int lanes) {
  int count = 0;
  for (int first = 0; first < n; first += lanes) count += min(n, first + lanes);
  return count;
}

/// Lanes hold rows in turn, and finish a column at a time. Returns how many pivots were good.
template <class L, class A, class Rule>
INLAY_DEVICE int cholesky_in_registers(const L& lanes, const A& a, const Rule& rule) {
  using T = typename A::Value;
  constexpr int bound = bound_of<typename A::Rows>;
  constexpr int size = L::static_size;
  constexpr int count = ceil_div(bound, size);
  const auto rows = thread_axis<count, 1>(lanes.rank(), Int<size>{}, a.rows());
  const auto holds = [&](int r, int j) {
    return (r > j / size || lanes.rank() >= j % size) && rows.inside(r);
  };

  T held[count][bound];
  const auto from = afresh(a);
  INLAY_UNROLL
  for (int r = 0; r < count; ++r) {
    INLAY_UNROLL
    for (int j = 0; j < min(bound, (r + 1) * size); ++j)
      held[r][j] = holds(r, j) ? get(from, rows[r], j) : T{};
  }
  int good = 0;
  INLAY_UNROLL
  for (int j = 0; j < bound; ++j) {
    if (j >= a.rows()) break;
    const int top = j / size;
    INLAY_UNROLL
    for (int k = 0; k < j; ++k) {
      const T factor = negate(conjugate(from_lane(lanes, held[top][k], j % size)));
      INLAY_UNROLL
      for (int r = top; r < count; ++r) held[r][j] = multiply_add(held[r][k], factor, held[r][j]);
    }
    const auto root = rule.root(from_lane(lanes, real_part(held[top][j]), j % size));
    good += root.value > 0 ? 1 : 0;
    INLAY_UNROLL
    for (int r = top; r < count; ++r) held[r][j] = multiply(root.inverse, held[r][j]);
    if (lanes.rank() == j % size) held[top][j] = convert<T>(root.value);
  }
  const auto to = afresh(a);
  INLAY_UNROLL
  for (int r = 0; r < count; ++r) {
    INLAY_UNROLL
    for (int j = 0; j < min(bound, (r + 1) * size); ++j) {
      if (holds(r, j)) put(to, rows[r], j, held[r][j]);
    }
  }
  return good;
}

/// The same bits from one thread, for a block that has no whole warp.
template <class A, class Rule>
INLAY_DEVICE void cholesky_in_memory(const A& a, const Rule& rule) {
  using T = typename A::Value;
  INLAY_NO_UNROLL
  for (int j = 0; j < a.rows(); ++j) {
    Root<RealOf<T>> root{};
    INLAY_NO_UNROLL
    for (int i = j; i < a.rows(); ++i) {
      T x = get(a, i, j);
      INLAY_NO_UNROLL
      for (int k = 0; k < j; ++k) x = multiply_add(get(a, i, k), negate(conjugate(get(a, j, k))), x);
      if (i == j) root = rule.root(real_part(x));
      put(a, i, j, i == j ? convert<T>(root.value) : multiply(root.inverse, x));
    }
  }
}

/// The scope's first lanes factor the block. It holds no barrier.
template <class S, class A, class Rule>
INLAY_DEVICE void cholesky_of_block(const S& scope, const A& a, const Rule& rule) {
  if (is_first_lanes(scope)) {
    cholesky_in_registers(lanes_of(scope), a, rule);
  } else if constexpr (may_lack_lanes<S>) {
    if (scope.rank() == 0) cholesky_in_memory(a, rule);
  }
}

}  // namespace inlay::detail
