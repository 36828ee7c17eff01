// The patterns in which TMA and wgmma find a tile in shared memory.
#pragma once

#include <cstddef>
#include <cstdint>

namespace inlay::detail::sim {

/// What a swizzle moves as a whole.
inline constexpr std::size_t chunk_bytes = 16;

/// Where the pattern for lines of 32, 64 or 128 bytes puts an address. It is its own inverse.
constexpr std::uintptr_t swizzled(std::uintptr_t address, unsigned line_bytes) {
  return address ^ (address >> 3 & (line_bytes - chunk_bytes));
}

}  // namespace inlay::detail::sim
