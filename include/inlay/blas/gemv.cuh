// The matrix-vector product.
#pragma once

#include "gemm.cuh"

namespace inlay {

/// y = alpha·a·x + beta·y, with the contracts of gemm.
template <class S, class Alpha, class A, class X, class Beta, class Y,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void gemv(const S& scope, const Alpha& alpha, const A& a, const X& x, const Beta& beta,
                       const Y& y) {
  static_assert(detail::is_one<typename X::Cols> && detail::is_one<typename Y::Cols>,
                "gemv takes x and y from inlay::vector: use gemm for matrices.");
  gemm(scope, alpha, a, x, beta, y);
}

}  // namespace inlay
