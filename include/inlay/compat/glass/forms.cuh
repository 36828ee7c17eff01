// GLASS's flags as Inlay's scopes and views, and the macros that give one signature all of its forms.
#pragma once

#include "../../core/scope.cuh"
#include "../../core/triangle.hpp"
#include "../../core/view.hpp"

namespace glass {
namespace detail {

using inlay::Int;
using Bytes = decltype(sizeof(0));

template <bool TrailingSync, class S>
INLAY_DEVICE auto ending(const S& scope) {
  if constexpr (TrailingSync) {
    return scope;
  } else {
    return inlay::unsynced(scope);
  }
}

}  // namespace detail

#define INLAY_GLASS_SCOPE(name)                                \
  namespace name {                                             \
  template <bool TrailingSync>                                 \
  INLAY_DEVICE auto inlay_scope() {                            \
    return detail::ending<TrailingSync>(inlay::this_##name()); \
  }                                                            \
  }
INLAY_GLASS_SCOPE(block)
INLAY_GLASS_SCOPE(warp)
INLAY_GLASS_SCOPE(thread)
#undef INLAY_GLASS_SCOPE

namespace block {

namespace warp = glass::warp;
namespace thread = glass::thread;

// NOLINTBEGIN(readability-identifier-naming): GLASS's names
enum class FillMode : unsigned { Lower, Upper, Full };
enum class Diag : unsigned { NonUnit, Unit };
// NOLINTEND(readability-identifier-naming)

}  // namespace block

using namespace block;  // a bare glass::f has the block's contract

namespace detail {

/// A transposed operand occupies the same bytes as a row-major one.
template <bool RowMajor, class T, class Rows, class Cols>
INLAY_DEVICE auto dense(T* data, Rows rows, Cols cols) {
  if constexpr (RowMajor) {
    return inlay::matrix(data, inlay::row_major(rows, cols));
  } else {
    return inlay::matrix(data, rows, cols);
  }
}

template <bool Transpose, class A>
INLAY_DEVICE auto op(const A& a) {
  if constexpr (Transpose) {
    return transposed(a);
  } else {
    return a;
  }
}

template <FillMode Fill, Diag Diagonal = Diag::NonUnit, class V>
INLAY_DEVICE auto part(const V& whole) {
  static_assert(Fill != FillMode::Full, "This routine reads one triangle: pass FillMode::Lower or Upper.");
  return inlay::detail::Triangle<V, Fill == FillMode::Lower, Diagonal == Diag::Unit>::of(whole);
}

/// op(A), where `Fill` names the triangle that is stored.
template <FillMode Fill = FillMode::Lower, Diag Diagonal = Diag::NonUnit, bool Transpose = false, class T,
          class N>
INLAY_DEVICE auto triangle(T* data, N n) {
  return op<Transpose>(part<Fill, Diagonal>(inlay::matrix(data, n, n)));
}

}  // namespace detail
}  // namespace glass

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declarations

// The namespaces that have a routine.
#define INLAY_GLASS_IN(name, ...) \
  namespace name {                \
  __VA_ARGS__                     \
  }
#define INLAY_GLASS_IN_BLOCK(...) INLAY_GLASS_IN(block, __VA_ARGS__)
#define INLAY_GLASS_IN_WARP(...) INLAY_GLASS_IN(warp, __VA_ARGS__)
#define INLAY_GLASS_IN_BLOCK_WARP(...) INLAY_GLASS_IN(block, __VA_ARGS__) INLAY_GLASS_IN(warp, __VA_ARGS__)
#define INLAY_GLASS_IN_WARP_THREAD(...) INLAY_GLASS_IN(warp, __VA_ARGS__) INLAY_GLASS_IN(thread, __VA_ARGS__)
#define INLAY_GLASS_IN_ALL(...) INLAY_GLASS_IN(block, __VA_ARGS__) INLAY_GLASS_IN_WARP_THREAD(__VA_ARGS__)

// Its sizes, in order.
#define INLAY_GLASS_SIZES_N(F) F(N, n)
#define INLAY_GLASS_SIZES_MN(F) F(M, m) F(N, n)
#define INLAY_GLASS_SIZES_NK(F) F(N, n) F(K, k)
#define INLAY_GLASS_SIZES_MNK(F) F(M, m) F(N, n) F(K, k)
#define INLAY_GLASS_AS_TEMPLATE(Size, size) unsigned Size,
#define INLAY_GLASS_AS_ARGUMENT(Size, size) unsigned given_##size,
#define INLAY_GLASS_FROM_TEMPLATE(Size, size) const inlay::Int<Size> size{};
#define INLAY_GLASS_FROM_ARGUMENT(Size, size) const auto size = static_cast<int>(given_##size);
#define INLAY_GLASS_LIST(...) __VA_ARGS__

// Flags that several routines share. Like every list of flags, each ends with a comma.
#define INLAY_GLASS_TRIANGLE_FLAGS \
  FillMode Fill = FillMode::Lower, Diag Diagonal = Diag::NonUnit, bool Transpose = false,
#define INLAY_GLASS_GEMM_FLAGS bool TransposeA = false, bool TransposeB = false, bool RowMajorC = false,

/// name<T, sizes, flags, TrailingSync>(parameters). It returns the last argument, an expression that sees the
/// parameters, the sizes in lower case, and `scope`.
#define INLAY_GLASS_FIXED(where, name, sizes, flags, parameters, ...)                            \
  INLAY_GLASS_IN_##where(template <class T, INLAY_GLASS_SIZES_##sizes(INLAY_GLASS_AS_TEMPLATE)   \
                                                INLAY_GLASS_LIST flags bool TrailingSync = true> \
                         INLAY_DEVICE auto name parameters {                                     \
                           INLAY_GLASS_SIZES_##sizes(INLAY_GLASS_FROM_TEMPLATE)                  \
                               [[maybe_unused]] const auto scope = inlay_scope<TrailingSync>();  \
                           return __VA_ARGS__;                                                   \
                         })

/// The same as name<T, flags, TrailingSync>(sizes, parameters).
#define INLAY_GLASS_RUN_TIME(where, name, sizes, flags, parameters, ...)                           \
  INLAY_GLASS_IN_##where(template <class T, INLAY_GLASS_LIST flags bool TrailingSync = true>       \
                         INLAY_DEVICE auto name(INLAY_GLASS_SIZES_##sizes(INLAY_GLASS_AS_ARGUMENT) \
                                                    INLAY_GLASS_LIST parameters) {                 \
                           INLAY_GLASS_SIZES_##sizes(INLAY_GLASS_FROM_ARGUMENT)                    \
                               [[maybe_unused]] const auto scope = inlay_scope<TrailingSync>();    \
                           return __VA_ARGS__;                                                     \
                         })

#define INLAY_GLASS_BOTH(...) INLAY_GLASS_FIXED(__VA_ARGS__) INLAY_GLASS_RUN_TIME(__VA_ARGS__)

/// FORM with (alpha, inputs, beta, c), and with (alpha, inputs, c), where beta is 0.
#define INLAY_GLASS_UPDATE(FORM, where, name, sizes, flags, inputs, function, ...)                 \
  INLAY_GLASS_##FORM(where, name, sizes, flags, (T alpha, INLAY_GLASS_LIST inputs, T beta, T * c), \
                     function(scope, alpha, __VA_ARGS__, beta, c))                                 \
      INLAY_GLASS_##FORM(where, name, sizes, flags, (T alpha, INLAY_GLASS_LIST inputs, T * c),     \
                         function(scope, alpha, __VA_ARGS__, T{}, c))

/// A query for bytes of scratch, from an expression in n that counts elements of T.
#define INLAY_GLASS_SCRATCH(name, elements)                                                   \
  INLAY_GLASS_IN_BLOCK(template <class T> INLAY_FN constexpr detail::Bytes name(unsigned n) { \
    return static_cast<detail::Bytes>(elements) * sizeof(T);                                  \
  })

// NOLINTEND(bugprone-macro-parentheses)
