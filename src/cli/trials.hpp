// The products and solves that inlay check runs, and the running of one.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "inlay/host.hpp"
#include "reference/judge.hpp"
#include "reference/matrix.hpp"

namespace inlay::cli {

using detail::i64;

struct TrialTypes {
  detail::Type input;
  detail::Type output;
  Precision precision = Precision::native;
  bool has_layers = false;
  int mantissa_bits = 0;
};

struct TrialShape {
  const char* name;
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
  reference::Order a_order;
  i64 padding;  ///< Guard elements after each row or column.
  bool scaled;  ///< With an alpha and a beta; otherwise 1 and 0, over a C full of NaN.
  /// With one, the trial is a linear layer with a bias and a row-major y.
  std::optional<Activation> activation = {};
  /// With one, the trial solves m equations for n right-hand sides, and `name` is the routine's.
  std::optional<detail::Solver> solver = {};
};

std::span<const TrialTypes> trial_types();
std::span<const TrialShape> trial_shapes();
/// One for each activation, which names it.
std::span<const TrialShape> layer_shapes();
/// Those of each routine lie together.
std::span<const TrialShape> solver_shapes();

/// Large enough to be emulated, and so judged on a sample.
struct EmulatedTrial {
  TrialTypes types;
  TrialShape shape;
};
std::span<const EmulatedTrial> emulated_trials();

enum class Result { skipped, passed, failed };

struct Trial {
  Backend backend;
  TrialTypes types;
  TrialShape shape;
  Result result = Result::skipped;
  reference::Verdict verdict = {};
  std::string detail = {};  ///< Why it was skipped, or what went wrong.
};

/// Fills in the outcome. An error from the backend is a failure, not an exception.
void run_trial(const Context& context, Trial& trial);

}  // namespace inlay::cli
