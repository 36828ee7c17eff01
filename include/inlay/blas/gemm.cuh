// The matrix product.
#pragma once

#include "../tile/multiply.cuh"

namespace inlay {
namespace detail {

/// Each worker takes patches of the output in turn. Threads of a partial warp sit out an mma tiling.
template <class Tiles, class Sum, class S, class Scale, class A, class B, class K, class C>
INLAY_DEVICE void gemm_patches(const S& scope, Scale alpha, const A& a, const B& b, K k, Scale beta,
                               const C& c) {
  const auto m = common_extent(a.rows(), c.rows());
  const auto n = common_extent(b.rows(), c.cols());
  const bool multiplies = !is_zero(alpha) && static_cast<int>(k) > 0;
  const auto take = [&](u32 patch) {
    auto sums = Tiles::template zeros<Sum>(patch, scope.rank(), m, n);
    if (multiplies) multiply_patch<Tiles, S::static_size, INLAY_SM>(sums, a, b, k, scope.rank());
    update_fragment(multiplies ? alpha : Scale{}, sums, beta, c);
  };

  const auto patches = Tiles::patches(m, n);
  if constexpr (S::static_size == 1 && bound_of<decltype(patches)> <= 4) {
    // Unrolled, so that views of a thread's own arrays stay in registers.
    INLAY_UNROLL
    for (int patch = 0; patch < patches; ++patch) take(patch);
  } else {
    const u32 workers = static_cast<u32>(scope.size()) / Tiles::worker_size;
    const u32 worker = static_cast<u32>(scope.rank()) / Tiles::worker_size;
    if (Tiles::by_warps && worker >= workers) return;
    INLAY_NO_UNROLL
    for (u32 patch = worker; patch < static_cast<u32>(patches); patch += workers) take(patch);
  }
}

template <class Sum, class S, class A, class B>
using GemmTiling = typename ChooseTiling<A, B, Sum, S::static_size, INLAY_SM, Keep::briefly>::type;

/// The view, under extents that equal its own but of which more may be known.
template <class V, class Rows, class Cols>
INLAY_DEVICE auto with_extents(const V& view, Rows rows, Cols cols) {
  return submatrix(view, Int<0>{}, Int<0>{}, rows, cols);
}

/// The view, promising whole accesses along its rows if it is wide in that direction.
template <class V>
INLAY_DEVICE auto assume_whole_runs(const V& view, bool& holds) {
  return with_extents(view, assume_multiple<width_down<V>>(view.rows(), holds), view.cols());
}

/// Picks, from what only the run knows, between single results, wide accesses and narrow ones.
template <class Sum, class S, class Scale, class A, class B, class K, class C>
INLAY_DEVICE void gemm_dispatch(const S& scope, Scale alpha, const A& a, const B& b, K k, Scale beta,
                                const C& c) {
  using Narrow = GemmTiling<Sum, S, A, B>;
  constexpr bool shape_known = is_static<typename C::Rows> && is_static<typename C::Cols>;
  if constexpr (S::static_size != 1 && (!shape_known || (Narrow::by_warps && S::static_size == 0))) {
    const i64 results = static_cast<i64>(c.rows()) * static_cast<i64>(c.cols());
    const int threads = scope.size();
    const bool few = !shape_known && results <= (Narrow::by_warps ? most_results_without_mma : threads);
    if (few || (Narrow::by_warps && threads < warp_size)) {
      return gemm_patches<SingleResults, Sum>(scope, alpha, a, b, k, beta, c);
    }
  }
  if constexpr (S::static_size != 1) {
    bool holds = true;
    const auto wide_a = assume_whole_runs(assume_wide(a, holds), holds);
    const auto wide_b = assume_whole_runs(assume_wide(b, holds), holds);
    const auto wide_c = assume_wide(c, holds);
    using WideTiles = GemmTiling<Sum, S, Bare<decltype(wide_a)>, Bare<decltype(wide_b)>>;
    if (holds) return gemm_patches<WideTiles, Sum>(scope, alpha, wide_a, wide_b, k, beta, wide_c);
  }
  gemm_patches<Narrow, Sum>(scope, alpha, a, b, k, beta, c);
}

}  // namespace detail

/// c = alpha·a·b + beta·c. With beta = 0, c is not read; with alpha = 0, neither are a and b.
/// `c` must not overlap an input. Inputs that other threads wrote need a barrier before the call.
template <class S, class Alpha, class A, class B, class Beta, class C,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void gemm(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                       const C& c) {
  using namespace detail;
  static_assert(is_view<A> && is_view<B> && is_view<C>,
                "gemm takes views: wrap each pointer with inlay::matrix.");
  check_output_shape<typename A::Rows, typename B::Cols, C>();
  using Sum = SumType<typename A::Value, typename B::Value, typename C::Value>;
  using Scale = typename ChooseScale<Sum, C, Alpha, Beta>::type;
  const auto m = common_extent(a.rows(), c.rows());
  const auto n = common_extent(b.cols(), c.cols());
  const auto k = common_depth(a, b);
  if constexpr (bound_of < decltype(m) >> 0 && bound_of < decltype(n) >> 0) {
    if (m > 0 && n > 0) {
      gemm_dispatch<Sum>(scope, convert<Scale>(alpha), with_extents(a, m, k),
                         with_extents(transposed(b), n, k), k, convert<Scale>(beta), with_extents(c, m, n));
    }
  }
  scope.finish();
}

}  // namespace inlay
