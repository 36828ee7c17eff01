// How far a correct floating-point product may lie from the exact one.
#pragma once

#include <complex>

#include "reference/judge.hpp"

namespace inlay::reference {

/// At least 11 bits more than double, and the range to square one.
using Wide = long double;

/// One real part of a dot product.
struct Sum {
  Wide value = 0;
  Wide magnitude = 0;  ///< Σ|term|
  Wide squares = 0;    ///< Σ term²
};

/// An element before its one rounding to C, and how far each part may be off by then.
struct Expectation {
  std::complex<Wide> value;
  Wide slack = 0;
  bool may_overflow = false;  ///< A partial sum may leave the range of its type.
};

struct Deviation {
  double ratio = 0;
  Wide bound = 0;
};

class Bound {
 public:
  Bound(const GemmProblem& problem, const Criteria& criteria);

  /// activation(alpha·(real + i·imag) + beta·before + bias).
  Expectation expect(const Sum& real, const Sum& imag, std::complex<double> before, Wide bias) const;

  Deviation compare(const Expectation& expected, std::complex<double> result) const;

 private:
  Wide largest_partial_sum(const Sum& sum) const;
  Expectation activated(Expectation x) const;
  Deviation compare_part(Wide expected, Wide slack, double result) const;

  std::complex<Wide> alpha_;
  std::complex<Wide> beta_;
  Activation activation_;
  Type output_;
  bool random_inputs_;
  Wide sum_error_ = 0;    ///< Relative to the largest partial sum.
  Wide scale_error_ = 0;  ///< Relative to the two scaled terms.
  Wide underflow_ = 0;
  Wide overflow_ = 0;
};

}  // namespace inlay::reference
