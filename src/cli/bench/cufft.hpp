// cuFFT as a peer. It is loaded on first use.
#pragma once

#include "cli/bench/gpu.hpp"

namespace inlay::cli::bench {

/// Plans the forward transform, in place and in the Gpu's stream, of each column of a tight operand of
/// complex fp32 or fp64. Throws Error if the library cannot be used.
Work cufft_of_columns(const Gpu& gpu, const Operand& operand);

}  // namespace inlay::cli::bench
