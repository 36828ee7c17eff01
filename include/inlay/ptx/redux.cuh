// redux.sync: a reduction across a warp in one instruction.
#pragma once

#include "../core/integer.hpp"

namespace inlay::detail::ptx {

/// The largest of all 32 lanes' values. Without the instruction, as in the simulator, it takes shuffles.
INLAY_DEVICE u32 warp_max(u32 x) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  return __reduce_max_sync(~0U, x);
#else
  for (int bits = 16; bits > 0; bits /= 2) x = max<u32>(x, __shfl_xor_sync(~0U, x, bits));
  return x;
#endif
}

}  // namespace inlay::detail::ptx
