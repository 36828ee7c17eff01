// GLASS's products of levels 2 and 3. The forms without beta overwrite their output.
#pragma once

#include "../../blas/dot.cuh"
#include "../../blas/gemv.cuh"
#include "../../blas/ger.cuh"
#include "../../blas/symm.cuh"
#include "../../blas/syrk.cuh"
#include "../../blas/trmm.cuh"
#include "../../core/scaled_view.hpp"
#include "elements.cuh"

namespace glass {
namespace detail {

template <class S, class T, class A>
INLAY_DEVICE void gemv(const S& scope, T alpha, const A& a, const T* x, T beta, T* y) {
  inlay::gemv(scope, alpha, a, vector(x, a.cols()), beta, vector(y, a.rows()));
}

template <bool RowMajorC = false, class S, class T, class A, class B>
INLAY_DEVICE void gemm(const S& scope, T alpha, const A& a, const B& b, T beta, T* c) {
  inlay::gemm(scope, alpha, a, b, beta, dense<RowMajorC>(c, a.rows(), b.cols()));
}

template <FillMode Fill, bool RowMajor, class S, class T, class A>
INLAY_DEVICE void syrk(const S& scope, T alpha, const A& a, T beta, T* c) {
  if constexpr (Fill == FillMode::Full) {
    gemm<RowMajor>(scope, alpha, a, transposed(a), beta, c);
  } else {
    inlay::syrk(scope, alpha, a, beta, part<Fill>(dense<RowMajor>(c, a.rows(), a.rows())));
  }
}

template <FillMode Fill, bool RowMajor, class S, class T, class A>
INLAY_DEVICE void syr2k(const S& scope, T alpha, const A& a, const A& b, T beta, T* c) {
  if constexpr (Fill == FillMode::Full) {
    // Each triangle gets the same sums. The second pass leaves the diagonal as the first made it.
    const auto whole = matrix(c, a.rows(), a.rows());
    inlay::syr2k(inlay::unsynced(scope), alpha, a, b, beta, lower(whole));
    scope.sync();
    const auto rest = transformed(
        transposed(whole), [](T x) -> T { return x; },
        [whole](T x, int row, int col) -> T { return row == col ? whole(row, row) : x; });
    inlay::syr2k(scope, alpha, a, b, beta, lower(rest));
  } else {
    inlay::syr2k(scope, alpha, a, b, beta, part<Fill>(dense<RowMajor>(c, a.rows(), a.rows())));
  }
}

template <class S, class T, class A, class B>
INLAY_DEVICE void symm(const S& scope, T alpha, const A& a, const B& b, T beta, T* c) {
  inlay::symm(scope, alpha, a, b, beta, matrix(c, b.rows(), b.cols()));
}

template <bool Right, class S, class M, class N, class T>
INLAY_DEVICE void dimm(const S& scope, M m, N n, T alpha, const T* d, const T* b, T* c) {
  const auto from = op<Right>(matrix(b, m, n));
  inlay::axpby(scope, alpha, op<Right>(scaled_rows(from, vector(d, from.rows()))), T{}, matrix(c, m, n));
}

/// The simulator runs one thread at a time.
template <class T>
INLAY_DEVICE void add_atomically(T* to, T value) {
#if defined(__CUDACC__)
  atomicAdd(to, value);
#else
  *to += value;
#endif
}

/// Row `row` of a, times the vector x.
template <class A, class X>
INLAY_DEVICE auto row_times(const A& a, int row, const X& x) {
  return inlay::dot(inlay::this_thread(), transposed(submatrix(a, row, Int<0>{}, Int<1>{}, a.cols())), x);
}

}  // namespace detail

#define INLAY_GLASS_GEMM_OPERANDS detail::dense<TransposeA>(a, m, k), detail::dense<TransposeB>(b, k, n)
#define INLAY_GLASS_SYRK_FLAGS FillMode Fill = FillMode::Full, bool Transpose = false, bool RowMajor = false,

// clang-format off
INLAY_GLASS_UPDATE(BOTH, ALL, gemv, MN, (bool Transpose = false, bool RowMajor = false,),
                   (const T* a, const T* x),
                   detail::gemv, detail::op<Transpose>(detail::dense<RowMajor>(a, m, n)), x)
INLAY_GLASS_UPDATE(FIXED, BLOCK_WARP, gemv_reduced, MN, (bool Transpose = false,), (const T* a, const T* x),
                   detail::gemv, detail::op<Transpose>(inlay::matrix(a, m, n)), x)
INLAY_GLASS_UPDATE(FIXED, BLOCK, gemv_strided, MN, (unsigned Leading = M,), (const T* a, const T* x),
                   detail::gemv, inlay::matrix(a, m, n, inlay::Int<Leading>{}), x)
INLAY_GLASS_BOTH(BLOCK, ger, MN, (), (T alpha, const T* x, const T* y, T* a),
                 inlay::ger(scope, alpha, inlay::vector(x, m), inlay::vector(y, n), inlay::matrix(a, m, n)))
INLAY_GLASS_BOTH(BLOCK, trmv, N, (INLAY_GLASS_TRIANGLE_FLAGS), (const T* a, const T* x, T* y),
                 inlay::trmv(scope, detail::triangle<Fill, Diagonal, Transpose>(a, n), inlay::vector(x, n),
                             inlay::vector(y, n)))
// In place, for an x that is not const. As in GLASS, the scratch ends with the product in it too.
INLAY_GLASS_BOTH(BLOCK, trmv, N, (INLAY_GLASS_TRIANGLE_FLAGS), (const T* a, T* x, T* scratch),
                 inlay::trmv(inlay::this_block(), detail::triangle<Fill, Diagonal, Transpose>(a, n),
                             inlay::vector(x, n), inlay::vector(scratch, n)),
                 detail::move(scope, inlay::vector(scratch, n), inlay::vector(x, n)))
INLAY_GLASS_SCRATCH(trmv_scratch_bytes, n)

INLAY_GLASS_UPDATE(BOTH, ALL, gemm, MNK, (INLAY_GLASS_GEMM_FLAGS), (const T* a, const T* b),
                   detail::gemm<RowMajorC>, INLAY_GLASS_GEMM_OPERANDS)
INLAY_GLASS_UPDATE(FIXED, BLOCK_WARP, gemm_reduced, MNK, (INLAY_GLASS_GEMM_FLAGS), (const T* a, const T* b),
                   detail::gemm<RowMajorC>, INLAY_GLASS_GEMM_OPERANDS)
INLAY_GLASS_UPDATE(FIXED, BLOCK, gemm_strided, MNK, (unsigned LeadingA = M, unsigned LeadingB = K,),
                   (const T* a, const T* b), detail::gemm, inlay::matrix(a, m, k, inlay::Int<LeadingA>{}),
                   inlay::matrix(b, k, n, inlay::Int<LeadingB>{}))
INLAY_GLASS_RUN_TIME(BLOCK, gemm_tiled, MNK, (int Tile = 8,),
                     (T alpha, const T* a, const T* b, T beta, T* c, T*, T*),
                     detail::gemm(scope, alpha, inlay::matrix(a, m, k), inlay::matrix(b, k, n), beta, c))
INLAY_GLASS_RUN_TIME(BLOCK, gemm_dispatch, MNK, (int Tile = 8,),
                     (T alpha, const T* a, const T* b, T beta, T* c, T* = nullptr, T* = nullptr),
                     detail::gemm(scope, alpha, inlay::matrix(a, m, k), inlay::matrix(b, k, n), beta, c))

INLAY_GLASS_UPDATE(BOTH, ALL, syrk, NK, (INLAY_GLASS_SYRK_FLAGS), (const T* a),
                   (detail::syrk<Fill, RowMajor>),
                   detail::dense<Transpose != RowMajor>(a, n, k))
INLAY_GLASS_UPDATE(BOTH, ALL, syr2k, NK, (INLAY_GLASS_SYRK_FLAGS), (const T* a, const T* b),
                   (detail::syr2k<Fill, RowMajor>), detail::dense<Transpose != RowMajor>(a, n, k),
                   detail::dense<Transpose != RowMajor>(b, n, k))
INLAY_GLASS_UPDATE(FIXED, BLOCK_WARP, syrk_reduced, MN, (bool Transpose = false,), (const T* a),
                   (detail::syrk<FillMode::Full, false>), detail::op<Transpose>(inlay::matrix(a, m, n)))
INLAY_GLASS_UPDATE(BOTH, BLOCK, symm, MN, (FillMode Fill = FillMode::Lower,), (const T* a, const T* b),
                   detail::symm, detail::triangle<Fill>(a, m), inlay::matrix(b, m, n))
INLAY_GLASS_BOTH(BLOCK, trmm, MN, (INLAY_GLASS_TRIANGLE_FLAGS), (T alpha, const T* a, const T* b, T* c),
                 inlay::trmm(scope, alpha, detail::triangle<Fill, Diagonal, Transpose>(a, m),
                             inlay::matrix(b, m, n), inlay::matrix(c, m, n)))
INLAY_GLASS_BOTH(BLOCK, dimm, MN, (bool Right = false,), (T alpha, const T* d, const T* b, T* c),
                 detail::dimm<Right>(scope, m, n, alpha, d, b, c))
// clang-format on

#undef INLAY_GLASS_SYRK_FLAGS
#undef INLAY_GLASS_GEMM_OPERANDS

namespace block {

/// For each segment y = alpha·op(A)·x + beta·y, with `Fused` plus a scaled vector. With `Atomic`, segments
/// may share their y, and beta counts as 1.
template <class T, unsigned M, unsigned N, unsigned Leading = M, bool Fused = false, bool Transpose = false,
          bool Atomic = false, class Index = int>
INLAY_DEVICE void gemv_segmented(unsigned segments, const Index* a_offsets, const Index* x_offsets,
                                 const Index* y_offsets, const T* a, const T* x, T* y, T alpha, T beta,
                                 const Index* s_offsets = nullptr, const T* s = nullptr,
                                 const T* scalars = nullptr) {
  static_assert(!(Atomic && Fused),
                "ATOMIC_Y cannot be combined with FUSE_SCALED_ADD: add the vector apart.");
  const inlay::detail::Choose<Transpose, inlay::Int<N>, inlay::Int<M>> rows{};
  detail::each(inlay::this_block(), rows, segments, [&](int row, int i) {
    const auto item = detail::op<Transpose>(inlay::matrix<M, N>(a + a_offsets[i], inlay::Int<Leading>{}));
    T value = alpha * detail::row_times(item, row, inlay::vector(x + x_offsets[i], item.cols()));
    T* const out = y + y_offsets[i] + row;
    if constexpr (Atomic) {
      detail::add_atomically(out, value);
    } else {
      if (beta != 0) value = inlay::detail::multiply_add(beta, *out, value);
      *out = Fused ? inlay::detail::multiply_add(scalars[i], s[s_offsets[i] + row], value) : value;
    }
  });
}
template <class T, unsigned M, unsigned N, unsigned Leading = M, bool Fused = false, bool Transpose = false,
          bool Atomic = false, class Index = int>
INLAY_DEVICE void gemv_segmented(unsigned segments, const Index* a_offsets, const Index* x_offsets,
                                 const Index* y_offsets, const T* a, const T* x, T* y, T alpha,
                                 const Index* s_offsets = nullptr, const T* s = nullptr,
                                 const T* scalars = nullptr) {
  gemv_segmented<T, M, N, Leading, Fused, Transpose, Atomic>(segments, a_offsets, x_offsets, y_offsets, a, x,
                                                             y, alpha, T{}, s_offsets, s, scalars);
}

/// Products of N × N items, which the indices pick. With `Atomic` each is added to its output.
template <class T, unsigned N = 4, bool TransposeA = false, bool TransposeB = false, bool Atomic = false,
          class Index = int>
INLAY_DEVICE void gemm_batched_indexed(unsigned pairs, const Index* a_indices, const Index* b_indices,
                                       const Index* c_indices, const T* a, const T* b, T* c) {
  constexpr detail::Bytes size = detail::Bytes{N} * N;
  detail::each(inlay::this_block(), inlay::Int<size>{}, pairs, [&](int element, int i) {
    const auto left = detail::op<TransposeA>(inlay::matrix<N, N>(a + a_indices[i] * size));
    const auto right = detail::op<TransposeB>(inlay::matrix<N, N>(b + b_indices[i] * size));
    const T value =
        detail::row_times(left, element % N, inlay::tile<N, 1>(right, inlay::Int<0>{}, element / N));
    T* const out = c + c_indices[i] * size + element;
    if constexpr (Atomic) {
      detail::add_atomically(out, value);
    } else {
      *out = value;
    }
  });
}

/// The _reduced routines are the ordinary ones here.
template <unsigned Results, unsigned Depth, unsigned Threads>
INLAY_FN constexpr bool suggested_use_reduced() {
  return false;
}

}  // namespace block
}  // namespace glass

/// GLASS's bytes of scratch for gemm_dispatch, which leaves them unused.
template <class T = float>
INLAY_FN constexpr glass::detail::Bytes glass_gemm_dispatch_smem(int m, int n, int threads = 256,
                                                                 int tile = 8) {
  return m < 32 && m * n <= threads ? sizeof(T) * tile * (m + n) : 0;
}
