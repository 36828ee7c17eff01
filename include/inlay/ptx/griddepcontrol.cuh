// griddepcontrol: lets a kernel start while the one before it in the stream ends.
#pragma once

#include "../core/config.hpp"

namespace inlay::detail::ptx {

/// Waits until earlier kernels' writes are visible, and lets the next kernel start. It does nothing in a
/// kernel that was launched in the usual way, so it needs no twin in the simulator.
INLAY_DEVICE void wait_for_earlier_kernels() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

}  // namespace inlay::detail::ptx
