// Chooses the kernel for a signature, and the shape of its blocks.
#pragma once

#include <string>

#include "host/own_gemm_signature.hpp"

namespace inlay::detail {

struct KernelPlan {
  std::string header;
  std::string instantiation;
  int threads = 0;
  int shared_bytes = 0;
  /// What one block computes: `items` whole matrices if the product is small, else one tile of `tile` ×
  /// `tile`.
  int items = 1;
  int tile = 0;
};

KernelPlan plan_kernel(const GemmSignature& signature, const cuda::DeviceFacts& facts);

}  // namespace inlay::detail
