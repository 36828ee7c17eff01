// Which threads of a launch execute a description. The launch may be larger than its block_dim.
#pragma once

#include "../core/scope.cuh"
#include "spec.hpp"

namespace inlay::detail::desc {

/// Stops the kernel. The simulator reports the cause.
INLAY_DEVICE void stop([[maybe_unused]] const char* cause) {
#if defined(INLAY_SIMULATED)
  sim::trap(cause);
#else
  __trap();
#endif
}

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
        stop(
            "this plane of the launch starts within a warp or a warpgroup: make blockDim.x a multiple of "
            "128");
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
