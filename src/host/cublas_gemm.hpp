// The cuBLAS backend. Problems here are valid, simplified, not empty, and in device memory.
#pragma once

#include "cuda/device.hpp"
#include "host/operands.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail {

/// Why cuBLAS cannot take the problem, or does not promise the right answer to it; null if it can and does.
/// It does not load cuBLAS.
const char* why_not_cublas(const GemmProblem& problem, Precision precision, int sm);

/// Enqueues a plain product that why_not_cublas accepts, or a tile of one, with the device's context current.
/// False if cuBLAS declines it after all, and then c is unchanged.
[[nodiscard]] bool cublas_gemm(const GemmProblem& problem, Precision precision, cuda::Device& device,
                               cuda::StreamHandle stream);

/// The same for a layer, in one of cuBLASLt's epilogues. False too if none has the layer's meaning.
[[nodiscard]] bool cublas_fused(const GemmProblem& problem, Precision precision, cuda::Device& device,
                                cuda::StreamHandle stream, std::size_t workspace_limit);

inline constexpr const char* later_tile_declined =
    "cuBLAS declined a later tile of the product, so the output may be partly written";

}  // namespace inlay::detail
