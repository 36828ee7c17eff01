// Times single products on the GPU against cuBLASLt.
#pragma once

#include "cli/bench/suite.hpp"

namespace inlay::cli::bench {

/// Adds a row for each product. Random data is made again whenever the type changes.
void measure_large(const std::vector<Product>& products, Backend backend, Recorder& recorder);

}  // namespace inlay::cli::bench
