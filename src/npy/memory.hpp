// Whether arrays can fit this machine at all.
#pragma once

#include <string_view>

namespace inlay::npy {

/// Throws Error if the machine has less than `bytes`, which `what`, a plural, needs. The system would grant
/// each array on its own, and then kill the process without a word.
void require_memory(double bytes, std::string_view what);

}  // namespace inlay::npy
