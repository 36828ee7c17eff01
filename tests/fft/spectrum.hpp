// Random columns among guard bytes, and the judgement of their transforms.
#pragma once

#include <complex>
#include <functional>
#include <inlay/host/operand.hpp>
#include <vector>

namespace inlay::test {

using Signal = std::vector<std::complex<double>>;

struct FftCase {
  detail::Type from;
  detail::Type to;
  int length = 0;
  int cols = 0;
  bool inverse = false;
  bool in_place = false;
  bool row_major = false;
  int padding = 0;                ///< Added to each leading dimension.
  bool rounds_each_pass = false;  ///< Whether values wait between passes in the output's type.
  int poisoned_col = -1;          ///< Its first input is NaN, and so must each of its outputs be.

  /// What the kernel's views make of an input and of an output, in this row. Both must be exact.
  std::function<std::complex<double>(std::complex<double>, int row)> read;
  std::function<std::complex<long double>(std::complex<long double>, int row)> write;

  /// Another library's transform of tight columns, which the result must agree with too.
  std::function<Signal(const FftCase&, const Signal&)> peer;
};

/// `run` gets the operands in device memory. Every output is compared with a direct sum in long double.
void check_fft(const FftCase& given,
               const std::function<void(const detail::Operand& from, const detail::Operand& to)>& run);

}  // namespace inlay::test
