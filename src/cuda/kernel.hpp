// A kernel that is loaded on a device.
#pragma once

#include <array>
#include <string>

#include "cuda/device.hpp"
#include "inlay/core/tensor_map.hpp"

namespace inlay::detail::cuda {

struct Extent {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

/// A handle: its code stays loaded for good. Its device's context must be current when it is used.
class Kernel {
 public:
  Kernel() = default;
  /// Loads a cubin or PTX.
  Kernel(Device& device, const std::string& image, const std::string& symbol);

  /// This kernel, launched with `bytes` of dynamic shared memory. Too many is an Error with both numbers.
  Kernel with_shared_bytes(int bytes) const;

  /// This kernel, launched in clusters of `blocks` along x. It needs sm_90.
  Kernel in_clusters(int blocks) const {
    Kernel clustered = *this;
    clustered.cluster_ = blocks;
    return clustered;
  }

  /// This kernel, started while the one before it in the stream ends. It needs sm_90, and the kernel must
  /// call wait_for_earlier_kernels() before it touches memory.
  Kernel started_early() const {
    Kernel early = *this;
    early.starts_early_ = true;
    return early;
  }

  /// Each argument must have exactly the type of the kernel's parameter.
  template <class... Arguments>
  void launch(Extent grid, Extent block, StreamHandle stream, const Arguments&... arguments) const {
    std::array<const void*, sizeof...(Arguments)> addresses{&arguments...};
    launch_with(grid, block, stream, const_cast<void**>(addresses.data()));
  }
  void launch_with(Extent grid, Extent block, StreamHandle stream, void** arguments) const;

  /// How many blocks of `threads` one multiprocessor holds at once. It asks the driver, so keep the answer.
  int blocks_per_multiprocessor(int threads) const;

 private:
  CUfunc_st* function_ = nullptr;
  int cluster_ = 1;
  bool starts_early_ = false;
  int shared_bytes_ = 0;
  int available_shared_bytes_ = 0;
};

/// Needs sm_90, and its context to be current.
void encode(TensorMap& map, const TensorShape& shape);

}  // namespace inlay::detail::cuda
