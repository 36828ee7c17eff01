// Exact results of a product that feeds another product or a Fourier transform.
#pragma once

#include <complex>
#include <vector>

#include "reference/judge.hpp"

namespace inlay::reference {

using Precise = std::complex<long double>;

/// The discrete Fourier transform by direct sums, not normalised.
std::vector<Precise> fourier_sums(const std::vector<Precise>& x, bool inverse = false);

/// How far an output of an FFT may be off, in roundings of the sum of its inputs' sizes.
long double fourier_roundings(i64 length);

/// Every element of a batch of results, and how far it may be off if each step rounds to the operands' type.
/// Operands are in host memory, and of one floating-point type.
class FusedResult {
 public:
  /// A·(B·X).
  static FusedResult of_gemm_gemm(const Operand& a, const Operand& b, const Operand& x);
  /// The transform of each column of A·B.
  static FusedResult of_gemm_fft(const Operand& a, const Operand& b);

  /// `numbers`, if given, are what the verdict calls the items.
  Verdict judge(const Operand& y, const std::vector<i64>& numbers = {}) const;

 private:
  struct Column {
    std::vector<Precise> values;
    std::vector<long double> bounds;
  };

  explicit FusedResult(const Operand& exact);
  void multiply_by(const Operand& left);

  i64 cols_;
  std::vector<Column> columns_;  ///< Of one item after another.
};

}  // namespace inlay::reference
