// Ends a kernel at a misuse that only the run can see, rather than let it give a wrong number.
#pragma once

#include "../core/config.hpp"

namespace inlay::detail::desc {

/// The simulator reports the cause. In nvcc's host code it does nothing.
INLAY_FN void stop([[maybe_unused]] const char* cause) {
#if defined(INLAY_SIMULATED)
  sim::trap(cause);
#elif defined(__CUDA_ARCH__)
  __trap();
#endif
}

}  // namespace inlay::detail::desc
