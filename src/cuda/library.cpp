#include "cuda/library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <utility>
#include <vector>

namespace inlay::detail::cuda {
namespace {

std::vector<std::string> candidates(const std::string& soname, const char* variable) {
  const char* chosen = secure_getenv(variable);
  if (chosen != nullptr && *chosen != '\0') return {chosen};
  std::vector<std::string> paths{soname};
  const char* home = secure_getenv("CUDA_HOME");
  if (home != nullptr && *home == '/') {
    for (const char* folder : {"/lib64/", "/lib/"}) paths.push_back(std::string(home) + folder + soname);
  }
  if (*INLAY_CUDA_LIBRARY_DIR != '\0') paths.push_back(INLAY_CUDA_LIBRARY_DIR "/" + soname);
  return paths;
}

}  // namespace

Library::Library(std::string title, const std::string& soname, const char* variable)
    : title_(std::move(title)) {
  std::string first_error;
  for (const std::string& path : candidates(soname, variable)) {
    handle_ = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      link_map* map = nullptr;
      status_.path = dlinfo(handle_, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : path;
      return;
    }
    const char* error = dlerror();
    if (first_error.empty() && error != nullptr) first_error = error;
  }
  status_.failure = "no " + title_ + " (" + first_error + ")";
}

void* Library::find(const char* symbol) {
  if (handle_ == nullptr) return nullptr;
  void* address = dlsym(handle_, symbol);
  if (address == nullptr && status_.loaded()) {
    status_.failure = "the " + title_ + " at " + status_.path + " is too old: it lacks " + symbol;
  }
  return address;
}

}  // namespace inlay::detail::cuda
