#include "jit/load.hpp"

#include <map>
#include <mutex>
#include <utility>

#include "cuda/library.hpp"
#include "inlay/host/options.hpp"
#include "jit/compiler.hpp"

namespace inlay::detail::jit {

cuda::Kernel load_kernel(cuda::Device& device, const std::string& header, const std::string& instantiation,
                         int dynamic_shared_bytes, const std::string& definitions) {
  if (const char* obstacle = cuda::nvrtc_status().obstacle()) throw Error(obstacle);
  const Code& code =
      compile({header, instantiation, target_for(device.facts().sm, cuda::nvrtc_targets()), definitions});

  static std::mutex mutex;
  static auto& kernels = *new std::map<std::pair<int, const Code*>, cuda::Kernel>;
  const std::lock_guard lock(mutex);
  const auto found = kernels.try_emplace({device.ordinal(), &code}, device, code.image, code.symbol).first;
  return found->second.with_shared_bytes(dynamic_shared_bytes);
}

}  // namespace inlay::detail::jit
