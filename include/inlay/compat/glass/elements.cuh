// GLASS's element-wise routines.
#pragma once

#include "../../blas/axpy.cuh"
#include "../../blas/rot.cuh"
#include "../../blas/swap.cuh"
#include "forms.cuh"

namespace glass {
namespace detail {

using inlay::matrix;
using inlay::vector;

/// Calls f(row, col) for each position, then ends as the scope does. Thread t starts with element t.
template <class S, class Rows, class Cols, class F>
INLAY_DEVICE void each(const S& scope, Rows rows, Cols cols, const F& f) {
  inlay::detail::for_each_down(scope, rows, cols, f);
  scope.finish();
}

/// y(row, col) = f(row, col).
template <class S, class Y, class F>
INLAY_DEVICE void assign(const S& scope, const Y& y, const F& f) {
  each(scope, y.rows(), y.cols(), [&](int row, int col) { y(row, col) = f(row, col); });
}

template <class S, class X, class Y>
INLAY_DEVICE void move(const S& scope, const X& x, const Y& y) {
  assign(scope, y, [&](int row, int col) { return x(row, col); });
}

template <class S, class T, class X>
INLAY_DEVICE void fill(const S& scope, T value, const X& x) {
  assign(scope, x, [&](int /*row*/, int /*col*/) { return value; });
}

template <class S, class N, class T>
INLAY_DEVICE void set_identity(const S& scope, N n, T* a) {
  assign(scope, matrix(a, n, n), [](int row, int col) { return static_cast<T>(row == col); });
}

/// Adds alpha to the first `count` elements of the diagonal. Each goes to the thread that has it in the
/// other element-wise routines, which may have left no barrier.
template <class S, class N, class T>
INLAY_DEVICE void shift_diagonal(const S& scope, N n, T* a, T alpha, unsigned count = ~0U) {
  const auto whole = matrix(a, n, n);
  each(scope, n, n, [&](int row, int col) {
    if (row == col && static_cast<unsigned>(row) < count) whole(row, row) += alpha;
  });
}

template <class S, class N, class T>
INLAY_DEVICE void clip(const S& scope, N n, T* x, const T* least, const T* most) {
  // As under fmin and fmax, a NaN gives way to a bound.
  assign(scope, vector(x, n), [&](int i, int /*col*/) {
    const T capped = x[i] > most[i] || x[i] != x[i] ? most[i] : x[i];
    return capped < least[i] || capped != capped ? least[i] : capped;
  });
}

/// Exchanges each element with its mirror image, or with `Average` gives both their mean.
template <bool Average, class S, class N, class T>
INLAY_DEVICE void mirror(const S& scope, N n, T* data) {
  const auto a = matrix(data, n, n);
  each(scope, n, n, [&](int row, int col) {
    if (row <= col) return;
    const T below = a(row, col);
    const T above = a(col, row);
    a(row, col) = Average ? (below + above) / 2 : above;
    a(col, row) = Average ? (below + above) / 2 : below;
  });
}

}  // namespace detail

// clang-format off
INLAY_GLASS_BOTH(ALL, axpy, N, (), (T alpha, const T* x, T* y),
                 inlay::axpy(scope, alpha, inlay::vector(x, n), inlay::vector(y, n)))
INLAY_GLASS_BOTH(BLOCK, axpy, N, (), (T alpha, const T* x, const T* y, T* z),
                 inlay::axpy(scope, alpha, inlay::vector(x, n), inlay::vector(y, n), inlay::vector(z, n)))
INLAY_GLASS_BOTH(BLOCK, axpby, N, (), (T alpha, const T* x, T beta, const T* y, T* z),
                 inlay::axpby(scope, alpha, inlay::vector(x, n), beta, inlay::vector(y, n),
                              inlay::vector(z, n)))
INLAY_GLASS_BOTH(ALL, copy, N, (), (const T* x, T* y),
                 detail::move(scope, inlay::vector(x, n), inlay::vector(y, n)))
INLAY_GLASS_BOTH(BLOCK, copy, N, (), (T alpha, const T* x, T* y),
                 inlay::axpby(scope, alpha, inlay::vector(x, n), T{}, inlay::vector(y, n)))
INLAY_GLASS_BOTH(ALL, scal, N, (), (T alpha, T* x), inlay::scal(scope, alpha, inlay::vector(x, n)))
INLAY_GLASS_BOTH(BLOCK, scal, N, (), (T alpha, const T* x, T* y),
                 inlay::axpby(scope, alpha, inlay::vector(x, n), T{}, inlay::vector(y, n)))
INLAY_GLASS_BOTH(BLOCK, swap, N, (), (T* x, T* y),
                 inlay::swap(scope, inlay::vector(x, n), inlay::vector(y, n)))
INLAY_GLASS_BOTH(BLOCK, set_const, N, (), (T alpha, T* x), detail::fill(scope, alpha, inlay::vector(x, n)))
INLAY_GLASS_BOTH(BLOCK, clip, N, (), (T* x, const T* l, const T* u), detail::clip(scope, n, x, l, u))
INLAY_GLASS_BOTH(ALL, rot, N, (), (T* x, T* y, T c, T s),
                 inlay::rot(scope, inlay::vector(x, n), inlay::vector(y, n), c, s))

INLAY_GLASS_BOTH(BLOCK, transpose, MN, (), (const T* a, T* b),
                 detail::move(scope, inlay::matrix(a, m, n), detail::dense<true>(b, m, n)))
INLAY_GLASS_BOTH(BLOCK, transpose, N, (), (T* a), detail::mirror<false>(scope, n, a))
INLAY_GLASS_BOTH(ALL, symmetrize, N, (), (T* a), detail::mirror<true>(scope, n, a))
INLAY_GLASS_BOTH(BLOCK, set_identity, N, (), (T* a), detail::set_identity(scope, n, a))
INLAY_GLASS_BOTH(BLOCK, add_identity, N, (), (T* a, T alpha), detail::shift_diagonal(scope, n, a, alpha))
INLAY_GLASS_RUN_TIME(BLOCK, add_identity_partial, N, (), (T* a, T alpha, unsigned count),
                     detail::shift_diagonal(scope, n, a, alpha, count))
INLAY_GLASS_FIXED(BLOCK, add_identity_partial, N, (unsigned Count,), (T* a, T alpha),
                  detail::shift_diagonal(scope, n, a, alpha, Count))
INLAY_GLASS_FIXED(ALL, axpy_strided, MN, (unsigned LeadingY, unsigned LeadingX = M,),
                  (T alpha, const T* x, T* y),
                  inlay::axpy(scope, alpha, inlay::matrix(x, m, n, inlay::Int<LeadingX>{}),
                              inlay::matrix(y, m, n, inlay::Int<LeadingY>{})))
INLAY_GLASS_FIXED(ALL, copy_strided, MN, (unsigned LeadingY, unsigned LeadingX = M,),
                  (T alpha, const T* x, T* y),
                  inlay::axpby(scope, alpha, inlay::matrix(x, m, n, inlay::Int<LeadingX>{}), T{},
                               inlay::matrix(y, m, n, inlay::Int<LeadingY>{})))
// clang-format on

namespace block {
template <class T>
INLAY_FN void rotg(T a, T b, T& c, T& s, T& r) {
  const auto rotation = inlay::rotg(a, b);
  c = rotation.c;
  s = rotation.s;
  r = rotation.r;
}
}  // namespace block

}  // namespace glass
