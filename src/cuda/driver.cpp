#include "cuda/driver.hpp"

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::detail::cuda {
namespace {

struct LoadedDriver {
  Driver table;
  LibraryStatus status;

  LoadedDriver() {
    Library library = open_driver();
    INLAY_DRIVER_FUNCTIONS(INLAY_BIND_FUNCTION)
    status = library.status();
    int version = 0;
    if (table.cuDriverGetVersion == nullptr || table.cuDriverGetVersion(&version) != CUDA_SUCCESS) return;
    status.major = version / 1000;
    status.minor = version % 1000 / 10;
    if (status.major < CUDA_VERSION / 1000) {
      status.failure = text("the CUDA driver runs CUDA {}.{}, but Inlay was built with CUDA {}", status.major,
                            status.minor, CUDA_VERSION / 1000);
    }
  }
};

const LoadedDriver& loaded_driver() {
  static const LoadedDriver& once = *new LoadedDriver;
  return once;
}

}  // namespace

Library open_driver() { return {"CUDA driver", "libcuda.so.1", "INLAY_DRIVER_LIBRARY"}; }

const LibraryStatus& driver_status() { return loaded_driver().status; }

const Driver& driver() {
  const LoadedDriver& library = loaded_driver();
  if (!library.status.loaded()) throw Error(library.status.failure);
  return library.table;
}

std::string describe(CUresult result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  driver().cuGetErrorName(result, &name);
  driver().cuGetErrorString(result, &meaning);
  if (name == nullptr || meaning == nullptr) return text("CUDA error {}", static_cast<int>(result));
  return text("{} ({})", meaning, name);
}

void fail(CUresult result, const char* action) {
  throw Error(text("cannot {}: {}", action, describe(result)));
}

}  // namespace inlay::detail::cuda
