// Compares a product with a higher-precision reference.
#pragma once

#include <string>

#include "inlay/host/options.hpp"
#include "reference/element.hpp"

namespace inlay::reference {

struct Criteria {
  /// Lets fp32 inputs be rounded to nearest in this precision or a higher one, or be kept; never truncated.
  Precision precision = Precision::native;

  /// Promises that A and B came from fill_random. Partial sums then stay small and rounding errors cancel,
  /// so the bound is up to K times tighter than the worst case. A deep product needs that to show a fault.
  bool random_inputs = false;

  /// How many elements to compare, the first and last among them; 0 compares all.
  i64 samples = 0;
  u64 seed = 1;

  /// The significant bits of a sum, where they are fewer than its type has: 14 for fp8 on tensor cores.
  int sum_digits = 0;

  /// With 1 or more, the sums are held to emulation_bound instead of the native bound.
  int mantissa_bits = 0;
};

/// How far an emulated sum of `depth` products of fp32 or fp64 may be off, relative to Σ|a||b|.
double emulation_bound(Real real, int mantissa_bits, i64 depth);

struct Verdict {
  /// The largest error ÷ bound. Infinite for a wrong integer, or a NaN or Inf that does not match.
  double worst_ratio = 0;
  /// ‖result − reference‖ ÷ ‖reference‖ over the finite elements compared, with the inputs unrounded.
  double frobenius_error = 0;
  i64 compared = 0;
  /// The worst element's position, value, reference and bound.
  std::string worst;

  bool passed() const { return worst_ratio <= 1; }
};

/// Judges `result` as the outcome of `problem`, with its bias and activation. Its c holds what C was before,
/// and is not read if beta is 0, nor are a and b if alpha is 0. Everything is in host memory. `result` has
/// c's shape and type and any layout, or std::invalid_argument is thrown.
Verdict judge(const GemmProblem& problem, const Operand& result, const Criteria& criteria = {});

}  // namespace inlay::reference
