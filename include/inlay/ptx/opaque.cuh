// No instruction at all: a hint to the optimiser.
#pragma once

#include "../core/config.hpp"

namespace inlay::detail::ptx {

/// The value, which the compiler must take as new each time. So it does not hoist what follows from it out
/// of a loop, into registers that the loop needs.
template <class I>
INLAY_DEVICE I opaque(I value) {
#if defined(__CUDA_ARCH__)
  if constexpr (sizeof(I) == 8) {
    asm volatile("" : "+l"(value));
  } else {
    asm volatile("" : "+r"(value));
  }
#endif
  return value;
}

}  // namespace inlay::detail::ptx
