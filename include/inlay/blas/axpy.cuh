// Scaled sums of vectors or matrices.
#pragma once

#include "../tile/elementwise.cuh"

namespace inlay {

/// z = alpha·x + beta·y. `z` may be x or y. With alpha = 0, x is not read; with beta = 0, y is not.
template <class S, class Alpha, class X, class Beta, class Y, class Z,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpby(const S& scope, const Alpha& alpha, const X& x, const Beta& beta, const Y& y,
                        const Z& z) {
  using namespace detail;
  using Scale = typename ChooseScale<SumOf<X, Y, Z>, Z, Alpha, Beta>::type;
  const auto of_x = convert<Scale>(alpha);
  const auto of_y = convert<Scale>(beta);
  for_each_element(scope, x, y, z, [&](int row, int col) {
    Scale sum{};
    if (!is_zero(of_y)) sum = scale(of_y, convert<Scale>(get(y, row, col)));
    if (!is_zero(of_x)) {
      const auto term = convert<Scale>(get(x, row, col));
      sum = is_zero(of_y) ? scale(of_x, term) : scale_add(of_x, term, sum);
    }
    put(z, row, col, sum);
  });
  scope.finish();
}

/// y = alpha·x + beta·y.
template <class S, class Alpha, class X, class Beta, class Y, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpby(const S& scope, const Alpha& alpha, const X& x, const Beta& beta, const Y& y) {
  axpby(scope, alpha, x, beta, y, y);
}

/// z = alpha·x + y.
template <class S, class Alpha, class X, class Y, class Z, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpy(const S& scope, const Alpha& alpha, const X& x, const Y& y, const Z& z) {
  axpby(scope, alpha, x, 1, y, z);
}

/// y += alpha·x.
template <class S, class Alpha, class X, class Y, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void axpy(const S& scope, const Alpha& alpha, const X& x, const Y& y) {
  axpy(scope, alpha, x, y, y);
}

/// x = alpha·x. As in reference BLAS it multiplies even by 0, so a NaN stays.
template <class S, class Alpha, class X, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void scal(const S& scope, const Alpha& alpha, const X& x) {
  using namespace detail;
  using Scale = typename ChooseScale<SumOf<X, X, X>, X, Alpha, Alpha>::type;
  const auto factor = convert<Scale>(alpha);
  for_each_position<X>(scope, x.rows(), x.cols(), [&](int row, int col) {
    put(x, row, col, scale(factor, convert<Scale>(get(x, row, col))));
  });
  scope.finish();
}

}  // namespace inlay
