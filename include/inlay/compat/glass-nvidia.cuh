// glass::nvidia, on the same routines as the rest of GLASS's interface. It needs neither CUB nor MathDx, and
// leaves alone the scratch that a call is given.
#pragma once

#include "glass.cuh"
#include "glass/nvidia_queries.cuh"

namespace glass {
namespace detail {

using nvidia::layout;

template <layout LayoutA, layout LayoutB, layout LayoutC, unsigned M, unsigned N, unsigned K, class S,
          class T>
INLAY_DEVICE void laid_out_gemm(const S& scope, T alpha, const T* a, const T* b, T beta, T* c) {
  inlay::gemm(scope, alpha, dense<LayoutA == layout::row_major>(a, Int<M>{}, Int<K>{}),
              dense<LayoutB == layout::row_major>(b, Int<K>{}, Int<N>{}), beta,
              dense<LayoutC == layout::row_major>(c, Int<M>{}, Int<N>{}));
}

/// With a leading dimension, which only a column-major operand has.
template <layout Layout, unsigned Rows, unsigned Cols, unsigned Leading, class T>
INLAY_DEVICE auto with_leading(const T* data) {
  static_assert(Layout == layout::col_major || Leading == Rows,
                "A strided operand is column-major: pass layout::col_major.");
  if constexpr (Layout == layout::col_major) {
    return inlay::matrix<Rows, Cols>(data, Int<Leading>{});
  } else {
    return dense<true>(data, Int<Rows>{}, Int<Cols>{});
  }
}

/// A team of `Threads`. In a large block its size is hidden from gemm, which then spares registers.
template <unsigned Threads, unsigned Batch>
INLAY_DEVICE auto batch_team() {
  static_assert(Threads > 0 && Batch > 0, "A batch needs at least one item, and one thread for each.");
  const auto team = inlay::this_team<Threads>();
  if constexpr (Threads * Batch > 256 && (Threads % 32 == 0 || Threads < 32)) {
    return inlay::detail::Scope<int, inlay::detail::NoBarrier>(team.rank(), Threads, {});
  } else {
    return team;
  }
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations
#define INLAY_GLASS_REDUCTIONS(name, ...)                                                                \
  template <class T, unsigned N, __VA_ARGS__>                                                            \
  INLAY_DEVICE void reduce(T* x, T* /*scratch*/) {                                                       \
    detail::sum_into(glass::name::inlay_scope<TrailingSync>(), inlay::vector<N>(x), x);                  \
  }                                                                                                      \
  template <class T, unsigned N, __VA_ARGS__>                                                            \
  INLAY_DEVICE void dot(const T* x, const T* y, T* out, T* /*scratch*/) {                                \
    detail::dot_into(glass::name::inlay_scope<TrailingSync>(), inlay::vector<N>(x), inlay::vector<N>(y), \
                     out);                                                                               \
  }                                                                                                      \
  template <class T, unsigned N, __VA_ARGS__>                                                            \
  INLAY_DEVICE void nrm2(const T* x, T* out, T* /*scratch*/) {                                           \
    detail::nrm2_into(glass::name::inlay_scope<TrailingSync>(), inlay::vector<N>(x), out);               \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace nvidia::warp {
INLAY_GLASS_REDUCTIONS(warp, bool TrailingSync = true)
}

namespace nvidia::block {

using glass::block::inlay_scope;

INLAY_GLASS_REDUCTIONS(block, unsigned Threads = 256, bool TrailingSync = true)
#undef INLAY_GLASS_REDUCTIONS

template <class T, unsigned M, unsigned N, unsigned K, INLAY_GLASS_PRODUCT_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void gemm(T alpha, const T* a, const T* b, T beta, T* c, char* /*scratch*/) {
  detail::laid_out_gemm<LayoutA, LayoutB, LayoutC, M, N, K>(inlay_scope<TrailingSync>(), alpha, a, b, beta,
                                                            c);
}

template <class T, unsigned M, unsigned N, unsigned K, unsigned LeadingA = M, unsigned LeadingB = K,
          INLAY_GLASS_PRODUCT_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void gemm_strided(T alpha, const T* a, const T* b, T beta, T* c, char* /*scratch*/) {
  inlay::gemm(inlay_scope<TrailingSync>(), alpha, detail::with_leading<LayoutA, M, K, LeadingA>(a),
              detail::with_leading<LayoutB, K, N, LeadingB>(b), beta,
              detail::dense<LayoutC == layout::row_major>(c, inlay::Int<M>{}, inlay::Int<N>{}));
}

template <class T, unsigned M, unsigned N, unsigned Leading = M, INLAY_GLASS_PRODUCT_OPTIONS,
          bool TrailingSync = true>
INLAY_DEVICE void gemv_strided(T alpha, const T* a, const T* x, T beta, T* y, char* /*scratch*/) {
  inlay::gemv(inlay_scope<TrailingSync>(), alpha, detail::with_leading<LayoutA, M, N, Leading>(a),
              inlay::vector<N>(x), beta, inlay::vector<M>(y));
}

template <class T, unsigned M, unsigned N, INLAY_GLASS_PRODUCT_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void gemv(T alpha, const T* a, const T* x, T beta, T* y, char* scratch) {
  gemv_strided<T, M, N, M, Threads, LayoutA, LayoutB, LayoutC, Sm, TrailingSync>(alpha, a, x, beta, y,
                                                                                 scratch);
}

/// Each run of `Threads` takes one item.
template <class T, unsigned M, unsigned N, unsigned K, unsigned Batch, unsigned Threads, INLAY_GLASS_LAYOUTS,
          bool TrailingSync = true>
INLAY_DEVICE void gemm_batched_1d(T alpha, T* const* a, T* const* b, T beta, T* const* c) {
  const auto scope = inlay_scope<TrailingSync>();
  const auto team = detail::batch_team<Threads, Batch>();
  const unsigned i = static_cast<unsigned>(scope.rank()) / Threads;
  if (i < Batch)
    detail::laid_out_gemm<LayoutA, LayoutB, LayoutC, M, N, K>(team, alpha, a[i], b[i], beta, c[i]);
  scope.finish();
}

/// Every item has the same A.
template <class T, unsigned M, unsigned N, unsigned K, unsigned Batch, unsigned Threads,
          unsigned StrideB = N* K, unsigned StrideC = M* N, INLAY_GLASS_LAYOUTS, bool TrailingSync = true>
INLAY_DEVICE void gemm_strided_batched_1d(T alpha, const T* a, const T* b, T beta, T* c) {
  const auto scope = inlay_scope<TrailingSync>();
  const auto team = detail::batch_team<Threads, Batch>();
  const detail::Bytes i = static_cast<unsigned>(scope.rank()) / Threads;
  if (i < Batch) {
    detail::laid_out_gemm<LayoutA, LayoutB, LayoutC, M, N, K>(team, alpha, a, b + i * StrideB, beta,
                                                              c + i * StrideC);
  }
  scope.finish();
}

template <class T, unsigned M, unsigned N, unsigned K, unsigned Batch, INLAY_GLASS_PRODUCT_OPTIONS,
          bool TrailingSync = true>
INLAY_DEVICE void gemm_batched(T alpha, T* const* a, T* const* b, T beta, T* const* c, char* /*scratch*/) {
  gemm_batched_1d<T, M, N, K, Batch, Threads, LayoutA, LayoutB, LayoutC, TrailingSync>(alpha, a, b, beta, c);
}

template <class T, unsigned N, INLAY_GLASS_SOLVER_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void potrf(T* a, char* /*scratch*/) {
  glass::block::potrf<T, N, false, TrailingSync>(a);
}

template <class T, unsigned N, unsigned K, INLAY_GLASS_SOLVER_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void trsm(T alpha, const T* l, T* b, char* /*scratch*/) {
  inlay::trsm(inlay_scope<TrailingSync>(), alpha, lower(inlay::matrix<N, N>(l)), inlay::matrix<N, K>(b));
}

template <class T, unsigned N, unsigned K, INLAY_GLASS_SOLVER_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void posv(T* a, T* b, char* /*scratch*/) {
  glass::block::posv<T, N, K, false, false, false, TrailingSync>(a, b);
}

template <class T, unsigned N, unsigned K, INLAY_GLASS_SOLVER_OPTIONS>
INLAY_DEVICE void potrs(const T* l, T* b, char* /*scratch*/) {
  glass::block::potrs<T, N, K>(l, b);
}

template <class T, unsigned N, INLAY_GLASS_SOLVER_OPTIONS>
INLAY_DEVICE void getrf_no_pivot(T* a, char* /*scratch*/) {
  detail::lu_without_pivots(inlay::this_block(), inlay::matrix<N, N>(a));
}

template <class T, unsigned N, unsigned K, INLAY_GLASS_SOLVER_OPTIONS>
INLAY_DEVICE void getrs_no_pivot(const T* lu, T* b, char* /*scratch*/) {
  detail::solve_without_pivots(inlay::this_block(), inlay::matrix<N, N>(lu), inlay::matrix<N, K>(b));
}

template <class T, unsigned N, unsigned K, INLAY_GLASS_SOLVER_OPTIONS, bool TrailingSync = true>
INLAY_DEVICE void gesv_no_pivot(T* a, T* b, char* scratch) {
  getrf_no_pivot<T, N>(a, scratch);
  detail::solve_without_pivots(inlay_scope<TrailingSync>(), inlay::matrix<N, N>(a), inlay::matrix<N, K>(b));
}

}  // namespace nvidia::block
}  // namespace glass
