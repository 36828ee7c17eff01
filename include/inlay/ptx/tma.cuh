// TMA: one thread moves a box of a tensor between global and shared memory, without waiting.
// In shared memory a box's lines lie end to end, from a multiple of 128 bytes, or of 1,024 if it is swizzled.
#pragma once

#include "../core/tensor_map.hpp"
#include "mbarrier.cuh"

namespace inlay::detail::ptx {

/// Where a box starts. `element` is a multiple of 16 bytes.
struct Corner {
  int element;
  int line;
  int item;
};

/// True in one lane, the same each time. The whole warp calls it. Under this test, and no other, the compiler
/// knows that a copy's operands are uniform, and issues it without a loop over the lanes.
INLAY_DEVICE bool is_elected() {
#if defined(INLAY_SIMULATED)
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32 == 0;
#else
  u32 elected = 0;
  asm volatile("{ .reg .pred one; elect.sync _|one, 0xffffffff; @one mov.u32 %0, 1; }" : "+r"(elected));
  return elected != 0;
#endif
}

/// A hint, which brings adjacent bytes into the L2 cache. Both arguments are multiples of 16.
INLAY_DEVICE void tma_prefetch([[maybe_unused]] const void* global, [[maybe_unused]] u32 bytes) {
#if !defined(INLAY_SIMULATED)
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(__cvta_generic_to_global(global)),
               "r"(bytes));
#endif
}

/// Elements outside the tensor arrive as zeros. The barrier counts the whole box's bytes.
INLAY_DEVICE void tma_load(void* shared, const TensorMap* map, Corner at, Mbarrier* barrier) {
#if defined(INLAY_SIMULATED)
  sim::tma_load(shared, map, at.element, at.line, at.item, barrier);
#else
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], "
      "[%5];" ::"r"(shared_address(shared)),
      "l"(map), "r"(at.element), "r"(at.line), "r"(at.item), "r"(shared_address(barrier))
      : "memory");
#endif
}

/// Elements outside the tensor are dropped, but lines are written up to a multiple of 16 bytes. The box's
/// writers need async_proxy_fence() and a barrier first. What is `streamed` is the first to leave the cache.
INLAY_DEVICE void tma_store(const void* shared, const TensorMap* map, Corner at,
                            [[maybe_unused]] bool streamed = false) {
#if defined(INLAY_SIMULATED)
  sim::tma_store(shared, map, at.element, at.line, at.item);
#else
  u64 early = 0;
  u64 usual = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(early));
  asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(usual));
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group.L2::cache_hint [%1, {%2, %3, %4}], [%0], %5;" ::
          "r"(shared_address(shared)),
      "l"(map), "r"(at.element), "r"(at.line), "r"(at.item), "l"(streamed ? early : usual)
      : "memory");
#endif
}

/// Makes a group of this thread's uncommitted stores.
INLAY_DEVICE void tma_store_commit() {
#if defined(INLAY_SIMULATED)
  sim::tma_store_commit();
#else
  asm volatile("cp.async.bulk.commit_group;");
#endif
}

/// Waits until all of this thread's groups but the newest `Pending` have read their shared memory.
template <int Pending>
INLAY_DEVICE void tma_store_wait_read() {
#if defined(INLAY_SIMULATED)
  sim::tma_store_wait(Pending, true);
#else
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
#endif
}

/// Waits until all of this thread's groups are in global memory.
INLAY_DEVICE void tma_store_wait() {
#if defined(INLAY_SIMULATED)
  sim::tma_store_wait(0, false);
#else
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
#endif
}

}  // namespace inlay::detail::ptx
