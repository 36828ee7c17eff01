// The facade's products of seeded random matrices, as the command line and Lua offer them. Each job throws
// Error if it cannot run; a wrong result is a finding, not an error.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "facade/calls.hpp"

namespace inlay::detail::facade {

inline constexpr i64 default_size = 512;
inline constexpr i64 largest_size = (i64{1} << 31) - 1;
inline constexpr i64 default_repeats = 10;
inline constexpr i64 most_repeats = 1'000'000;

struct Sizes {
  i64 m = default_size;
  i64 n = default_size;
  i64 k = default_size;
};

/// A product that was timed, and compared with a higher-precision reference.
struct Finding {
  const char* op;  ///< "gemm" or "linear".
  Sizes sizes;
  Precision precision;
  std::string detail = {};  ///< The facade's, for the last call.
  i64 repeats = 1;
  double ms = 0;       ///< The median call, with its transfers.
  double best_ms = 0;  ///< The fastest call.
  i64 compared = 0;
  double error = 0;  ///< Relative, in the Frobenius norm, against unrounded inputs.
  double error_over_bound = 0;
  std::string fault = {};  ///< The worst element, if it is out of bounds.

  bool passed() const { return fault.empty(); }
  double gflops() const;
};

/// Hears of the share of a job that has just been done. The shares add up to 1.
using OnProgress = std::function<void(double)>;

/// One call. Sizes may be 0.
Finding random_gemm(Route route, Sizes sizes);

/// `repeats` calls on square matrices, after one that does not count.
Finding bench(Route route, i64 size, i64 repeats, const OnProgress& on_progress = {});

/// A product and a layer with a bias and ReLU, on square matrices, in each precision or in `only`.
std::vector<Finding> check(Route route, i64 size, std::optional<Precision> only = {},
                           const OnProgress& on_progress = {});

/// Calls `field(key, value)` for each fact of a finding, so that JSON and Lua give the same keys.
template <class Field>
void for_each_field(const Finding& finding, const Field& field) {
  field("ok", finding.passed());
  field("op", finding.op);
  field("m", finding.sizes.m);
  field("n", finding.sizes.n);
  field("k", finding.sizes.k);
  field("precision", name_of_precision(finding.precision));
  field("detail", finding.detail.c_str());
  field("repeats", finding.repeats);
  field("ms", finding.ms);
  field("best_ms", finding.best_ms);
  field("gflops", finding.gflops());
  field("compared", finding.compared);
  field("relative_error", finding.error);
  field("error_over_bound", finding.error_over_bound);
  if (!finding.passed()) field("error", finding.fault.c_str());
}

}  // namespace inlay::detail::facade
