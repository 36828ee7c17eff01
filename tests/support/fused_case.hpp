// Random batches for the fused kernels, and the judgement of their results.
#pragma once

#include <functional>
#include <inlay/core/types.hpp>

namespace inlay::test {

/// The product of m × k and k × n matrices. An FFT follows if they are complex, and another product if not.
struct FusedCase {
  detail::Type type;
  int m = 0;
  int n = 0;
  int k = 0;
  int batch = 0;
};

/// Tight batches in device memory. Each input ends where its allocation does.
struct FusedOperands {
  const void* outer;  ///< The left factor of a second product.
  const void* left;
  const void* right;
  void* result;
};

/// Holds what `run` writes to the check of `inlay bench --suite fusion`, and sees that this check can fail.
void check_fused(const FusedCase& given, const std::function<void(const FusedOperands&)>& run);

}  // namespace inlay::test
