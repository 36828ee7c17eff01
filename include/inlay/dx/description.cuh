// The sum of operators: a type that knows its layouts and threads, and executes.
#pragma once

#include "gemm.cuh"
#include "operators.hpp"
#include "trsm.cuh"

namespace inlay::detail::desc {

template <class D>
struct Description : OperandMembers<D>, Choose<D::spec.is_solve(), Trsm<D>, Gemm<D>> {
  using Operators = D;

  static_assert(
      !D::spec.has_repeats,
      "A description takes each operator once. Arrangement and TransposeMode count as one, and so do "
      "Block and Thread.");
  static_assert(
      !D::spec.by_thread ||
          !(D::spec.has(Topic::block_dim) || D::spec.batches > 1 || D::spec.has(Topic::pipeline)),
      "Under Thread, each thread has a problem of its own: drop BlockDim, BatchesPerBlock and WithPipeline.");
  static_assert(!D::spec.has(Topic::function) || D::spec.is_solve() ||
                    !(D::spec.has(Topic::side) || D::spec.has(Topic::fill_mode) || D::spec.has(Topic::diag) ||
                      D::spec.batches > 1),
                "Side, FillMode, Diag and BatchesPerBlock describe TRSM: drop them from a product.");

  static constexpr dim3 block_dim{Block<D>::x, Block<D>::y, Block<D>::z};
  static constexpr dim3 suggested_block_dim{Block<D>::suggested, 1, 1};
  /// Under Thread any launch will do, so it suits __launch_bounds__ for blocks of up to 256.
  static constexpr unsigned max_threads_per_block = D::spec.by_thread ? 256 : Block<D>::threads;
  static constexpr unsigned batches_per_block = D::spec.batches;
};

template <class Left, class Right>
struct Join;
template <class... Left, class... Right>
struct Join<List<Left...>, List<Right...>> : Identity<Description<List<Left..., Right...>>> {};

}  // namespace inlay::detail::desc

namespace inlay::dx {

template <class Left, class Right>
INLAY_FN constexpr typename detail::desc::Join<typename Left::Operators, typename Right::Operators>::type
operator+(const Left& /*left*/, const Right& /*right*/) {
  return {};
}

}  // namespace inlay::dx
