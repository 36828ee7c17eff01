// rcp.approx: a reciprocal in one instruction.
#pragma once

#include "../core/traits.hpp"

namespace inlay::detail::ptx {

/// 1 / x within one unit in the last place. Subnormal inputs and results count as zero.
INLAY_DEVICE float reciprocal(float x) {
#if defined(INLAY_SIMULATED)
  return 1 / x;
#else
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#endif
}

}  // namespace inlay::detail::ptx
