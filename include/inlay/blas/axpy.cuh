// The scaled sum of two vectors.
#pragma once

#include "../tile/multiply.cuh"

namespace inlay {

/// z = alpha·x + y. `z` may be x or y. With alpha = 0, x is not read.
template <class S, class Alpha, class X, class Y, class Z, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpy(const S& scope, const Alpha& alpha, const X& x, const Y& y, const Z& z) {
  using namespace detail;
  static_assert(is_one<typename X::Cols> && is_one<typename Y::Cols> && is_one<typename Z::Cols> &&
                    may_be_equal<typename X::Rows, typename Z::Rows> &&
                    may_be_equal<typename Y::Rows, typename Z::Rows>,
                "axpy takes vectors of one size, from inlay::vector.");
  using Sum = SumType<typename X::Value, typename Y::Value, typename Z::Value>;
  using Scale = typename ChooseScale<Sum, Z, Alpha, Alpha>::type;
  const auto factor = convert<Scale>(alpha);
  const auto size = static_cast<u32>(z.rows());
  for (auto next = static_cast<u32>(scope.rank()); next < size; next += scope.size()) {
    const auto i = static_cast<int>(next);
    auto sum = convert<Scale>(y(i));
    if (!is_zero(factor)) sum = scale_add(factor, convert<Scale>(x(i)), sum);
    put(z, i, 0, sum);
  }
  scope.finish();
}

/// y += alpha·x.
template <class S, class Alpha, class X, class Y, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpy(const S& scope, const Alpha& alpha, const X& x, const Y& y) {
  axpy(scope, alpha, x, y, y);
}

}  // namespace inlay
