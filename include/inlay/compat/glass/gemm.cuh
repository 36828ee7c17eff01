// glass::gemm: C (m × n) = alpha·op(A)·op(B) + beta·C. The forms without beta overwrite C.
#pragma once

#include "../../blas/gemm.cuh"
#include "operands.cuh"

namespace glass {
namespace detail {

template <bool TransposeA, bool TransposeB, bool RowMajorC, class S, class M, class N, class K, class T>
INLAY_DEVICE void gemm(const S& scope, M m, N n, K k, T alpha, const T* a, const T* b, T beta, T* c) {
  inlay::gemm(scope, alpha, dense<TransposeA>(a, m, k), dense<TransposeB>(b, k, n), beta,
              dense<RowMajorC>(c, m, n));
}

}  // namespace detail

#define INLAY_GLASS_FLAGS bool TransposeA = false, bool TransposeB = false, bool RowMajorC = false
#define INLAY_GLASS_FIXED_GEMM(scope, ...)                                                   \
  template <class T, unsigned M, unsigned N, unsigned K, __VA_ARGS__>                        \
  INLAY_DEVICE void gemm(T alpha, const T* a, const T* b, T beta, T* c) {                    \
    detail::gemm<TransposeA, TransposeB, RowMajorC>(scope, inlay::Int<M>{}, inlay::Int<N>{}, \
                                                    inlay::Int<K>{}, alpha, a, b, beta, c);  \
  }                                                                                          \
  template <class T, unsigned M, unsigned N, unsigned K, __VA_ARGS__>                        \
  INLAY_DEVICE void gemm(T alpha, const T* a, const T* b, T* c) {                            \
    detail::gemm<TransposeA, TransposeB, RowMajorC>(scope, inlay::Int<M>{}, inlay::Int<N>{}, \
                                                    inlay::Int<K>{}, alpha, a, b, T{}, c);   \
  }

namespace block {

template <class T, INLAY_GLASS_FLAGS, bool TrailingSync = true>
INLAY_DEVICE void gemm(unsigned m, unsigned n, unsigned k, T alpha, const T* a, const T* b, T beta, T* c) {
  detail::gemm<TransposeA, TransposeB, RowMajorC>(detail::block_scope<TrailingSync>(), static_cast<int>(m),
                                                  static_cast<int>(n), static_cast<int>(k), alpha, a, b, beta,
                                                  c);
}
template <class T, INLAY_GLASS_FLAGS, bool TrailingSync = true>
INLAY_DEVICE void gemm(unsigned m, unsigned n, unsigned k, T alpha, const T* a, const T* b, T* c) {
  gemm<T, TransposeA, TransposeB, RowMajorC, TrailingSync>(m, n, k, alpha, a, b, T{}, c);
}
INLAY_GLASS_FIXED_GEMM(detail::block_scope<TrailingSync>(), INLAY_GLASS_FLAGS, bool TrailingSync = true)

}  // namespace block

namespace warp {
INLAY_GLASS_FIXED_GEMM(inlay::this_warp(), INLAY_GLASS_FLAGS)
}

namespace thread {
INLAY_GLASS_FIXED_GEMM(inlay::this_thread(), INLAY_GLASS_FLAGS)
}

#undef INLAY_GLASS_FIXED_GEMM
#undef INLAY_GLASS_FLAGS

}  // namespace glass
