// The update of a matrix by the outer product of two vectors.
#pragma once

#include "../tile/elementwise.cuh"

namespace inlay {

/// a += alpha·x·yᵀ. With alpha = 0 nothing is read or written. `a` must not overlap x or y.
template <class S, class Alpha, class X, class Y, class A, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void ger(const S& scope, const Alpha& alpha, const X& x, const Y& y, const A& a) {
  using namespace detail;
  static_assert(is_one<typename X::Cols> && is_one<typename Y::Cols> &&
                    may_be_equal<typename X::Rows, typename A::Rows> &&
                    may_be_equal<typename Y::Rows, typename A::Cols>,
                "ger takes a vector x for A's rows and a vector y for its columns: use gemm for matrices.");
  using Scale = typename ChooseScale<SumOf<X, Y, A>, A, Alpha, Alpha>::type;
  const auto factor = convert<Scale>(alpha);
  if (!is_zero(factor)) {
    for_each_position<A>(
        scope, common_extent(x.rows(), a.rows()), common_extent(y.rows(), a.cols()), [&](int row, int col) {
          const Scale of_column = scale(factor, convert<Scale>(get(y, col)));
          put(a, row, col,
              multiply_add(widen<Scale>(get(x, row)), of_column, convert<Scale>(get(a, row, col))));
        });
  }
  scope.finish();
}

}  // namespace inlay
