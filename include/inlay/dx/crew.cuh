// Which threads of a launch execute a description. The launch may be larger than its block_dim.
#pragma once

#include "../core/scope.cuh"
#include "spec.hpp"
#include "stop.hpp"

namespace inlay::detail::desc {

/// Dimensions beyond those of block_dim tell crews apart, so each plane of a launch may run its own problem.
template <class D>
class Crew {
  static_assert(D::spec.has(Topic::function) && D::spec.has(Topic::size) && D::spec.has(Topic::execution),
                "To execute, a description needs Size, Function, and Block or Thread.");
  static constexpr bool is_flat = Block<D>::y == 1 && Block<D>::z == 1;
  /// A pipeline's block has threads of its own.
  static constexpr bool is_exact =
      D::spec.by_thread || (D::spec.has(Topic::static_block_dim) && !D::spec.has(Topic::pipeline));

 public:
  static constexpr int threads = Block<D>::threads;

  INLAY_DEVICE static bool has_this_thread() {
    if constexpr (is_exact) {
#if defined(INLAY_SIMULATED)
      if (!D::spec.by_thread && (blockDim.x != Block<D>::x || this_block().size() != threads))
        stop("under StaticBlockDim, the launch must equal the description's block_dim");
#endif
      return true;
    } else {
      const unsigned plane = blockDim.x * (is_flat ? 1 : blockDim.y) * (Block<D>::z == 1 ? 1 : blockDim.z);
      if (plane < threads) stop("the launch has fewer threads than the description's block_dim");
      return rank() < threads;
    }
  }

  /// It has no barrier. In a thread that is not of the crew, it must not be used for work.
  INLAY_DEVICE static auto scope() {
    return Scope<Int<threads>, NoBarrier>(is_exact || rank() < threads ? rank() : 0, {}, {});
  }

  /// For work that aligned groups of `Lanes` threads do together.
  template <int Lanes>
  INLAY_DEVICE static void check_start() {
    if constexpr (Lanes > 1 && !is_exact) {
      if ((rank_in_block() - rank()) % Lanes != 0)
        stop("a plane of the launch starts within a warp or a warpgroup: launch planes of 128n threads");
    }
  }

 private:
  INLAY_DEVICE static unsigned rank() {
    if constexpr (D::spec.by_thread) {
      return 0;
    } else if constexpr (is_flat) {
      return threadIdx.x;
    } else {
      return Block<D>::z == 1 ? threadIdx.x + blockDim.x * threadIdx.y : rank_in_block();
    }
  }
};

}  // namespace inlay::detail::desc
