// Widening an array's elements.
#pragma once

#include "npy/reader.hpp"

namespace inlay::npy {

/// Converts in place, to a dtype that promote() gives for the array's own and some other.
void widen(Array& array, Dtype dtype);

}  // namespace inlay::npy
