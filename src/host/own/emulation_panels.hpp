// Cuts an emulated product into panels whose workspace fits a limit.
#pragma once

#include <optional>

#include "inlay/emulation/plan.hpp"

namespace inlay::detail {

/// Each panel of A's rows is split once, and meets each panel of B's columns in turn.
struct EmulationPanels {
  i64 rows;
  i64 cols;
  double microseconds;  ///< For the whole product, on an H100.
};

/// The fastest that fit, if any do.
std::optional<EmulationPanels> plan_panels(const Method& method, i64 m, i64 n, i64 k, std::size_t limit,
                                           int multiprocessors);

}  // namespace inlay::detail
