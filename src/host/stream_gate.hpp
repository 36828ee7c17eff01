// The host may touch a call's operands only after the work that is already in its stream.
#pragma once

#include <utility>

#include "cuda/stream.hpp"
#include "host/refusal.hpp"
#include "inlay/host/context.hpp"

namespace inlay::detail {

/// Null for the CPU.
inline cuda::Device* device_of(const Context& context) {
  return context.has_gpu() ? &cuda::Device::get(context.device()) : nullptr;
}

class StreamGate {
 public:
  StreamGate(cuda::Device* device, cuda::StreamHandle stream) : device_(device), stream_(stream) {}

  bool is_capturing() const {
    if (!may_hold_work()) return false;
    const cuda::DeviceScope scope(*device_);
    return cuda::is_capturing(stream_);
  }

  void wait_once() {
    if (std::exchange(has_waited_, true) || !may_hold_work()) return;
    const cuda::DeviceScope scope(*device_);
    if (cuda::is_capturing(stream_)) {
      throw Refusal("the stream is being captured, so the call can use neither host memory nor the CPU");
    }
    cuda::synchronize(stream_);
  }

 private:
  bool may_hold_work() const { return device_ != nullptr && device_->is_active(); }

  cuda::Device* device_;
  cuda::StreamHandle stream_;
  bool has_waited_ = false;
};

}  // namespace inlay::detail
