#include "mathdx/fake_compiler.hpp"

#include <map>
#include <mutex>

#include "cuda/library.hpp"
#include "jit/compiler.hpp"
#include "jit/headers.hpp"

namespace inlay {
namespace {

thread_local long compiled = 0;

}  // namespace

long test::compilations() { return compiled; }

namespace detail {

jit::Headers jit::embedded_headers() { return {{}, {}, "no headers"}; }

const jit::Code& jit::compile(const Request& request) {
  static std::mutex mutex;
  static std::map<std::string, Code> all;
  ++compiled;
  const std::lock_guard lock(mutex);
  return all.try_emplace(request.definitions, Code{request.definitions, "", ""}).first->second;
}

const cuda::LibraryStatus& cuda::nvrtc_status() {
  static const LibraryStatus status{"", "", 13, 0};
  return status;
}

const std::vector<int>& cuda::nvrtc_targets() {
  static const std::vector<int> targets{75, 80, 86, 89, 90, 100, 120};
  return targets;
}

}  // namespace detail
}  // namespace inlay
