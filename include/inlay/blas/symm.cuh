// Products with a symmetric or Hermitian matrix, of which one triangle is stored.
#pragma once

#include "gemm_triangle.cuh"

namespace inlay {
namespace detail {

/// A layout in which both (i, j) and (j, i) are the element of the lower triangle.
template <class Layout>
struct Mirrored {
  Layout base;

  INLAY_FN constexpr auto rows() const { return base.rows(); }
  INLAY_FN constexpr auto cols() const { return base.cols(); }
  INLAY_FN constexpr auto operator()(int row, int col) const { return base(max(row, col), min(row, col)); }
};

/// Reads through a view's own map, which sees the position of the stored element.
template <class V, bool Hermitian>
struct MirroredRead {
  typename V::MapType map;

  INLAY_FN typename V::Value operator()(const typename V::Element& stored, int row, int col) const {
    auto x = to_native(map.read(stored, max(row, col), min(row, col)));
    if constexpr (Hermitian && is_complex<typename V::Value>) {
      if (row == col) x.imag = {};
      if (row < col) x = conjugate(x);
    }
    return x;
  }
};

/// The whole matrix that a triangle stands for.
template <bool Hermitian, class T>
INLAY_DEVICE auto mirrored(const T& triangle) {
  using V = typename T::Whole;
  static_assert(!T::is_unit, "A symmetric matrix stores its diagonal: use lower() or upper().");
  check_square_triangle<V>();
  if constexpr (T::is_lower) {
    const V& view = triangle.whole;
    return transformed(V::remade(view.data(), Mirrored<typename V::LayoutType>{view.layout()}, Unchanged{}),
                       MirroredRead<V, Hermitian>{view.map()});
  } else {
    return transposed(mirrored<Hermitian>(transposed(triangle)));
  }
}

/// gemm's job, for an input whose every address takes work.
template <class Sum>
struct MirroredProduct : WholeProduct<Sum> {
  template <class S, class A, class B>
  struct Tiles : GemmTiling<WholeProduct<Sum>, S, A, B> {
    static constexpr bool is_sparing = true;
  };
};

template <bool Hermitian, class S, class Alpha, class A, class B, class Beta, class C>
INLAY_DEVICE void mirrored_product(const S& scope, const Alpha& alpha, const A& a, const B& b,
                                   const Beta& beta, const C& c) {
  static_assert(is_triangle<A> != is_triangle<B>,
                "One of the two factors is the symmetric one: pass it as lower() or upper().");
  if constexpr (is_triangle<A>) {
    run_product<MirroredProduct<SumOf<typename A::Whole, B, C>>>(scope, alpha, mirrored<Hermitian>(a), b,
                                                                 beta, c);
  } else if constexpr (is_triangle<B>) {
    run_product<MirroredProduct<SumOf<A, typename B::Whole, C>>>(scope, alpha, a, mirrored<Hermitian>(b),
                                                                 beta, c);
  }
}

}  // namespace detail

/// gemm, where either a or b is lower() or upper() of a symmetric matrix.
template <class S, class Alpha, class A, class B, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void symm(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                       const C& c) {
  detail::mirrored_product<false>(scope, alpha, a, b, beta, c);
}

/// The same for a Hermitian matrix. The imaginary parts on its diagonal count as zeros.
template <class S, class Alpha, class A, class B, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void hemm(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                       const C& c) {
  detail::mirrored_product<true>(scope, alpha, a, b, beta, c);
}

}  // namespace inlay
