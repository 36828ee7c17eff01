// Shared memory: the block's dynamic allocation, and the addresses that instructions take.
#pragma once

#include "../core/traits.hpp"

namespace inlay {

/// The start of the block's dynamic shared memory, aligned to 128 bytes.
template <class T = unsigned char>
INLAY_DEVICE T* dynamic_shared() {
#if defined(INLAY_SIMULATED)
  return static_cast<T*>(detail::sim::dynamic_shared());
#else
  // No wider, since the static shared memory of every kernel in the file is padded to this alignment.
  extern __shared__ __align__(128) unsigned char inlay_dynamic_shared[];
  return reinterpret_cast<T*>(inlay_dynamic_shared);
#endif
}

namespace detail::ptx {

/// In the simulator it tells only how the address is aligned.
INLAY_DEVICE u32 shared_address(const void* generic) {
#if defined(INLAY_SIMULATED)
  return static_cast<u32>(reinterpret_cast<u64>(generic));
#else
  return static_cast<u32>(__cvta_generic_to_shared(generic));
#endif
}

/// Orders ordinary accesses to shared memory before later ones by wgmma or TMA.
INLAY_DEVICE void async_proxy_fence() {
#if !defined(INLAY_SIMULATED)
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
#endif
}

/// The same for this thread's writes to global memory, before a TMA store to the same place.
INLAY_DEVICE void async_proxy_fence_global() {
#if !defined(INLAY_SIMULATED)
  asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
}

}  // namespace detail::ptx

}  // namespace inlay
