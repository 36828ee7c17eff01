// mbarrier: a barrier in shared memory whose phases end after some arrivals and some bytes of TMA loads.
#pragma once

#include "shared.cuh"

namespace inlay::detail::ptx {

struct Mbarrier {
  u64 state;
};

/// Other threads may use it after mbarrier_init_fence() and a barrier.
INLAY_DEVICE void mbarrier_init(Mbarrier* barrier, u32 arrivals) {
#if defined(INLAY_SIMULATED)
  sim::mbarrier_init(barrier, arrivals);
#else
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals)
               : "memory");
#endif
}

INLAY_DEVICE void mbarrier_init_fence() {
#if !defined(INLAY_SIMULATED)
  asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
#endif
}

/// Frees the barrier's memory for another use.
INLAY_DEVICE void mbarrier_invalidate(Mbarrier* barrier) {
#if defined(INLAY_SIMULATED)
  sim::mbarrier_invalidate(barrier);
#else
  asm volatile("mbarrier.inval.shared::cta.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
#endif
}

INLAY_DEVICE void mbarrier_arrive(Mbarrier* barrier) {
#if defined(INLAY_SIMULATED)
  sim::mbarrier_arrive(barrier, 0);
#else
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
#endif
}

/// Arrives, and makes the phase wait for `bytes` more.
INLAY_DEVICE void mbarrier_arrive_expecting(Mbarrier* barrier, u32 bytes) {
#if defined(INLAY_SIMULATED)
  sim::mbarrier_arrive(barrier, bytes);
#else
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(barrier)),
               "r"(bytes)
               : "memory");
#endif
}

/// Waits until the current phase's parity differs from `parity`. The first phase has parity 0.
INLAY_DEVICE void mbarrier_wait(Mbarrier* barrier, u32 parity) {
#if defined(INLAY_SIMULATED)
  sim::mbarrier_wait(barrier, parity);
#else
  asm volatile(
      "{ .reg .pred done; again: mbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1; @!done bra again; "
      "}" ::"r"(shared_address(barrier)),
      "r"(parity)
      : "memory");
#endif
}

}  // namespace inlay::detail::ptx
