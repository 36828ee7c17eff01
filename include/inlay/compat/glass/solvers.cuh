// GLASS's factorizations, solves and inverses.
#pragma once

#include "../../lapack/cholesky.cuh"
#include "../../lapack/ldlt_pivoted.cuh"
#include "../../lapack/lu.cuh"
#include "elements.cuh"

namespace glass {
namespace detail {

/// The last step of a routine that has a CHECK flag.
template <bool Check, class S>
INLAY_DEVICE void report(const S& scope, bool has_failed, [[maybe_unused]] int* failure) {
  if constexpr (Check) {
    if (failure != nullptr && scope.rank() == 0) *failure = has_failed ? 1 : 0;
  }
  scope.finish();
}

/// Inlay leaves b alone when it cannot solve. Without CHECK, a GLASS program has only NaN to tell it so.
template <class S, class B>
INLAY_DEVICE int spoil_if_failed(const S& scope, int info, const B& b) {
  if (info != 0) {
    scope.sync();
    fill(inlay::unsynced(scope), inlay::detail::Limits<typename B::Value>::nan(), b);
  }
  return info;
}

template <bool Check, class S, class N, class T>
INLAY_DEVICE void potrf(const S& scope, N n, T* a, int* failure) {
  report<Check>(scope, inlay::potrf(inlay::unsynced(scope), triangle(a, n)) != 0, failure);
}

template <bool TrailingSync, class T>
INLAY_DEVICE void potrf_each(unsigned count, const unsigned* orders, T* const* matrices) {
  const auto scope = block::inlay_scope<TrailingSync>();
  INLAY_NO_UNROLL
  for (unsigned i = 0; i < count; ++i)
    potrf<false>(inlay::unsynced(scope), static_cast<int>(orders[i]), matrices[i], nullptr);
  scope.finish();
}

template <bool Regularize = false, bool Check = false, bool ByDiagonal = false, class S, class N, class K,
          class T>
INLAY_DEVICE void posv(const S& scope, N n, K k, T* a, T* b, [[maybe_unused]] T rho = 0,
                       int* failure = nullptr) {
  if constexpr (Regularize) {
    const auto whole = matrix(a, n, n);
    each(inlay::unsynced(scope), n, Int<1>{},
         [&](int i, int /*col*/) { whole(i, i) += ByDiagonal ? rho * whole(i, i) : rho; });
    scope.sync();
  }
  const auto x = matrix(b, n, k);
  const int info = spoil_if_failed(scope, inlay::posv(inlay::unsynced(scope), triangle(a, n), x), x);
  report<Check>(scope, info != 0, failure);
}

/// GLASS's pivots count from 0. The negative ones of LDLᵀ are the same as Inlay's.
template <class I, class N>
INLAY_DEVICE auto pivots(I* data, N n) {
  return transformed(
      vector(data, n), [](I p) -> int { return static_cast<int>(p) + (static_cast<int>(p) < 0 ? 0 : 1); },
      [](int p) -> int { return p > 0 ? p - 1 : p; });
}

/// To GLASS a pivot that is not finite is a failure too.
template <bool Check, class S, class A>
INLAY_DEVICE void report_lu(const S& scope, const A& lu, int info, int* failure) {
  bool has_failed = info != 0;
  if constexpr (Check) {
    scope.sync();
    for (int i = 0; i < lu.rows() && scope.rank() == 0; ++i)
      has_failed |= !inlay::detail::is_finite(lu(i, i));
  }
  report<Check>(scope, has_failed, failure);
}

template <bool Check, class N, class T>
INLAY_DEVICE void getrf(N n, T* a, unsigned* p, int* failure) {
  const auto scope = inlay::this_block();
  const auto lu = matrix(a, n, n);
  report_lu<Check>(scope, lu, inlay::getrf(inlay::unsynced(scope), lu, pivots(p, n)), failure);
}

template <bool Check, class S, class N, class K, class T>
INLAY_DEVICE void gesv(const S& scope, N n, K k, T* a, unsigned* p, T* b, int* failure) {
  const auto lu = matrix(a, n, n);
  const auto x = matrix(b, n, k);
  const int info = spoil_if_failed(scope, inlay::gesv(inlay::unsynced(scope), lu, pivots(p, n), x), x);
  report_lu<Check>(scope, lu, info, failure);
}

template <bool Transpose, class S, class N, class K, class T>
INLAY_DEVICE void getrs(const S& scope, N n, K k, const T* lu, const unsigned* p, T* b) {
  if constexpr (Transpose) {
    inlay::getrs_transposed(scope, matrix(lu, n, n), pivots(p, n), matrix(b, n, k));
  } else {
    inlay::getrs(scope, matrix(lu, n, n), pivots(p, n), matrix(b, n, k));
  }
}

template <bool Reverse, class S, class A>
INLAY_DEVICE void laswp(const S& scope, const A& a, const unsigned* p, unsigned first, unsigned end) {
  inlay::detail::swap_rows<Reverse>(scope, a, pivots(p, end), static_cast<int>(first), static_cast<int>(end));
  scope.finish();
}

/// `p` is null without pivoting. `inertia` receives the counts of positive, negative and other eigenvalues.
template <bool Check, class S, class N, class T>
INLAY_DEVICE void report_ldlt(const S& scope, N n, const T* a, const int* p, int info, int* failure,
                              int* inertia) {
  if constexpr (Check) {
    scope.sync();
    if (inertia != nullptr && scope.rank() == 0) {
      int positive = 0;
      int negative = 0;
      const auto d = matrix(a, n, n);
      bool is_second = false;
      for (int i = 0; i < n; ++i) {
        const bool is_pair = p != nullptr && p[i] < 0;
        T sign = d(i, i);
        if (is_pair) {
          // A block of order 2 has an eigenvalue of each sign, unless its determinant is NaN.
          const T determinant = inlay::detail::PivotBlock<T>(d, is_second ? i - 1 : i).determinant();
          sign = is_second ? determinant : -determinant;
        }
        is_second = is_pair && !is_second;
        positive += sign > 0 ? 1 : 0;
        negative += sign < 0 ? 1 : 0;
      }
      inertia[0] = positive;
      inertia[1] = negative;
      inertia[2] = n - positive - negative;
    }
  }
  report<Check>(scope, info != 0, failure);
}

template <bool Check, class S, class N, class T>
INLAY_DEVICE void ldlt(const S& scope, N n, T* a, int* failure, int* inertia) {
  report_ldlt<Check>(scope, n, a, nullptr, inlay::ldlt(inlay::unsynced(scope), triangle(a, n)), failure,
                     inertia);
}

template <bool Check, class N, class T>
INLAY_DEVICE void block_ldlt(N n, T* a, bool is_pivoted, int* p, int* failure, int* inertia) {
  const auto scope = inlay::this_block();
  if (!is_pivoted) return ldlt<Check>(scope, n, a, failure, inertia);
  const int info = inlay::ldlt(inlay::unsynced(scope), triangle(a, n), pivots(p, n));
  report_ldlt<Check>(scope, n, a, p, info, failure, inertia);
}

template <class N, class T>
INLAY_DEVICE void block_ldlt_solve(N n, const T* ld, T* b, const int* p) {
  if (p == nullptr) return inlay::ldlt_solve(inlay::this_block(), triangle(ld, n), vector(b, n));
  inlay::ldlt_solve(inlay::this_block(), triangle(ld, n), pivots(p, n), vector(b, n));
}

/// GLASS offers LU without pivoting, and its plain inverses use it. It ends synchronised.
template <class S, class A>
INLAY_DEVICE void lu_without_pivots(const S& scope, const A& a) {
  constexpr int order = inlay::detail::bound_of<typename A::Rows>;
  [[maybe_unused]] constexpr int unrolled = S::static_size == 1 && order <= 8 ? order + 1 : 1;
  INLAY_UNROLL_BY(unrolled)
  for (int k = 0; k < a.rows(); ++k) {
    const inlay::detail::Divisor<typename A::Value> pivot(a(k, k));
    each(inlay::unsynced(scope), a.rows(), a.cols(), [&](int i, int j) {
      if (i > k && j > k) a(i, j) = inlay::detail::multiply_add(-pivot.divide(a(i, k)), a(k, j), a(i, j));
    });
    scope.sync();
    // No later step reads this column, and the last has none.
    each(inlay::unsynced(scope), a.rows(), Int<1>{}, [&](int i, int /*col*/) {
      if (i > k) a(i, k) = pivot.divide(a(i, k));
    });
  }
}

template <class S, class A, class B>
INLAY_DEVICE void solve_without_pivots(const S& scope, const A& lu, const B& b) {
  inlay::trsm(inlay::unsynced(scope), 1, unit_lower(lu), b);
  scope.sync();
  inlay::trsm(scope, 1, upper(lu), b);
}

/// [A | I] becomes [I | A⁻¹]. Pivots are kept in the scratch, as numbers of its own type.
template <bool Pivoted, class S, class N, class T>
INLAY_DEVICE void inv(const S& scope, N n, T* data, [[maybe_unused]] T* scratch) {
  const auto a = matrix(data, n, n);
  const auto right = matrix(data + Bytes{1} * n * n, n, n);
  if constexpr (Pivoted) {
    const auto rows = inlay::converted<int>(vector(scratch, n));
    spoil_if_failed(scope, inlay::gesv(inlay::unsynced(scope), a, rows, right), right);
  } else {
    lu_without_pivots(scope, a);
    solve_without_pivots(inlay::unsynced(scope), a, right);
  }
  scope.sync();
  set_identity(scope, n, data);
}

template <bool TrailingSync, class T>
INLAY_DEVICE void inv_each(unsigned count, const unsigned* orders, T* const* matrices) {
  const auto scope = block::inlay_scope<TrailingSync>();
  INLAY_NO_UNROLL
  for (unsigned i = 0; i < count; ++i)
    inv<false>(inlay::unsynced(scope), static_cast<int>(orders[i]), matrices[i], static_cast<T*>(nullptr));
  scope.finish();
}

template <class S, class N, class T>
INLAY_DEVICE void inv_dense(const S& scope, N n, T* a, T* inverse) {
  set_identity(inlay::unsynced(scope), n, inverse);
  lu_without_pivots(scope, matrix(a, n, n));
  solve_without_pivots(inlay::this_block(), matrix(a, n, n), matrix(inverse, n, n));
  move(scope, matrix(inverse, n, n), matrix(a, n, n));
}

}  // namespace detail

// clang-format off
INLAY_GLASS_BOTH(ALL, trsv, N, (INLAY_GLASS_TRIANGLE_FLAGS), (const T* a, T* x),
                 inlay::trsv(scope, detail::triangle<Fill, Diagonal, Transpose>(a, n), inlay::vector(x, n)))
INLAY_GLASS_BOTH(ALL, trsm, NK, (INLAY_GLASS_TRIANGLE_FLAGS), (const T* a, T* b),
                 inlay::trsm(scope, 1, detail::triangle<Fill, Diagonal, Transpose>(a, n),
                             inlay::matrix(b, n, k)))

INLAY_GLASS_BOTH(ALL, potrf, N, (bool Check = false,), (T* a, int* failure = nullptr),
                 detail::potrf<Check>(scope, n, a, failure))
INLAY_GLASS_BOTH(ALL, potrs, NK, (), (const T* l, T* b),
                 inlay::potrs(scope, detail::triangle(l, n), inlay::matrix(b, n, k)))
INLAY_GLASS_BOTH(ALL, posv, NK, (bool Regularize = false, bool Check = false, bool ByDiagonal = false,),
                 (T* a, T* b, T rho = T(0), int* failure = nullptr),
                 detail::posv<Regularize, Check, ByDiagonal>(scope, n, k, a, b, rho, failure))
INLAY_GLASS_RUN_TIME(BLOCK, potrs, N, (), (const T* l, T* b),
                     inlay::potrs(scope, detail::triangle(l, n), inlay::vector(b, n)))
INLAY_GLASS_RUN_TIME(BLOCK, posv, N, (), (T* a, T* b), detail::posv(scope, n, inlay::Int<1>{}, a, b))
// These two have no TrailingSync, which would be taken for a number of right-hand sides.
INLAY_GLASS_IN_ALL(template <class T, unsigned N>
                   INLAY_DEVICE void potrs(const T* l, T* b) { potrs<T, N, 1>(l, b); })
INLAY_GLASS_IN_ALL(template <class T, unsigned N>
                   INLAY_DEVICE void posv(T* a, T* b) { posv<T, N, 1>(a, b); })

INLAY_GLASS_BOTH(BLOCK, getrf, N, (bool Check = false,), (T* a, unsigned* pivots, int* failure = nullptr),
                 detail::getrf<Check>(n, a, pivots, failure))
INLAY_GLASS_BOTH(BLOCK, getrs, NK, (bool Transpose = false,), (const T* lu, const unsigned* pivots, T* b),
                 detail::getrs<Transpose>(scope, n, k, lu, pivots, b))
INLAY_GLASS_BOTH(BLOCK, gesv, NK, (bool Check = false,),
                 (T* a, unsigned* pivots, T* b, int* failure = nullptr),
                 detail::gesv<Check>(scope, n, k, a, pivots, b, failure))
INLAY_GLASS_RUN_TIME(BLOCK, laswp, MN, (bool Reverse = false,),
                     (T* a, const unsigned* p, unsigned first, unsigned end),
                     detail::laswp<Reverse>(scope, inlay::matrix(a, m, n), p, first, end))
INLAY_GLASS_RUN_TIME(BLOCK, laswp, N, (bool Reverse = false,),
                     (T* a, const unsigned* p, unsigned first, unsigned end),
                     detail::laswp<Reverse>(scope, inlay::matrix(a, n, n), p, first, end))

INLAY_GLASS_BOTH(BLOCK, ldlt, N, (bool Check = false,),
                 (T* a, T*, bool pivot = false, int* pivots = nullptr, int* failure = nullptr,
                  int* inertia = nullptr),
                 detail::block_ldlt<Check>(n, a, pivot, pivots, failure, inertia))
INLAY_GLASS_FIXED(WARP_THREAD, ldlt, N, (bool Check = false,),
                  (T* a, int* failure = nullptr, int* inertia = nullptr),
                  detail::ldlt<Check>(scope, n, a, failure, inertia))
INLAY_GLASS_BOTH(BLOCK, ldlt_solve, N, (), (const T* ld, T* b, const int* pivots = nullptr),
                 detail::block_ldlt_solve(n, ld, b, pivots))
INLAY_GLASS_FIXED(WARP_THREAD, ldlt_solve, N, (), (const T* ld, T* b),
                  inlay::ldlt_solve(scope, detail::triangle(ld, n), inlay::vector(b, n)))

INLAY_GLASS_BOTH(ALL, inv, N, (), (T* a, T* scratch), detail::inv<false>(scope, n, a, scratch))
INLAY_GLASS_BOTH(BLOCK, inv_pivoted, N, (), (T* a, T* scratch),
                 detail::inv<true>(inlay::this_block(), n, a, scratch))
INLAY_GLASS_BOTH(BLOCK, inv_dense, N, (), (T* a, T* inverse, T*), detail::inv_dense(scope, n, a, inverse))

INLAY_GLASS_SCRATCH(ldlt_scratch_bytes, n + 1)
INLAY_GLASS_SCRATCH(inv_scratch_bytes, 2 * n + 1)
INLAY_GLASS_SCRATCH(inv_pivoted_scratch_bytes, 3 * n + 1)
INLAY_GLASS_SCRATCH(inv_dense_scratch_bytes, 3 * n)
// clang-format on

namespace block {

template <class T, bool Reverse = false, bool TrailingSync = true>
INLAY_DEVICE void laswp(const unsigned* pivots, unsigned first, unsigned end, T* x) {
  const auto of_any_length = inlay::vector(x, +inlay::detail::unbounded);
  detail::laswp<Reverse>(inlay_scope<TrailingSync>(), of_any_length, pivots, first, end);
}

template <class T>
INLAY_FN constexpr detail::Bytes inv_fused_scratch_bytes(unsigned count, const unsigned* orders) {
  detail::Bytes bytes = 0;
  for (unsigned i = 0; i < count; ++i) bytes += inv_scratch_bytes<T>(orders[i]);
  return bytes;
}

// The forms for several matrices take them in turn. The variadic arguments end each list of parameters.
// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations
#define INLAY_GLASS_SEVERAL(name, ...)                                                           \
  template <class T, bool TrailingSync = true>                                                   \
  INLAY_DEVICE void name(unsigned count, const unsigned* orders, unsigned /*largest*/,           \
                         T** matrices __VA_ARGS__) {                                             \
    detail::name##_each<TrailingSync>(count, orders, matrices);                                  \
  }                                                                                              \
  template <class T, bool TrailingSync = true>                                                   \
  INLAY_DEVICE void name(unsigned m, unsigned n, unsigned /*largest*/, T* a, T* b __VA_ARGS__) { \
    const unsigned orders[] = {m, n};                                                            \
    T* const matrices[] = {a, b};                                                                \
    detail::name##_each<TrailingSync>(2, orders, matrices);                                      \
  }                                                                                              \
  template <class T, bool TrailingSync = true>                                                   \
  INLAY_DEVICE void name(unsigned m, unsigned n, unsigned k, unsigned /*largest*/, T* a, T* b,   \
                         T* c __VA_ARGS__) {                                                     \
    const unsigned orders[] = {m, n, k};                                                         \
    T* const matrices[] = {a, b, c};                                                             \
    detail::name##_each<TrailingSync>(3, orders, matrices);                                      \
  }
// NOLINTEND(bugprone-macro-parentheses)
INLAY_GLASS_SEVERAL(potrf, )
INLAY_GLASS_SEVERAL(inv, , T* /*scratch*/)
#undef INLAY_GLASS_SEVERAL

}  // namespace block
}  // namespace glass
