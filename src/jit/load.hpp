// From an instantiation to a kernel that can be launched.
#pragma once

#include <string>

#include "cuda/kernel.hpp"

namespace inlay::detail::jit {

/// Compiles (or finds in a cache) and loads a kernel, each at most once. The texts are as
/// in Request. This builds strings and takes a lock, so a warm path keeps the result in a Memo.
cuda::Kernel load_kernel(cuda::Device& device, const std::string& header, const std::string& instantiation,
                         int dynamic_shared_bytes = 0, const std::string& definitions = {});

}  // namespace inlay::detail::jit
