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

/// The halves of a barrier for every thread of the cluster. It publishes no writes but those before an
/// mbarrier_init_fence(), which spares it a wait for all of the GPU's memory.
INLAY_DEVICE void cluster_arrive() {
  INLAY_CLUSTER_ASM("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
}
INLAY_DEVICE void cluster_wait() { INLAY_CLUSTER_ASM("barrier.cluster.wait.aligned;" ::: "memory"); }

INLAY_DEVICE void cluster_sync() {
  cluster_arrive();
  cluster_wait();
}

/// The address of what lies where `shared` does, in another block or this one.
INLAY_DEVICE u32 address_in([[maybe_unused]] u32 block, const void* shared) {
  u32 address = shared_address(shared);
  INLAY_CLUSTER_ASM("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(block));
  return address;
}

/// Writes 16 bytes without waiting, and counts them at a barrier. Both are from address_in() for one block.
INLAY_DEVICE void store_async([[maybe_unused]] u32 address, [[maybe_unused]] const u32 (&words)[4],
                              [[maybe_unused]] u32 barrier) {
  INLAY_CLUSTER_ASM(
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [%0], {%1, %2, %3, %4}, [%5];" ::"r"(
          address),
      "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), "r"(barrier)
      : "memory");
}

/// Arrives at the barrier that lies where `barrier` does, in another block or this one.
INLAY_DEVICE void mbarrier_arrive_in([[maybe_unused]] u32 block, [[maybe_unused]] Mbarrier* barrier) {
  INLAY_CLUSTER_ASM("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(address_in(block, barrier))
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
