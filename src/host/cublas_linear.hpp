// A layer on the cuBLAS backend.
#pragma once

#include "host/cublas_gemm.hpp"

namespace inlay::detail {

/// The most workspace that a layer uses: what the device's pool keeps between calls.
inline constexpr std::size_t cublas_linear_bytes = std::size_t{32} << 20;

/// As cublas_gemm. Where cuBLASLt has no epilogue for the layer, cuBLAS writes unrounded sums a tile at a
/// time, and finish_sums does the rest. Returns why it could not, or null. It may have
/// written a part of c when cuBLAS declines.
[[nodiscard]] const char* cublas_linear(const GemmProblem& problem, Precision precision, cuda::Device& device,
                                        cuda::StreamHandle stream, std::size_t workspace_limit);

}  // namespace inlay::detail
