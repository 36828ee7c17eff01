// A kernel that is loaded on a device.
#pragma once

#include <array>
#include <string>

#include "cuda/device.hpp"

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
  int shared_bytes_ = 0;
  int available_shared_bytes_ = 0;
};

}  // namespace inlay::detail::cuda
