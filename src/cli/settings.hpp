// The settings that `inlay set` keeps for later commands.
#pragma once

#include <string>

#include "inlay/host/options.hpp"

namespace inlay::cli {

/// Empty if the environment names no folder for it.
std::string settings_path();

/// `native` if there is no file. Throws Error, naming the file and the remedy, if it cannot be used.
Precision saved_precision();

/// Replaces the file in one step. A damaged one is replaced with a note, and a later version's is refused.
void save_precision(Precision precision);

}  // namespace inlay::cli
