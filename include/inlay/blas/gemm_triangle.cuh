// The matrix product into one triangle of its output.
#pragma once

#include "../core/triangle.hpp"
#include "../tile/compact_tiling.cuh"
#include "gemm.cuh"

namespace inlay {
namespace detail {

/// `auto` makes the compiler check this before what follows the call.
template <class V>
INLAY_DEVICE constexpr auto check_square_triangle() {
  static_assert(may_be_equal<typename V::Rows, typename V::Cols>,
                "This triangle must be square: take a submatrix() of it.");
}

/// What is added to the triangle.
enum class Terms {
  one,        ///< alpha·a·bᵀ
  symmetric,  ///< That and its transpose.
  hermitian,  ///< That and its conjugate transpose.
};

/// The job of filling a lower triangle. See WholeProduct.
template <class Sum, Terms Added>
struct LowerProduct {
  template <class S, class A, class B>
  using Tiles = typename ChooseCompactTiling<A, B, Sum, S::static_size, INLAY_SM, true,
                                             Added == Terms::hermitian ? 2 : 1>::type;
  using Singles = CompactSingles;
  static constexpr u32 singles_per_thread = 4;

  template <class Tiles, class S, class Scale, class A, class B, class C>
  INLAY_DEVICE static void run(const S& scope, Scale alpha, const A& a, const B& b, Scale beta, const C& c) {
    using Patches = decltype(Tiles::patches(a.rows(), b.rows()));
    if constexpr (S::static_size == 1 && is_static<typename A::Rows> && is_static<typename B::Rows> &&
                  bound_of<Patches> <= 4) {
      // Unrolled, so that views of a thread's own arrays stay in registers.
      constexpr int height = decltype(Tiles::patches_down(a.rows()))::value;
      INLAY_UNROLL
      for (int i = 0; i < Patches::value; ++i) {
        if (i % height >= LowerWalk<Tiles>::top_of(i / height))
          patch<Tiles>(scope, i % height, i / height, alpha, a, b, beta, c);
      }
    } else {
      const auto workers = static_cast<int>(static_cast<u32>(scope.size()) / Tiles::worker_size);
      const auto worker = static_cast<int>(static_cast<u32>(scope.rank()) / Tiles::worker_size);
      if (Tiles::by_warps && worker >= workers) return;
      LowerWalk<Tiles> walk(static_cast<int>(a.rows()), static_cast<int>(b.rows()));
      INLAY_NO_UNROLL
      for (walk.skip(worker); !walk.is_done(); walk.skip(workers))
        patch<Tiles>(scope, walk.down(), walk.across(), alpha, a, b, beta, c);
    }
  }

 private:
  template <class Tiles, class S, class Sums, class Scale, class A, class B>
  INLAY_DEVICE static void add(const S& scope, Sums& sums, Scale alpha, const A& a, const B& b) {
    if (!is_zero(alpha)) multiply_patch<Tiles, S::static_size, INLAY_SM>(sums, a, b, a.cols(), scope.rank());
  }

  template <class Tiles, class S, class Scale, class A, class B, class C>
  INLAY_DEVICE static void patch(const S& scope, int down, int across, Scale alpha, const A& a, const B& b,
                                 Scale beta, const C& c) {
    auto sums = Tiles::template zeros<Sum, true>(down, across, scope.rank(), a.rows(), b.rows());
    const LowerPart part{down * Tiles::patch_rows, across * Tiles::patch_cols};
    if constexpr (S::static_size != 1 && !Tiles::by_warps) {
      if (!is_zero(beta)) prefetch_patch(sums, c, part);
    }
    const Scale factor = a.cols() > 0 ? alpha : Scale{};
    if constexpr (Added == Terms::hermitian) {
      auto mirrored = sums;
      add<Tiles>(scope, sums, alpha, a, b);
      add<Tiles>(scope, mirrored, alpha, b, a);
      const auto both = map_fragment(sums, [&](Sum x, int i, int j) {
        return scale(factor, convert<Scale>(x)) + conjugate(scale(factor, convert<Scale>(mirrored.at[i][j])));
      });
      update_fragment(convert<Scale>(1), both, beta, c, part);
    } else {
      add<Tiles>(scope, sums, alpha, a, b);
      if constexpr (Added == Terms::symmetric) add<Tiles>(scope, sums, alpha, b, a);
      update_fragment(factor, sums, beta, c, part);
    }
  }
};

template <Terms Added, class S, class Alpha, class A, class B, class Beta, class C>
INLAY_DEVICE void update_triangle(const S& scope, const Alpha& alpha, const A& a, const B& b,
                                  const Beta& beta, const C& c) {
  static_assert(is_view<A> && is_view<B> && is_view<typename C::Whole>,
                "gemm takes views: wrap each pointer with inlay::matrix.");
  static_assert(!C::is_unit, "A product writes its output's diagonal: use lower() or upper().");
  using Job = LowerProduct<SumOf<A, B, typename C::Whole>, Added>;
  if constexpr (C::is_lower) {
    run_product<Job>(scope, alpha, a, b, beta, c.whole);
  } else {
    run_product<Job>(scope, alpha, transposed(b), transposed(a), beta, transposed(c.whole));
  }
}

}  // namespace detail

/// gemm on lower(c) or upper(c) alone, for about half the work. c need not be square.
template <class S, class Alpha, class A, class B, class Beta, class C, bool Lower, bool Unit,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void gemm(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                       const detail::Triangle<C, Lower, Unit>& c) {
  detail::update_triangle<detail::Terms::one>(scope, alpha, a, b, beta, c);
}

}  // namespace inlay
