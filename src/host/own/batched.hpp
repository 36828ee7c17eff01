// Small products, by a kernel that is compiled for their shape.
#pragma once

#include <string>

#include "cuda/device.hpp"
#include "host/own/signature.hpp"

namespace inlay::detail {

struct BatchedSignature {
  OperandSignature a;
  OperandSignature b;
  OperandSignature c;
  int m = 0;
  int n = 0;
  int k = 0;

  Type sum() const { return sum_type(a.type, b.type, c.type); }
};

struct BatchedPlan {
  std::string instantiation;
  int threads = 0;
  int shared_bytes = 0;
  int items = 1;  ///< For each block.
};

/// Whether a team's registers hold the result, and shared memory both inputs with room for their padding.
bool is_small(const GemmProblem& problem, const cuda::DeviceFacts& facts);

/// `problem` is small and canonical, and its C is not row-major.
BatchedSignature batched_signature(const GemmProblem& problem, Precision precision, int sm);
BatchedPlan plan_batched(const BatchedSignature& signature, const cuda::DeviceFacts& facts);

/// Enqueues any small problem.
void batched_gemm(const GemmProblem& given, Precision precision, cuda::Device& device,
                  cuda::StreamHandle stream);

}  // namespace inlay::detail
