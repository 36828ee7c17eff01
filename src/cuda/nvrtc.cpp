#include "cuda/nvrtc.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <memory>

#include "cuda/library.hpp"
#include "inlay/host/options.hpp"
#include "text/text.hpp"

#define INLAY_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion)                \
  X(nvrtcGetErrorString)         \
  X(nvrtcGetNumSupportedArchs)   \
  X(nvrtcGetSupportedArchs)      \
  X(nvrtcCreateProgram)          \
  X(nvrtcDestroyProgram)         \
  X(nvrtcAddNameExpression)      \
  X(nvrtcCompileProgram)         \
  X(nvrtcGetLoweredName)         \
  X(nvrtcGetProgramLogSize)      \
  X(nvrtcGetProgramLog)          \
  X(nvrtcGetCUBINSize)           \
  X(nvrtcGetCUBIN)               \
  X(nvrtcGetPTXSize)             \
  X(nvrtcGetPTX)                 \
  X(nvrtcGetLTOIRSize)           \
  X(nvrtcGetLTOIR)

namespace inlay::detail::cuda {
namespace {

struct Nvrtc {
  INLAY_NVRTC_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

struct LoadedNvrtc {
  Nvrtc table;
  LibraryStatus status;
  std::vector<int> targets;

  LoadedNvrtc() {
    Library library("NVRTC", text("libnvrtc.so.{}", CUDA_VERSION / 1000), "INLAY_NVRTC_LIBRARY");
    INLAY_NVRTC_FUNCTIONS(INLAY_BIND_FUNCTION)
    status = library.status();
    if (!status.loaded()) return;
    table.nvrtcVersion(&status.major, &status.minor);
    int count = 0;
    table.nvrtcGetNumSupportedArchs(&count);
    targets.resize(count);
    table.nvrtcGetSupportedArchs(targets.data());
    std::sort(targets.begin(), targets.end());

    // NVRTC opens this by its bare name, which fails where its folder is not on the loader's path.
    const std::string folder = status.path.substr(0, status.path.rfind('/') + 1);
    dlopen(text("{}libnvrtc-builtins.so.{}.{}", folder, status.major, status.minor).c_str(), RTLD_LAZY);
  }
};

const LoadedNvrtc& loaded_nvrtc() {
  static const LoadedNvrtc& once = *new LoadedNvrtc;
  return once;
}

const Nvrtc& nvrtc() {
  if (!loaded_nvrtc().status.loaded()) throw Error(loaded_nvrtc().status.failure);
  return loaded_nvrtc().table;
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) throw Error(text("NVRTC failed: {}", nvrtc().nvrtcGetErrorString(result)));
}

using SizeFunction = nvrtcResult(nvrtcProgram, std::size_t*);
using ReadFunction = nvrtcResult(nvrtcProgram, char*);

std::string read_bytes(nvrtcProgram program, SizeFunction* get_size, ReadFunction* read) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string bytes(size, '\0');
  check(read(program, bytes.data()));
  return bytes;
}

std::string read_text(nvrtcProgram program, SizeFunction* get_size, ReadFunction* read) {
  std::string text = read_bytes(program, get_size, read);
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::string read_image(nvrtcProgram program, CodeKind kind) {
  const Nvrtc& api = nvrtc();
  if (kind == CodeKind::ptx) return read_text(program, api.nvrtcGetPTXSize, api.nvrtcGetPTX);
  if (kind == CodeKind::lto_ir) return read_bytes(program, api.nvrtcGetLTOIRSize, api.nvrtcGetLTOIR);
  return read_bytes(program, api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN);
}

}  // namespace

const LibraryStatus& nvrtc_status() { return loaded_nvrtc().status; }

const std::vector<int>& nvrtc_targets() { return loaded_nvrtc().targets; }

Code nvrtc_compile(const Program& program, CodeKind kind) {
  const Nvrtc& api = nvrtc();
  nvrtcProgram handle = nullptr;
  check(api.nvrtcCreateProgram(&handle, program.source.c_str(), "inlay.cu",
                               static_cast<int>(program.header_names.size()), program.header_texts.data(),
                               program.header_names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&handle,
                                                                               api.nvrtcDestroyProgram);
  const bool named = !program.instantiation.empty();
  if (named) check(api.nvrtcAddNameExpression(handle, program.instantiation.c_str()));

  std::vector<const char*> options;
  options.reserve(program.options.size());
  for (const std::string& option : program.options) options.push_back(option.c_str());
  const nvrtcResult result =
      api.nvrtcCompileProgram(handle, static_cast<int>(options.size()), options.data());

  Code code;
  code.log = read_text(handle, api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) {
    throw Error(text("cannot compile {} ({}): {}", named ? program.instantiation : "device code",
                     api.nvrtcGetErrorString(result), code.log));
  }
  code.image = read_image(handle, kind);
  if (named) {
    const char* symbol = nullptr;
    check(api.nvrtcGetLoweredName(handle, program.instantiation.c_str(), &symbol));
    code.symbol = symbol;
  }
  return code;
}

}  // namespace inlay::detail::cuda
