// Symmetric and Hermitian updates of one triangle. They keep the contracts of gemm.
#pragma once

#include "../core/scaled_view.hpp"
#include "gemm_triangle.cuh"

namespace inlay {
namespace detail {

/// Drops the imaginary part of an element on the diagonal.
struct RealDiagonal {
  template <class T>
  INLAY_FN Native<T> operator()(const T& x, int row, int col) const {
    const auto z = to_native(x);
    return row == col ? Native<T>{z.real, {}} : z;
  }
};

template <class V>
INLAY_DEVICE auto with_real_diagonal(const V& view) {
  if constexpr (is_complex<typename V::Value>) {
    return transformed(view, RealDiagonal{}, RealDiagonal{});
  } else {
    return view;
  }
}

template <Terms Added, bool Hermitian, class S, class Alpha, class A, class B, class Beta, class C>
INLAY_DEVICE void rank_update(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                              const C& c) {
  static_assert(is_triangle<C>, "A symmetric update writes one triangle: pass lower(c) or upper(c).");
  check_square_triangle<typename C::Whole>();
  if constexpr (Hermitian) {
    static_assert(!is_complex<Beta> && (Added != Terms::one || !is_complex<Alpha>),
                  "A Hermitian update takes a real beta, and herk a real alpha too.");
    update_triangle<Added>(scope, alpha, a, conjugated(transposed(b)), beta,
                           C::of(with_real_diagonal(c.whole)));
  } else {
    update_triangle<Added>(scope, alpha, a, transposed(b), beta, c);
  }
}

}  // namespace detail

/// c = alpha·a·aᵀ + beta·c, where c is lower() or upper() of a square.
template <class S, class Alpha, class A, class Beta, class C, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void syrk(const S& scope, const Alpha& alpha, const A& a, const Beta& beta, const C& c) {
  detail::rank_update<detail::Terms::one, false>(scope, alpha, a, a, beta, c);
}

/// c = alpha·a·D·aᵀ + beta·c, where D has the vector `d` on its diagonal.
template <class S, class Alpha, class A, class D, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void syrk(const S& scope, const Alpha& alpha, const A& a, const D& d, const Beta& beta,
                       const C& c) {
  detail::rank_update<detail::Terms::one, false>(scope, alpha, a, scaled_cols(a, d), beta, c);
}

/// c = alpha·a·aᴴ + beta·c. The imaginary parts on c's diagonal count as zeros, and become zeros.
template <class S, class Alpha, class A, class Beta, class C, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void herk(const S& scope, const Alpha& alpha, const A& a, const Beta& beta, const C& c) {
  detail::rank_update<detail::Terms::one, true>(scope, alpha, a, a, beta, c);
}

/// c = alpha·a·D·aᴴ + beta·c.
template <class S, class Alpha, class A, class D, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void herk(const S& scope, const Alpha& alpha, const A& a, const D& d, const Beta& beta,
                       const C& c) {
  static_assert(!detail::is_complex<typename D::Value>,
                "herk takes a real diagonal: use gemm for a complex one.");
  detail::rank_update<detail::Terms::one, true>(scope, alpha, a, scaled_cols(a, d), beta, c);
}

/// c = alpha·a·bᵀ + alpha·b·aᵀ + beta·c.
template <class S, class Alpha, class A, class B, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void syr2k(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                        const C& c) {
  detail::rank_update<detail::Terms::symmetric, false>(scope, alpha, a, b, beta, c);
}

/// c = alpha·a·bᴴ + conj(alpha)·b·aᴴ + beta·c, with the diagonal of herk.
template <class S, class Alpha, class A, class B, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void her2k(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                        const C& c) {
  using namespace detail;
  constexpr bool is_real =
      !is_complex<Alpha> && !is_complex<typename A::Value> && !is_complex<typename B::Value>;
  rank_update<is_real ? Terms::symmetric : Terms::hermitian, true>(scope, alpha, a, b, beta, c);
}

}  // namespace inlay
