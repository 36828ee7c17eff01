// The ways to execute a description of a product. None holds a barrier.
#pragma once

#include "accumulator.cuh"
#include "crew.cuh"
#include "operand.cuh"

namespace inlay::detail::desc {

/// The threads that a tensor-core instruction on these inputs may span, or 1.
template <class D, class A, class B>
INLAY_DEVICE constexpr int instruction_span() {
  constexpr int threads = Block<D>::threads;
  if (threads % warp_size != 0 ||
      !MmaEngine<typename A::Value, typename B::Value, SumIn<D>, INLAY_SM>::exists)
    return 1;
  const bool by_wgmma = threads % warpgroup_size == 0 && D::spec.m % wgmma_rows == 0 && wgmma_grain<A> > 0 &&
                        wgmma_grain<decltype(transposed(declval<B>()))> > 0;
  return by_wgmma ? warpgroup_size : warp_size;
}

/// Programs mostly stage their inputs densely, so a block's product takes K in the order that suits the
/// banks. That takes more registers than a block of over 256 threads is sure to have.
template <class Tiles, int Threads>
using InAnyOrder = Choose<(Threads > 1 && Threads <= 256), Reordering<Tiles>, Tiles>;

template <class Sum>
struct DescribedProduct : WholeProduct<Sum> {
  template <class S, class A, class B>
  using Tiles = InAnyOrder<typename WholeProduct<Sum>::template Tiles<S, A, B>, S::static_size>;
};

template <class D, class LayoutA, class LayoutB>
INLAY_DEVICE auto zeros_for(const LayoutA& layout_a, const LayoutB& layout_b) {
  const auto a =
      factor<D, 0>(dx::make_tensor(static_cast<typename Operand<D, 0>::Value*>(nullptr), layout_a));
  const auto b =
      factor<D, 1>(dx::make_tensor(static_cast<typename Operand<D, 1>::Value*>(nullptr), layout_b));
  auto sums = accumulator<Native<typename Operand<D, 2>::Value>>(Crew<D>::scope(), a, b);
  sums.is_active = Crew<D>::has_this_thread() && sums.is_active;
  return results_of<D>(sums);
}

/// sums += a·b. Inputs that are edge tiles change only the sums that they cover.
template <class Tiles, class Held, int Threads, class A, class B>
INLAY_DEVICE void add_product(Accumulator<Tiles, Held, Threads>& sums, const A& a, const B& b) {
  if constexpr (is_static<typename A::Rows> && is_static<typename B::Cols>) {
    accumulate_as<InAnyOrder<Tiles, Threads>>(sums, a, b);
  } else {
    auto part = sums.holding(clipped_to(sums.held, inlay::col_major(a.rows(), b.cols())));
    accumulate(part, a, b);
    sums.held = map_fragment(sums.held, [&](const typename Held::Value& old, int i, int j) {
      return part.held.rows.inside(i) && part.held.cols.inside(j) ? part.held.at[i][j] : old;
    });
  }
}

template <class D, int I, class T>
inline constexpr bool has_suggested_layout =
    is_same<typename decltype(matrix_of(declval<T>()))::LayoutType, decltype(suggested_layout<D, I>().plane)>;

template <class D>
struct Gemm {
  /// Zeros, arranged for inputs in the plain layouts. It takes those of any layout.
  INLAY_DEVICE static auto get_accumulator() {
    return zeros_for<D>(shared_layout<D, 0>(), shared_layout<D, 1>());
  }
  /// The same for the suggested layouts.
  INLAY_DEVICE static auto suggest_accumulator() {
    return zeros_for<D>(suggested_layout<D, 0>(), suggested_layout<D, 1>());
  }

  /// c = alpha·a·b + beta·c, for tensors or pointers. With beta = 0, c is not read. It overlaps no input.
  template <class Alpha, class A, class B, class Beta, class C, class LoadA = dx::identity,
            class LoadB = dx::identity, class LoadC = dx::identity, class StoreC = dx::identity,
            Require<!is_operand<Alpha> && is_operand<A> && is_operand<B>> = 0>
  INLAY_DEVICE void execute(const Alpha& alpha, const A& a, const B& b, const Beta& beta, C&& c,
                            const LoadA& load_a = {}, const LoadB& load_b = {}, const LoadC& load_c = {},
                            const StoreC& store_c = {}) const {
    auto left = factor<D, 0>(operand_of<D, 0>(a), load_a);
    auto right = factor<D, 1>(operand_of<D, 1>(b), load_b);
    auto output = factor<D, 2>(operand_of<D, 2>(c), load_c, store_c);
    if (!Crew<D>::has_this_thread()) return;
    Crew<D>::template check_start<instruction_span<D, decltype(left), decltype(right)>()>();
    using Job = DescribedProduct<SumOf<decltype(left), decltype(right), decltype(output)>>;
    run_product<Job>(Crew<D>::scope(), alpha, left, right, beta, output);
  }

  /// The same with run-time leading dimensions.
  template <class Alpha, class A, class B, class Beta, class C, class... Transforms>
  INLAY_DEVICE void execute(const Alpha& alpha, A* a, unsigned lda, B* b, unsigned ldb, const Beta& beta,
                            C* c, unsigned ldc, const Transforms&... transforms) const {
    execute(alpha, operand_of<D, 0>(a, static_cast<int>(lda)), operand_of<D, 1>(b, static_cast<int>(ldb)),
            beta, operand_of<D, 2>(c, static_cast<int>(ldc)), transforms...);
  }

  /// accumulator += a·b.
  template <class A, class B, class Result, class Sums, class LoadA = dx::identity,
            class LoadB = dx::identity>
  INLAY_DEVICE void execute(const A& a, const B& b, Results<Result, Sums>& accumulator,
                            const LoadA& load_a = {}, const LoadB& load_b = {}) const {
    auto left = factor<D, 0>(operand_of<D, 0>(a), load_a);
    auto right = factor<D, 1>(operand_of<D, 1>(b), load_b);
    if (accumulator.is_thread_active())
      Crew<D>::template check_start<instruction_span<D, decltype(left), decltype(right)>()>();
    add_product(sums_of(accumulator), left, right);
  }

  /// a·b, in the accumulator that suits the layouts of a and b.
  template <class A, class B, class LoadA = dx::identity, class LoadB = dx::identity,
            Require<is_operand<A> && !is_results<LoadA>> = 0>
  INLAY_DEVICE auto execute(const A& a, const B& b, const LoadA& load_a = {},
                            const LoadB& load_b = {}) const {
    auto accumulator = suitable<Bare<decltype(operand_of<D, 0>(a))>, Bare<decltype(operand_of<D, 1>(b))>>();
    execute(a, b, accumulator, load_a, load_b);
    return accumulator;
  }

 private:
  template <class A, class B>
  INLAY_DEVICE static auto suitable() {
    if constexpr (has_suggested_layout<D, 0, A> && has_suggested_layout<D, 1, B>) {
      return suggest_accumulator();
    } else {
      return get_accumulator();
    }
  }
};

}  // namespace inlay::detail::desc
