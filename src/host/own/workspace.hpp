// The device memory that one product may borrow.
#pragma once

#include <array>

#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "inlay/core/traits.hpp"

namespace inlay::detail {

/// Where a product's kernels run, and the buffers that they share. These are freed in the stream's order.
class Workspace {
 public:
  Workspace(cuda::Device& device, cuda::StreamHandle stream, i64 limit)
      : device_(device), stream_(stream), left_(limit) {}

  cuda::Device& device() const { return device_; }
  cuda::StreamHandle stream() const { return stream_; }
  i64 bytes_left() const { return left_; }

  /// Null if the limit or the device's memory does not allow it.
  void* take(i64 bytes) {
    if (bytes > left_) return nullptr;
    cuda::Buffer& buffer = buffers_.at(count_++) = cuda::Buffer::if_possible(device_, bytes, stream_);
    left_ -= static_cast<i64>(buffer.size());
    return buffer.data();
  }

  /// For a kernel that calls wait_for_earlier_kernels().
  template <class... Arguments>
  void launch(const cuda::Kernel& kernel, i64 blocks, int threads, const Arguments&... arguments) const {
    (device_.facts().sm >= 90 ? kernel.started_early() : kernel)
        .launch({static_cast<unsigned>(blocks)}, {static_cast<unsigned>(threads)}, stream_, arguments...);
  }

 private:
  cuda::Device& device_;
  cuda::StreamHandle stream_;
  i64 left_;
  std::array<cuda::Buffer, 3> buffers_;  // A, B and the parts of a split K
  std::size_t count_ = 0;
};

}  // namespace inlay::detail
