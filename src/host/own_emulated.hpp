// The host product, emulated on tensor cores. Problems are valid and not empty, and `bits` is 1 or more.
#pragma once

#include "cuda/device.hpp"
#include "inlay/host/operand.hpp"

namespace inlay::detail {

/// Why the product should run natively, as one phrase that lives as long as the program; null if emulation
/// can take it within the limit, and is faster.
const char* why_not_emulated(const GemmProblem& given, int bits, const cuda::DeviceFacts& facts,
                             std::size_t workspace_limit);

/// The workspace with which emulation takes each item in one piece.
std::size_t emulation_bytes(const GemmProblem& problem, int bits);

/// Enqueues a problem in device memory, of types and on a GPU that emulation takes, whatever its size. The
/// device's context must be current. False if it cannot get workspace, and then nothing is written.
[[nodiscard]] bool emulated_gemm(const GemmProblem& given, int bits, cuda::Device& device,
                                 cuda::StreamHandle stream, std::size_t workspace_limit);

}  // namespace inlay::detail
