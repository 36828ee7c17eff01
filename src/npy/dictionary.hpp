// The Python literal inside a .npy header.
#pragma once

#include <string_view>

#include "npy/header.hpp"

namespace inlay::npy {

/// Parses "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }".
/// Throws Error with a phrase to follow the file's name.
Header parse_dictionary(std::string_view text);

}  // namespace inlay::npy
