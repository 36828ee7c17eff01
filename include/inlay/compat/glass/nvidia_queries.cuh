// The queries and macros of glass::nvidia. Every shape is ready without a macro, and runs in any block.
#pragma once

#if !defined(__CUDACC_RTC__)
#include <cassert>
#include <cstdio>
#endif

#include "forms.cuh"

#if !defined(SMS)
#define SMS 860  // GLASS's default. It is passed along as a template argument, and chooses nothing.
#endif

// They say that the calls exist. Programs test them before making one.
#define GLASS_HAVE_CUBLASDX 1
#define GLASS_HAVE_CUSOLVERDX 1

#define INLAY_GLASS_LAYOUTS \
  layout LayoutA = layout::col_major, layout LayoutB = layout::col_major, layout LayoutC = layout::col_major
#define INLAY_GLASS_PRODUCT_OPTIONS unsigned Threads = 0, INLAY_GLASS_LAYOUTS, unsigned Sm = SMS
#define INLAY_GLASS_SOLVER_OPTIONS unsigned Threads = 0, unsigned Sm = SMS

namespace glass {

namespace detail {
/// No call uses scratch, but programs declare arrays of this size, and an array cannot be empty.
inline constexpr Bytes token_scratch = 16;
}  // namespace detail

namespace nvidia {

enum class layout : unsigned char { col_major, row_major };  // NOLINT(readability-identifier-naming)

namespace block {

using nvidia::layout;

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations
#define INLAY_GLASS_QUERY(Result, name, value, ...) \
  template <class T, __VA_ARGS__>                   \
  INLAY_FN constexpr Result name() {                \
    return value;                                   \
  }
#define INLAY_GLASS_BYTES(name, ...) \
  INLAY_GLASS_QUERY(detail::Bytes, name, detail::token_scratch, __VA_ARGS__)
#define INLAY_GLASS_LAUNCH(name, ...)                  \
  INLAY_GLASS_BYTES(name##_scratch_bytes, __VA_ARGS__) \
  INLAY_GLASS_QUERY(unsigned, name##_threads, Threads > 0 ? Threads : 256, __VA_ARGS__)
#define INLAY_GLASS_PRODUCT(name, ...)                               \
  INLAY_GLASS_LAUNCH(name, __VA_ARGS__, INLAY_GLASS_PRODUCT_OPTIONS) \
  INLAY_GLASS_BYTES(required_smem_for_dispatch_##name, __VA_ARGS__, INLAY_GLASS_PRODUCT_OPTIONS)
#define INLAY_GLASS_BATCH(name, ...)                                     \
  INLAY_GLASS_QUERY(detail::Bytes, name##_scratch_bytes, 0, __VA_ARGS__) \
  INLAY_GLASS_QUERY(unsigned, name##_threads, Threads* Batch, __VA_ARGS__)
#if defined(__CUDACC_RTC__)
#define INLAY_GLASS_PRINT(...)
#else
#define INLAY_GLASS_PRINT(name, routine, ...)                            \
  template <class T, __VA_ARGS__, unsigned Sm = SMS>                     \
  INLAY_FN void name() {                                                 \
    printf("glass::nvidia::" routine ", M = %u, N = %u: Inlay\n", M, N); \
  }
#endif
#define INLAY_GLASS_DISPATCH(suffix, routine, ...)                                            \
  INLAY_GLASS_QUERY(bool, should_use_cublasdx##suffix, false, __VA_ARGS__, unsigned Sm = SMS) \
  INLAY_GLASS_PRINT(print_dispatch##suffix, routine, __VA_ARGS__)
#define INLAY_GLASS_MN unsigned M, unsigned N
#define INLAY_GLASS_MNK unsigned M, unsigned N, unsigned K
// NOLINTEND(bugprone-macro-parentheses)

INLAY_GLASS_BYTES(reduce_scratch_bytes, unsigned Threads = 256)

INLAY_GLASS_PRODUCT(gemv, INLAY_GLASS_MN)
INLAY_GLASS_PRODUCT(gemv_strided, INLAY_GLASS_MN, unsigned Leading = M)
INLAY_GLASS_PRODUCT(gemm, INLAY_GLASS_MNK)
INLAY_GLASS_PRODUCT(gemm_strided, INLAY_GLASS_MNK, unsigned LeadingA = M, unsigned LeadingB = K)

INLAY_GLASS_BYTES(gemm_batched_scratch_bytes, INLAY_GLASS_MNK, unsigned Batch, INLAY_GLASS_PRODUCT_OPTIONS)
INLAY_GLASS_QUERY(unsigned, gemm_batched_threads, Threads > 0 ? Threads * Batch : 256, INLAY_GLASS_MNK,
                  unsigned Batch, INLAY_GLASS_PRODUCT_OPTIONS)
INLAY_GLASS_BATCH(gemm_batched_1d, INLAY_GLASS_MNK, unsigned Batch, unsigned Threads, INLAY_GLASS_LAYOUTS,
                  bool TrailingSync = true)
INLAY_GLASS_BATCH(gemm_strided_batched_1d, INLAY_GLASS_MNK, unsigned Batch, unsigned Threads,
                  unsigned StrideB = N * K, unsigned StrideC = M * N, INLAY_GLASS_LAYOUTS,
                  bool TrailingSync = true)

INLAY_GLASS_LAUNCH(potrf, unsigned N, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(getrf_no_pivot, unsigned N, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(trsm, INLAY_GLASS_MN, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(posv, INLAY_GLASS_MN, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(potrs, INLAY_GLASS_MN, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(getrs_no_pivot, INLAY_GLASS_MN, INLAY_GLASS_SOLVER_OPTIONS)
INLAY_GLASS_LAUNCH(gesv_no_pivot, INLAY_GLASS_MN, INLAY_GLASS_SOLVER_OPTIONS)

INLAY_GLASS_QUERY(unsigned, gemv_min_block_threads, 32, INLAY_GLASS_MN, unsigned Sm = SMS)
INLAY_GLASS_QUERY(unsigned, gemm_min_block_threads, 32, INLAY_GLASS_MNK, unsigned Sm = SMS)
INLAY_GLASS_QUERY(bool, gemv_block_threads_valid, Threads >= 32, INLAY_GLASS_MN, unsigned Threads,
                  unsigned Sm = SMS)
INLAY_GLASS_QUERY(bool, gemm_block_threads_valid, Threads >= 32, INLAY_GLASS_MNK, unsigned Threads,
                  unsigned Sm = SMS)
INLAY_GLASS_QUERY(bool, gemm_batched_1d_block_threads_valid, BlockThreads >= Threads * Batch, INLAY_GLASS_MNK,
                  unsigned Batch, unsigned Threads, unsigned BlockThreads)

INLAY_GLASS_DISPATCH(, "gemm", INLAY_GLASS_MNK)
INLAY_GLASS_DISPATCH(_gemv, "gemv", INLAY_GLASS_MN)
INLAY_GLASS_DISPATCH(_gemv_strided, "gemv_strided", INLAY_GLASS_MN, unsigned Leading = M)
INLAY_GLASS_DISPATCH(_gemm_strided, "gemm_strided", INLAY_GLASS_MNK, unsigned LeadingA = M,
                     unsigned LeadingB = K)
INLAY_GLASS_DISPATCH(_batched, "gemm_batched_1d", INLAY_GLASS_MNK, unsigned Batch)

#undef INLAY_GLASS_MNK
#undef INLAY_GLASS_MN
#undef INLAY_GLASS_DISPATCH
#undef INLAY_GLASS_PRINT
#undef INLAY_GLASS_BATCH
#undef INLAY_GLASS_PRODUCT
#undef INLAY_GLASS_LAUNCH
#undef INLAY_GLASS_BYTES
#undef INLAY_GLASS_QUERY

}  // namespace block

using namespace block;

namespace warp {
template <class T>
INLAY_FN constexpr detail::Bytes warp_reduce_scratch_bytes() {
  return detail::token_scratch;
}
}  // namespace warp

}  // namespace nvidia
}  // namespace glass

// In GLASS each of these instantiates one shape.
#define DEFINE_NVIDIA_CHOL(...)
#define DEFINE_NVIDIA_CHOL_BLOCKDIM(...)
#define DEFINE_NVIDIA_CHOL_BLOCKDIM_PREC(...)
#define DEFINE_NVIDIA_CHOL_BLOCKDIM_PREC_SM(...)
#define DEFINE_NVIDIA_CHOL_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_CHOL_PREC(...)
#define DEFINE_NVIDIA_CHOL_PREC_SM(...)
#define DEFINE_NVIDIA_CHOL_SM(...)
#define DEFINE_NVIDIA_GEMM(...)
#define DEFINE_NVIDIA_GEMM_BATCHED_BLOCKDIM(...)
#define DEFINE_NVIDIA_GEMM_BATCHED_BLOCKDIM_LAYOUT(...)
#define DEFINE_NVIDIA_GEMM_BATCHED_BLOCKDIM_LAYOUT_SM(...)
#define DEFINE_NVIDIA_GEMM_BATCHED_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_LAYOUT(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_LAYOUT_SM(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_PREC(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_TRANSB(...)
#define DEFINE_NVIDIA_GEMM_BLOCKDIM_TRANSB_SM(...)
#define DEFINE_NVIDIA_GEMM_LAYOUT(...)
#define DEFINE_NVIDIA_GEMM_LAYOUT_SM(...)
#define DEFINE_NVIDIA_GEMM_PREC(...)
#define DEFINE_NVIDIA_GEMM_SM(...)
#define DEFINE_NVIDIA_GEMM_TRANSB(...)
#define DEFINE_NVIDIA_GEMM_TRANSB_SM(...)
#define DEFINE_NVIDIA_GEMV(...)
#define DEFINE_NVIDIA_GEMV_BLOCKDIM(...)
#define DEFINE_NVIDIA_GEMV_BLOCKDIM_LAYOUT(...)
#define DEFINE_NVIDIA_GEMV_BLOCKDIM_LAYOUT_SM(...)
#define DEFINE_NVIDIA_GEMV_BLOCKDIM_PREC(...)
#define DEFINE_NVIDIA_GEMV_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GEMV_LAYOUT(...)
#define DEFINE_NVIDIA_GEMV_LAYOUT_SM(...)
#define DEFINE_NVIDIA_GEMV_PREC(...)
#define DEFINE_NVIDIA_GEMV_SM(...)
#define DEFINE_NVIDIA_GESV(...)
#define DEFINE_NVIDIA_GESV_BLOCKDIM(...)
#define DEFINE_NVIDIA_GESV_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GESV_SM(...)
#define DEFINE_NVIDIA_GETRF(...)
#define DEFINE_NVIDIA_GETRF_BLOCKDIM(...)
#define DEFINE_NVIDIA_GETRF_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GETRF_SM(...)
#define DEFINE_NVIDIA_GETRS(...)
#define DEFINE_NVIDIA_GETRS_BLOCKDIM(...)
#define DEFINE_NVIDIA_GETRS_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_GETRS_SM(...)
#define DEFINE_NVIDIA_POSV(...)
#define DEFINE_NVIDIA_POSV_BLOCKDIM(...)
#define DEFINE_NVIDIA_POSV_BLOCKDIM_PREC(...)
#define DEFINE_NVIDIA_POSV_BLOCKDIM_PREC_SM(...)
#define DEFINE_NVIDIA_POSV_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_POSV_PREC(...)
#define DEFINE_NVIDIA_POSV_PREC_SM(...)
#define DEFINE_NVIDIA_POSV_SM(...)
#define DEFINE_NVIDIA_POTRS(...)
#define DEFINE_NVIDIA_POTRS_BLOCKDIM(...)
#define DEFINE_NVIDIA_POTRS_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_POTRS_SM(...)
#define DEFINE_NVIDIA_TRSM(...)
#define DEFINE_NVIDIA_TRSM_BLOCKDIM(...)
#define DEFINE_NVIDIA_TRSM_BLOCKDIM_PREC(...)
#define DEFINE_NVIDIA_TRSM_BLOCKDIM_PREC_SM(...)
#define DEFINE_NVIDIA_TRSM_BLOCKDIM_SM(...)
#define DEFINE_NVIDIA_TRSM_PREC(...)
#define DEFINE_NVIDIA_TRSM_PREC_SM(...)
#define DEFINE_NVIDIA_TRSM_SM(...)
