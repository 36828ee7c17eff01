// The matrix-vector product.
#pragma once

#include "../tile/copy.cuh"
#include "dot.cuh"
#include "gemm.cuh"

namespace inlay {
namespace detail {

/// gemm's job, but where only the run knows A's rows, each thread takes those of one access and no more.
template <class Sum>
struct VectorProduct : WholeProduct<Sum> {
  template <class A>
  static constexpr int run_of = min(4, min(width_down<A>, divisor_of<typename A::Rows>));

  template <class S, class A, class B>
  using Tiles = Choose<S::static_size != 1 && bound_of<typename A::Rows> == unbounded,
                       Tiling<false, run_of<A>, 1, run_of<A>, 1, 0>, GemmTiling<WholeProduct<Sum>, S, A, B>>;
};

inline constexpr int shortest_shared_row = 64;

/// Whether lanes do better to share each row than to take one each. The number of threads has no say, since
/// the bits must not depend on it.
template <class A>
INLAY_DEVICE bool has_long_rows(int m, int k) {
  return k >= shortest_shared_row && m <= (runs_across<A>() ? k / 4 : 8);
}

template <class Sum, class S, class Scale, class A, class X, class Y, class K>
INLAY_DEVICE void gemv_by_reductions(const S& scope, Scale alpha, const A& a, const X& x, Scale beta,
                                     const Y& y, int m, K k) {
  const Crew crew = crew_of(scope);
  INLAY_NO_UNROLL
  for (int i = crew.index; i < m; i += crew.count) {
    const auto row = transposed(submatrix(a, i, Int<0>{}, Int<1>{}, k));
    const Sum sum = reduce(scope, k, SumProducts<Sum, Bare<decltype(row)>, X>{{}, row, x});
    if (!crew.is_first_thread) continue;
    const Fragment<Sum, decltype(adjacent<1>(0)), decltype(adjacent<1>(0))> result{
        adjacent<1>(i), adjacent<1>(0), {{sum}}};
    update_fragment(alpha, result, beta, y);
  }
}

}  // namespace detail

/// y = alpha·a·x + beta·y, with the contracts of gemm.
template <class S, class Alpha, class A, class X, class Beta, class Y,
          detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void gemv(const S& scope, const Alpha& alpha, const A& a, const X& x, const Beta& beta,
                       const Y& y) {
  using namespace detail;
  static_assert(is_one<typename X::Cols> && is_one<typename Y::Cols>,
                "gemv takes x and y from inlay::vector: use gemm for matrices.");
  using Sum = SumOf<A, X, Y>;
  using Scale = typename ChooseScale<Sum, Y, Alpha, Beta>::type;
  [[maybe_unused]] const auto k = common_depth(a, x);
  constexpr bool may_share =
      is_same<typename S::BarrierType, BlockBarrier> || (S::static_size != 1 && may_shuffle<S>);
  if constexpr (may_share && bound_of<decltype(k)> >= shortest_shared_row) {
    const auto m = static_cast<int>(common_extent(a.rows(), y.rows()));
    if (has_long_rows<A>(m, static_cast<int>(k)) && !is_zero(convert<Scale>(alpha))) {
      gemv_by_reductions<Sum>(scope, convert<Scale>(alpha), a, x, convert<Scale>(beta), y, m, k);
      return scope.finish();
    }
  }
  run_product<VectorProduct<Sum>>(scope, alpha, a, x, beta, y);
}

}  // namespace inlay
