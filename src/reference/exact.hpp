// Dot products in twice the precision of fp64, for measuring errors that are a fraction of its last place.
#pragma once

#include <span>

namespace inlay::reference {

struct ExactSum {
  double high = 0;
  double low = 0;
  double magnitude = 0;  ///< Σ|term|

  double error_of(double result) const { return (result - high) - low; }
};

/// Of two lines of one length, whose products neither overflow nor underflow.
ExactSum exact_dot(std::span<const double> a, std::span<const double> b);

}  // namespace inlay::reference
