// The matrix product.
#pragma once

#include "../tile/multiply.cuh"
#include "../tile/prefetch.cuh"

namespace inlay {
namespace detail {

/// Computes and stores one patch of the output. `b` is transposed, so that K lies along the rows of both
/// inputs.
template <class Tiles, class Sum, class S, class Scale, class A, class B, class C>
INLAY_DEVICE void gemm_patch(const S& scope, u32 patch, Scale alpha, const A& a, const B& b, Scale beta,
                             const C& c) {
  auto sums = Tiles::template zeros<Sum>(patch, scope.rank(), a.rows(), b.rows());
  if (!is_zero(alpha)) multiply_patch<Tiles, S::static_size, INLAY_SM>(sums, a, b, a.cols(), scope.rank());
  update_fragment(a.cols() > 0 ? alpha : Scale{}, sums, beta, c);
}

/// Each worker takes patches in turn. Threads of a partial warp sit out an mma tiling.
template <class Tiles, class Sum, class S, class Scale, class A, class B, class C>
INLAY_DEVICE void gemm_patches(const S& scope, Scale alpha, const A& a, const B& b, Scale beta, const C& c) {
  // Patches are counted from an extent's bound, so a clipped tile has some even when it is empty.
  if ((bound_of<typename A::Rows> != unbounded && a.rows() <= 0) ||
      (bound_of<typename B::Rows> != unbounded && b.rows() <= 0))
    return;
  const auto patches = Tiles::patches(a.rows(), b.rows());
  if constexpr (S::static_size == 1 && bound_of<decltype(patches)> <= 4) {
    // Unrolled, so that views of a thread's own arrays stay in registers.
    INLAY_UNROLL
    for (int patch = 0; patch < patches; ++patch) gemm_patch<Tiles, Sum>(scope, patch, alpha, a, b, beta, c);
  } else {
    const u32 workers = static_cast<u32>(scope.size()) / Tiles::worker_size;
    const u32 worker = static_cast<u32>(scope.rank()) / Tiles::worker_size;
    if (Tiles::by_warps && worker >= workers) return;
    INLAY_NO_UNROLL
    for (u32 patch = worker; patch < static_cast<u32>(patches); patch += workers) {
      gemm_patch<Tiles, Sum>(scope, patch, alpha, a, b, beta, c);
    }
  }
}

/// A job names the tilings of a product, and runs it under the one that run_product() picks.
template <class Sum>
struct WholeProduct {
  template <class S, class A, class B>
  using Tiles = typename ChooseTiling<A, B, Sum, S::static_size, INLAY_SM, Keep::briefly>::type;
  /// The tiling for an output that turns out to have no more than so many elements for each thread.
  using Singles = SingleResults;
  static constexpr u32 singles_per_thread = 1;

  template <class Tiles, class S, class Scale, class A, class B, class C>
  INLAY_DEVICE static void run(const S& scope, Scale alpha, const A& a, const B& b, Scale beta, const C& c) {
    gemm_patches<Tiles, Sum>(scope, alpha, a, b, beta, c);
  }
};

template <class Job, class S, class A, class B>
using GemmTiling = typename Job::template Tiles<S, A, B>;

/// The view, under extents that equal its own but of which more may be known.
template <class V, class Rows, class Cols>
INLAY_DEVICE auto with_extents(const V& view, [[maybe_unused]] Rows rows, [[maybe_unused]] Cols cols) {
  if constexpr (is_static<Rows> && is_static<Cols> && is_same<Rows, typename V::Rows> &&
                is_same<Cols, typename V::Cols>) {
    return view;
  } else {
    return submatrix(view, Int<0>{}, Int<0>{}, rows, cols);
  }
}

/// An input's wide form, which also promises whole accesses along its rows and a multiple of `Depth` for K.
template <int Depth, class V>
INLAY_DEVICE auto assume_wide_input(const V& view, bool& holds) {
  const auto wide = assume_wide(view, holds);
  return with_extents(wide, assume_multiple<width_down<Wide<V>>>(wide.rows(), holds),
                      assume_multiple<Depth>(wide.cols(), holds));
}

/// Picks between wide accesses and narrow ones.
template <class Job, class S, class Scale, class A, class B, class C>
INLAY_DEVICE void gemm_widest(const S& scope, Scale alpha, const A& a, const B& b, Scale beta, const C& c) {
  using Narrow = GemmTiling<Job, S, A, B>;
  // A loop for K's remainder would cost registers that Room::least lacks.
  constexpr int depth =
      room_for(S::static_size, bound_of<typename A::Rows>) == Room::least && !Narrow::by_warps ? 2 : 1;
  bool holds = true;
  const auto wide_a = assume_wide_input<depth>(a, holds);
  const auto wide_b = assume_wide_input<depth>(b, holds);
  const auto wide_c = assume_wide(c, holds);
  using Widest = GemmTiling<Job, S, Bare<decltype(wide_a)>, Bare<decltype(wide_b)>>;
  if (holds) {
    Job::template run<Widest>(scope, alpha, wide_a, wide_b, beta, wide_c);
  } else {
    Job::template run<Narrow>(scope, alpha, a, b, beta, c);
  }
}

/// Picks a path for several threads, from what only the run knows.
template <class Job, class S, class Scale, class A, class B, class C>
INLAY_DEVICE void gemm_together(const S& scope, Scale alpha, const A& a, const B& b, Scale beta, const C& c) {
  constexpr bool by_warps = GemmTiling<Job, S, A, B>::by_warps;
  constexpr bool shape_known = is_static<typename C::Rows> && is_static<typename C::Cols>;
  if constexpr (!shape_known || (by_warps && S::static_size == 0)) {
    constexpr u32 few = by_warps ? most_results_without_mma
                                 : Job::singles_per_thread * (S::static_size > 0 ? S::static_size : 128);
    const u64 results = u64{static_cast<u32>(c.rows())} * static_cast<u32>(c.cols());
    if (results <= few || (by_warps && scope.size() < warp_size)) {
      if (a.cols() > 4 && scope.rank() < warp_size && !is_zero(alpha)) prefetch(scope, a, b);
      return Job::template run<typename Job::Singles>(scope, alpha, a, b, beta, c);
    }
  }
  if (!is_zero(alpha)) prefetch(scope, a, b);
  gemm_widest<Job>(scope, alpha, a, b, beta, c);
}

/// Checks a product's types and shapes, runs its job, and ends with the scope's barrier.
template <class Job, class S, class Alpha, class A, class B, class Beta, class C>
INLAY_DEVICE void run_product(const S& scope, const Alpha& alpha, const A& a, const B& b, const Beta& beta,
                              const C& c) {
  check_output_shape<typename A::Rows, typename B::Cols, C>();
  using Scale = typename ChooseScale<SumOf<A, B, C>, C, Alpha, Beta>::type;
  const auto m = common_extent(a.rows(), c.rows());
  const auto n = common_extent(b.cols(), c.cols());
  const auto k = common_depth(a, b);
  [[maybe_unused]] const auto left = with_extents(a, m, k);
  [[maybe_unused]] const auto right = with_extents(transposed(b), n, k);
  if constexpr (bound_of<decltype(m)> == 0 || bound_of<decltype(n)> == 0) {
    // There is no output.
  } else if constexpr (S::static_size == 1) {
    using Tiles = GemmTiling<Job, S, Bare<decltype(left)>, Bare<decltype(right)>>;
    Job::template run<Tiles>(scope, convert<Scale>(alpha), left, right, convert<Scale>(beta),
                             with_extents(c, m, n));
  } else {
    gemm_together<Job>(scope, convert<Scale>(alpha), left, right, convert<Scale>(beta),
                       with_extents(c, m, n));
  }
  scope.finish();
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
  run_product<WholeProduct<SumOf<A, B, C>>>(scope, alpha, a, b, beta, c);
}

}  // namespace inlay
