#include "cli/backends.hpp"

#include "cuda/library.hpp"
#include "host/type_names.hpp"
#include "text/text.hpp"

namespace inlay::cli {

const char* obstacle_to(Backend backend, const Context& context) {
  if (backend == Backend::cpu || backend == Backend::automatic) return nullptr;
  if (!context.has_gpu()) return context.why_no_gpu();
  return (backend == Backend::cublas ? detail::cuda::cublas_status() : detail::cuda::nvrtc_status())
      .obstacle();
}

void require_available(Backend backend, const Context& context) {
  if (const char* obstacle = obstacle_to(backend, context)) {
    throw Error(detail::text("the {} backend cannot run: {}", detail::name_of(backend), obstacle));
  }
}

}  // namespace inlay::cli
