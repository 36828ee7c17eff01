// Clusters: blocks that reach each other's shared memory. The simulator has none, and traps.
#pragma once

#include "tma.cuh"

namespace inlay::detail::ptx {

#if defined(INLAY_SIMULATED)
#define INLAY_CLUSTER_ASM(...) __trap()
#else
#define INLAY_CLUSTER_ASM(...) asm volatile(__VA_ARGS__)
#endif

INLAY_DEVICE u32 cluster_size() {
  u32 size = 1;
#if !defined(INLAY_SIMULATED)
  asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
#endif
  return size;
}

/// A barrier for every thread of the cluster.
INLAY_DEVICE void cluster_sync() {
  INLAY_CLUSTER_ASM("barrier.cluster.arrive.release.aligned; barrier.cluster.wait.acquire.aligned;" ::
                        : "memory");
}

/// Arrives at the barrier that lies where `barrier` does, in another block or this one.
INLAY_DEVICE void mbarrier_arrive_in([[maybe_unused]] u32 block, [[maybe_unused]] Mbarrier* barrier) {
  INLAY_CLUSTER_ASM(
      "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, "
      "[there]; }" ::"r"(shared_address(barrier)),
      "r"(block)
      : "memory");
}

/// tma_load, to the same place and barrier in each block of the mask.
INLAY_DEVICE void tma_multicast([[maybe_unused]] u16 blocks, [[maybe_unused]] void* shared,
                                [[maybe_unused]] const TensorMap* map, [[maybe_unused]] Corner at,
                                [[maybe_unused]] Mbarrier* barrier) {
  INLAY_CLUSTER_ASM(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(shared_address(shared)),
      "l"(map), "r"(at.element), "r"(at.line), "r"(at.item), "r"(shared_address(barrier)), "h"(blocks)
      : "memory");
}

#undef INLAY_CLUSTER_ASM

}  // namespace inlay::detail::ptx
