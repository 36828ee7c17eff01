// Eight threads and streams call the host API with mixed shapes, on a GPU whose memory is nearly full.
#pragma once

#include "host/harness.hpp"

namespace inlay::test {

struct SoakPlan {
  double seconds = 0;        ///< With memory nearly full. The warm-up comes on top.
  i64 scale = 0;             ///< The large shapes' sides are near multiples of it. 1024 is for a real GPU.
  std::size_t headroom = 0;  ///< The device memory that is left free.
  /// The device memory that is in use, leaving out what Inlay's pool only keeps for the next call.
  std::function<std::size_t()> used_bytes;
};

/// Expects right results throughout, and neither the device's nor the host's memory to grow. A call may be
/// refused for want of memory only if it goes through staging or cuBLAS.
void soak(const SoakPlan& plan);

}  // namespace inlay::test
