// glass::gemv: y = alpha·op(A)·x + beta·y, where A is m × n before any transposition.
// The forms without beta overwrite y.
#pragma once

#include "../../blas/gemv.cuh"
#include "operands.cuh"

namespace glass {
namespace detail {

template <bool Transpose, bool RowMajor, class S, class M, class N, class T>
INLAY_DEVICE void gemv(const S& scope, M m, N n, T alpha, const T* a, const T* x, T beta, T* y) {
  if constexpr (Transpose) {
    gemv<false, !RowMajor>(scope, n, m, alpha, a, x, beta, y);
  } else {
    inlay::gemv(scope, alpha, dense<RowMajor>(a, m, n), inlay::vector(x, n), beta, inlay::vector(y, m));
  }
}

}  // namespace detail

#define INLAY_GLASS_FLAGS bool Transpose = false, bool RowMajor = false
#define INLAY_GLASS_FIXED_GEMV(scope, ...)                                                            \
  template <class T, unsigned M, unsigned N, __VA_ARGS__>                                             \
  INLAY_DEVICE void gemv(T alpha, const T* a, const T* x, T beta, T* y) {                             \
    detail::gemv<Transpose, RowMajor>(scope, inlay::Int<M>{}, inlay::Int<N>{}, alpha, a, x, beta, y); \
  }                                                                                                   \
  template <class T, unsigned M, unsigned N, __VA_ARGS__>                                             \
  INLAY_DEVICE void gemv(T alpha, const T* a, const T* x, T* y) {                                     \
    detail::gemv<Transpose, RowMajor>(scope, inlay::Int<M>{}, inlay::Int<N>{}, alpha, a, x, T{}, y);  \
  }

namespace block {

template <class T, INLAY_GLASS_FLAGS, bool TrailingSync = true>
INLAY_DEVICE void gemv(unsigned m, unsigned n, T alpha, const T* a, const T* x, T beta, T* y) {
  detail::gemv<Transpose, RowMajor>(detail::block_scope<TrailingSync>(), static_cast<int>(m),
                                    static_cast<int>(n), alpha, a, x, beta, y);
}
template <class T, INLAY_GLASS_FLAGS, bool TrailingSync = true>
INLAY_DEVICE void gemv(unsigned m, unsigned n, T alpha, const T* a, const T* x, T* y) {
  gemv<T, Transpose, RowMajor, TrailingSync>(m, n, alpha, a, x, T{}, y);
}
INLAY_GLASS_FIXED_GEMV(detail::block_scope<TrailingSync>(), INLAY_GLASS_FLAGS, bool TrailingSync = true)

}  // namespace block

namespace warp {
INLAY_GLASS_FIXED_GEMV(inlay::this_warp(), INLAY_GLASS_FLAGS)
}

namespace thread {
INLAY_GLASS_FIXED_GEMV(inlay::this_thread(), INLAY_GLASS_FLAGS)
}

#undef INLAY_GLASS_FIXED_GEMV
#undef INLAY_GLASS_FLAGS

}  // namespace glass
