// CUDA's keywords and builtins for a host compiler. The target inlay::sim includes it ahead of every source.
#pragma once

#include "runtime.hpp"

// The toolkit's headers, if runtime.hpp found them, have their own meanings for these.
#undef __global__
#undef __device__
#undef __host__
#undef __forceinline__
#undef __launch_bounds__
#undef __grid_constant__
#undef __align__
#undef __shared__

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __grid_constant__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static  // blocks run one at a time

using cudaStream_t = struct CUstream_st*;

inline constexpr const uint3& threadIdx = inlay::detail::sim::position.thread;
inline constexpr const uint3& blockIdx = inlay::detail::sim::position.block;
inline constexpr const dim3& blockDim = inlay::detail::sim::position.block_size;
inline constexpr const dim3& gridDim = inlay::detail::sim::position.grid_size;
inline constexpr int warpSize = 32;

inline void __syncthreads() { inlay::detail::sim::sync_block(0); }
inline void __barrier_sync(unsigned id) { inlay::detail::sim::sync_block(id); }
inline void __barrier_sync_count(unsigned id, unsigned threads) {
  inlay::detail::sim::sync_threads(id, threads);
}
inline void __syncwarp(unsigned mask = ~0U) { inlay::detail::sim::sync_warp(mask); }

namespace inlay::detail::sim {

template <class T>
T shuffle_value(Shuffle kind, unsigned mask, T value, unsigned operand, int width) {
  std::uint64_t bits = 0;
  static_assert(sizeof(T) <= sizeof(bits), "A shuffle moves at most 64 bits.");
  __builtin_memcpy(&bits, &value, sizeof(T));
  bits = shuffle(kind, mask, bits, operand, width);
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace inlay::detail::sim

// Unary plus promotes as CUDA's overloads do: a short comes back as an int.
#define INLAY_SHUFFLE(name, kind, Operand)                                                    \
  template <class T>                                                                          \
  auto name(unsigned mask, T value, Operand operand, int width = warpSize) {                  \
    return inlay::detail::sim::shuffle_value(inlay::detail::sim::Shuffle::kind, mask, +value, \
                                             static_cast<unsigned>(operand), width);          \
  }
INLAY_SHUFFLE(__shfl_sync, index, int)
INLAY_SHUFFLE(__shfl_up_sync, up, unsigned)
INLAY_SHUFFLE(__shfl_down_sync, down, unsigned)
INLAY_SHUFFLE(__shfl_xor_sync, butterfly, int)
#undef INLAY_SHUFFLE

inline unsigned __ballot_sync(unsigned mask, int vote) { return inlay::detail::sim::ballot(mask, vote != 0); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0 ? 1 : 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote == 0 ? 1 : 0) == 0 ? 1 : 0; }

inline unsigned __isShared(const void* pointer) {
  return inlay::detail::sim::space_of(pointer) == inlay::detail::sim::Space::shared ? 1 : 0;
}
inline unsigned __isGlobal(const void* pointer) {
  return inlay::detail::sim::space_of(pointer) == inlay::detail::sim::Space::global ? 1 : 0;
}

[[noreturn]] inline void __trap() { inlay::detail::sim::trap(); }
