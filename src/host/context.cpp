#include "cuda/stream.hpp"
#include "inlay/host.hpp"
#include "text/text.hpp"

namespace inlay {
namespace {

namespace cuda = detail::cuda;

constexpr int oldest_sm = 75;

}  // namespace

Context::Context() {
  if (const char* reason = cuda::why_no_device()) {
    why_no_gpu_ = reason;
  } else if (const int ordinal = cuda::current_ordinal(); cuda::Device::get(ordinal).facts().sm < oldest_sm) {
    why_no_gpu_ = "the GPU is older than sm_75";
  } else {
    device_ = ordinal;
  }
}

Context::Context(int device, CUstream_st* stream) : device_(device), stream_(stream) {
  const cuda::DeviceFacts& facts = cuda::Device::get(device).facts();
  if (facts.sm < oldest_sm) {
    throw Error(detail::text("GPU {} ({}) is sm_{}, and Inlay needs sm_{} or later", device, facts.name,
                             facts.sm, oldest_sm));
  }
}

Context Context::cpu() { return Context(NoGpu{"the context is the CPU's"}); }

void Context::synchronize() const {
  if (!has_gpu()) return;
  cuda::Device& gpu = cuda::Device::get(device_);
  if (!gpu.is_active()) return;
  const cuda::DeviceScope scope(gpu);
  cuda::synchronize(stream_);
}

}  // namespace inlay
