// prefetch: a hint that brings a line of global memory into the L2 cache.
#pragma once

#include "../core/traits.hpp"

namespace inlay::detail::ptx {

inline constexpr int cache_line_bytes = 128;

/// It has no visible effect, so it needs no twin in the simulator.
INLAY_DEVICE void prefetch([[maybe_unused]] const void* global) {
#if !defined(INLAY_SIMULATED)
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(global)));
#endif
}

}  // namespace inlay::detail::ptx
