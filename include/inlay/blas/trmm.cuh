// Products with a triangular matrix.
#pragma once

#include "../tile/lanes.cuh"
#include "gemm_triangle.cuh"

namespace inlay {
namespace detail {

/// The job of multiplying by the triangle T on the left. See WholeProduct.
///
/// A row of the result needs its own row of b and those on one side of it. Patches start from the other side,
/// so in place none overwrites what a later one reads, and one barrier a round is enough.
template <class Sum, class T, bool InPlace>
struct TriangularProduct {
  template <class S, class A, class B>
  using Tiles = typename ChooseCompactTiling<A, B, Sum, S::static_size, INLAY_SM, false>::type;
  using Singles = CompactSingles;
  static constexpr u32 singles_per_thread = 2;

  template <class Tiles, class S, class Scale, class A, class B, class C>
  INLAY_DEVICE static void run(const S& scope, Scale alpha, const A& a, const B& b, Scale /*beta*/,
                               const C& c) {
    const int height = pieces_in<Tiles::patch_rows>(a.rows());
    const int width = pieces_in<Tiles::patch_cols>(b.rows());
    const auto patches = static_cast<u32>(height * width);
    const u32 workers = static_cast<u32>(scope.size()) / Tiles::worker_size;
    const u32 worker = static_cast<u32>(scope.rank()) / Tiles::worker_size;
    // Unrolled, so that views of a thread's own arrays stay in registers.
    constexpr int most = bound_of<decltype(Tiles::patches(a.rows(), b.rows()))>;
    [[maybe_unused]] constexpr int unrolled = S::static_size == 1 && most <= 4 ? most : 1;
    INLAY_UNROLL_BY(unrolled)
    for (u32 first = 0; first < patches; first += workers) {
      const bool is_active = worker < workers && first + worker < patches;
      const u32 patch = is_active ? first + worker : 0;
      const auto level = static_cast<int>(patch / static_cast<u32>(width));
      const int down = T::is_lower ? height - 1 - level : level;
      auto sums = Tiles::template zeros<Sum, false>(down, static_cast<int>(patch) - level * width,
                                                    scope.rank(), a.rows(), b.rows());
      if (is_active && !is_zero(alpha)) {
        const auto top = multiple_of<Tiles::patch_rows>(down * Tiles::patch_rows);
        if constexpr (T::is_lower) add_beside<Tiles>(scope, sums, a, b, Int<0>{}, top);
        add_diagonal<Tiles::patch_rows, S::static_size == 1>(sums, a, b, top);
        const auto next = multiple_of<Tiles::patch_rows>(top + Tiles::patch_rows);
        if constexpr (!T::is_lower)
          add_beside<Tiles>(scope, sums, a, b, next, static_cast<int>(a.cols()) - next);
      }
      if constexpr (InPlace) sync_apart(scope);
      if (is_active) update_fragment(alpha, sums, Scale{}, c);
    }
  }

 private:
  /// Groups in lockstep whose views differ in alignment may have other tilings, and so other counts of
  /// rounds.
  template <class S>
  INLAY_DEVICE static void sync_apart([[maybe_unused]] const S& scope) {
    if constexpr (is_same<typename S::BarrierType, LaneBarrier>) {
      this_group<S::static_size>().sync();
    } else {
      scope.sync();
    }
  }

  /// Adds `count` positions of K at which the triangle holds all the patch's rows.
  template <class Tiles, class S, class Sums, class A, class B, class First, class Count>
  INLAY_DEVICE static void add_beside(const S& scope, Sums& sums, const A& a, const B& b, First first,
                                      Count count) {
    if (count <= 0) return;
    multiply_patch<Tiles, S::static_size, INLAY_SM>(sums, submatrix(a, Int<0>{}, first, a.rows(), count),
                                                    submatrix(b, Int<0>{}, first, b.rows(), count), count,
                                                    scope.rank());
  }

  /// Adds the block on the diagonal. Its zeros are skipped, since 0·Inf would be NaN.
  template <int Size, bool Unrolled, class Sums, class A, class B>
  INLAY_DEVICE static void add_diagonal(Sums& sums, const A& a, const B& b, int first) {
    INLAY_UNROLL_BY(Unrolled ? Size : 1)
    for (int step = 0; step < Size; ++step) {
      const int k = first + step;
      if (k >= static_cast<int>(a.cols())) break;
      const auto right = load_fragment<Outside::any>(b, sums.cols, adjacent<1>(k));
      INLAY_UNROLL
      for (int i = 0; i < Sums::Rows::count; ++i) {
        const int row = sums.rows[i];
        if (sums.rows.inside(i) && T::holds(row, k)) {
          const auto left = widen<Sum>(get(a, row, k));
          INLAY_UNROLL
          for (int j = 0; j < Sums::Cols::count; ++j)
            sums.at[i][j] = multiply_add(left, widen<Sum>(right.at[j][0]), sums.at[i][j]);
        } else if (T::is_unit && row == k) {
          INLAY_UNROLL
          for (int j = 0; j < Sums::Cols::count; ++j)
            sums.at[i][j] = multiply_add(RealOf<Sum>{1}, convert<Sum>(right.at[j][0]), sums.at[i][j]);
        }
      }
    }
  }
};

template <bool InPlace, class S, class Alpha, class A, class B, class C>
INLAY_DEVICE void triangular_product(const S& scope, const Alpha& alpha, const A& a, const B& b, const C& c) {
  static_assert(is_triangle<A> != is_triangle<B>,
                "One of the two factors is the triangular one: pass it as lower(), upper(), unit_lower() or "
                "unit_upper().");
  if constexpr (InPlace) check_barrier<S>();
  if constexpr (is_triangle<A>) {
    using Whole = typename A::Whole;
    check_square_triangle<Whole>();
    // A clipped tile shortens both sides of the triangle.
    const auto m =
        common_extent(common_extent(a.whole.rows(), a.whole.cols()), common_extent(b.rows(), c.rows()));
    check_output_shape<typename Whole::Rows, typename B::Cols, C>();
    common_depth(a.whole, b);
    run_product<TriangularProduct<SumOf<Whole, B, C>, A, InPlace>>(scope, alpha, with_extents(a.whole, m, m),
                                                                   b, 0, c);
  } else if constexpr (is_triangle<B>) {
    triangular_product<InPlace>(scope, alpha, transposed(b), transposed(a), transposed(c));
  }
}

}  // namespace detail

/// c = alpha·a·b, where either a or b is a triangle. `c` must not overlap an input. With alpha = 0, neither
/// input is read.
template <class S, class Alpha, class A, class B, class C, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void trmm(const S& scope, const Alpha& alpha, const A& a, const B& b, const C& c) {
  detail::triangular_product<false>(scope, alpha, a, b, c);
}

/// The same in place: the product overwrites the factor that is not the triangle.
template <class S, class Alpha, class A, class B, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void trmm(const S& scope, const Alpha& alpha, const A& a, const B& b) {
  if constexpr (detail::is_triangle<A>) {
    detail::triangular_product<true>(scope, alpha, a, b, b);
  } else {
    detail::triangular_product<true>(scope, alpha, a, b, a);
  }
}

/// y = a·x, where a is a triangle. Without y, the product overwrites x.
template <class S, class A, class X, class... Y, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void trmv(const S& scope, const A& a, const X& x, const Y&... y) {
  static_assert(detail::is_triangle<A> && detail::is_one<typename X::Cols>,
                "trmv takes a triangle such as lower(a), and x from inlay::vector: use trmm for a matrix.");
  trmm(scope, 1, a, x, y...);
}

}  // namespace inlay
