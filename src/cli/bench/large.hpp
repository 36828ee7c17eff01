// Times single products on the GPU against cuBLASLt.
#pragma once

#include "cli/bench/suite.hpp"

namespace inlay::cli::bench {

/// Adds a row for each product. Random data is made again whenever the type changes.
void measure_large(const std::vector<Product>& products, Backend backend, Recorder& recorder);

/// The same for the default call, whose peer is the GPU backend that it did not choose.
void measure_choices(const std::vector<Product>& products, Recorder& recorder);

}  // namespace inlay::cli::bench
