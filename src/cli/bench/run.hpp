// Runs suites, prints their tables and writes the file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/bench/suite.hpp"

namespace inlay::cli::bench {

/// A suite that cannot run is an Error at once if it is `demanded`, and is otherwise skipped with a notice.
/// Returns whether every row was measured and right; the failures have then been printed.
/// The file holds whatever was measured, and is left alone if nothing was.
bool run_suites(const std::vector<Suite>& suites, bool demanded, const Settings& settings,
                const std::optional<std::string>& json_path);

}  // namespace inlay::cli::bench
