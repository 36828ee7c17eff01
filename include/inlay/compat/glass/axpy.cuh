// glass::axpy: y += alpha·x, or z = alpha·x + y.
#pragma once

#include "../../blas/axpy.cuh"
#include "operands.cuh"

namespace glass {

namespace block {

template <class T, bool TrailingSync = true>
INLAY_DEVICE void axpy(unsigned n, T alpha, const T* x, T* y) {
  inlay::axpy(detail::block_scope<TrailingSync>(), alpha, inlay::vector(x, n), inlay::vector(y, n));
}
template <class T, bool TrailingSync = true>
INLAY_DEVICE void axpy(unsigned n, T alpha, const T* x, const T* y, T* z) {
  inlay::axpy(detail::block_scope<TrailingSync>(), alpha, inlay::vector(x, n), inlay::vector(y, n),
              inlay::vector(z, n));
}
template <class T, unsigned N, bool TrailingSync = true>
INLAY_DEVICE void axpy(T alpha, const T* x, T* y) {
  inlay::axpy(detail::block_scope<TrailingSync>(), alpha, inlay::vector<N>(x), inlay::vector<N>(y));
}
template <class T, unsigned N, bool TrailingSync = true>
INLAY_DEVICE void axpy(T alpha, const T* x, const T* y, T* z) {
  inlay::axpy(detail::block_scope<TrailingSync>(), alpha, inlay::vector<N>(x), inlay::vector<N>(y),
              inlay::vector<N>(z));
}

}  // namespace block

#define INLAY_GLASS_AXPY(scope)                                          \
  template <class T>                                                     \
  INLAY_DEVICE void axpy(unsigned n, T alpha, const T* x, T* y) {        \
    inlay::axpy(scope, alpha, inlay::vector(x, n), inlay::vector(y, n)); \
  }                                                                      \
  template <class T, unsigned N>                                         \
  INLAY_DEVICE void axpy(T alpha, const T* x, T* y) {                    \
    inlay::axpy(scope, alpha, inlay::vector<N>(x), inlay::vector<N>(y)); \
  }

namespace warp {
INLAY_GLASS_AXPY(inlay::this_warp())
}

namespace thread {
INLAY_GLASS_AXPY(inlay::this_thread())
}

#undef INLAY_GLASS_AXPY

}  // namespace glass
