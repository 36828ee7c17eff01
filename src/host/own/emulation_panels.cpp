#include "host/own/emulation_panels.hpp"

namespace inlay::detail {

std::optional<EmulationPanels> plan_panels(const Method& method, i64 m, i64 n, i64 k, std::size_t limit,
                                           int multiprocessors) {
  const auto fits = [&](i64 rows, i64 cols) {
    return static_cast<std::size_t>(EmulationLayout(method, rows, cols, k).bytes) <= limit;
  };
  const auto priced = [&](i64 rows, i64 cols) {
    const auto down = static_cast<double>(ceil_div(m, rows));
    const auto across = static_cast<double>(ceil_div(n, cols));
    const double each =
        splitting_time(method, cols, k) + multiplying_time(method, rows, cols, k, multiprocessors);
    return EmulationPanels{rows, cols, down * (splitting_time(method, rows, k) + across * each)};
  };
  if (fits(m, n))
    return EmulationPanels{
        m, n, splitting_time(method, m + n, k) + multiplying_time(method, m, n, k, multiprocessors)};

  // The sides that cut an extent most evenly into 1, 2, 3, … panels of whole tiles, and then 0.
  const auto smaller = [](i64 extent, i64 side, i64 tile) {
    const i64 most = (side - 1) / tile * tile;
    return most == 0 ? 0 : round_up(ceil_div(extent, ceil_div(extent, most)), tile);
  };
  std::optional<EmulationPanels> best;
  for (i64 rows = m; rows > 0; rows = smaller(m, rows, plane_rows)) {
    for (i64 cols = n; cols > 0; cols = smaller(n, cols, plane_cols)) {
      if (!fits(rows, cols)) continue;
      const EmulationPanels panels = priced(rows, cols);
      if (!best || panels.microseconds < best->microseconds) best = panels;
    }
  }
  return best;
}

}  // namespace inlay::detail
