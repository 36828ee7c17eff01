// cp.async: a thread copies from global to shared memory, past its registers and without waiting.
#pragma once

#include "shared.cuh"

namespace inlay::detail::ptx {

#define INLAY_CP_ASYNC(cache)                                                                    \
  asm volatile("{ .reg .pred ignore; setp.eq.u32 ignore, %3, 0; cp.async." cache                 \
               ".shared.global [%0], [%1], %2, ignore; }"                                        \
               :                                                                                 \
               : "r"(shared_address(shared)), "l"(__cvta_generic_to_global(global)), "n"(Bytes), \
                 "r"(static_cast<u32>(valid))                                                    \
               : "memory")

/// Starts a copy between addresses aligned to `Bytes`. Unless `valid`, it writes zeros and ignores `global`.
/// The destination is undefined until this thread has committed the copy and waited for it; other threads
/// need a barrier after that.
template <int Bytes>
INLAY_DEVICE void cp_async(void* shared, const void* global, bool valid = true) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16, "cp.async copies 4, 8 or 16 bytes.");
#if defined(INLAY_SIMULATED)
  sim::cp_async(shared, global, Bytes, valid);
#elif INLAY_SM >= 80
  if constexpr (Bytes == 16) {
    INLAY_CP_ASYNC("cg");
  } else {
    INLAY_CP_ASYNC("ca");
  }
#else
  using Chunk = Choose<Bytes == 16, uint4, Choose<Bytes == 8, uint2, u32> >;
  asm volatile("" ::: "memory");  // earlier accesses to these bytes have other types
  *static_cast<Chunk*>(shared) = valid ? *static_cast<const Chunk*>(global) : Chunk{};
#endif
}

#undef INLAY_CP_ASYNC

/// Makes a group of this thread's uncommitted copies. An empty group counts too.
INLAY_DEVICE void cp_async_commit() {
#if defined(INLAY_SIMULATED)
  sim::cp_async_commit();
#elif INLAY_SM >= 80
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for all of this thread's groups but the newest `Pending`.
template <int Pending>
INLAY_DEVICE void cp_async_wait() {
  static_assert(Pending >= 0, "The number of groups left pending cannot be negative.");
#if defined(INLAY_SIMULATED)
  sim::cp_async_wait(Pending);
#elif INLAY_SM >= 80
  asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#else
  asm volatile("" ::: "memory");
#endif
}

}  // namespace inlay::detail::ptx
