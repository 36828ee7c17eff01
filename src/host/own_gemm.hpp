// The host product on Inlay's own GPU kernels.
#pragma once

#include "cuda/device.hpp"
#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail {

/// Whether our kernels are measured faster than cuBLAS on problems like this one.
bool own_gemm_is_faster(const GemmProblem& problem, Precision precision, const cuda::DeviceFacts& facts);

/// Enqueues any validated, non-empty problem in device memory. The device's context must be current.
/// It borrows at most `workspace_limit` bytes.
void own_gemm(const GemmProblem& problem, Precision precision, cuda::Device& device,
              cuda::StreamHandle stream, std::size_t workspace_limit);

}  // namespace inlay::detail
