#include "reference/dot.hpp"

#include <bit>
#include <cmath>
#include <cstdint>

namespace inlay::reference {
namespace {

double round_input(double x, Rounding rounding) {
  switch (rounding) {
    case Rounding::none:
      return x;
    case Rounding::tf32:
      return round_to(Real::tf32, x);
    case Rounding::tf32_ties_away:  // cvt.rna: a set bit below the tie pushes it outward
      if (!std::isfinite(x)) return x;
      return round_to(Real::tf32,
                      std::bit_cast<float>(std::bit_cast<std::uint32_t>(static_cast<float>(x)) | 1U));
    case Rounding::fp16:
      return round_to(Real::fp16, x);
    case Rounding::bf16:
      return round_to(Real::bf16, x);
  }
  return x;
}

/// Adds sign·a·b; nothing if either is empty.
void accumulate(Sum& sum, const std::vector<double>& a, const std::vector<double>& b, int sign) {
  if (a.empty() || b.empty()) return;
  const double* left = a.data();
  const double* right = b.data();
  Wide value = 0;
  Wide magnitude = 0;
  Wide squares = 0;
  for (std::size_t i = 0, count = a.size(); i < count; ++i) {
    const Wide term = static_cast<Wide>(left[i]) * right[i];
    value += term;
    magnitude += std::abs(term);
    squares += term * term;
  }
  sum = {sum.value + sign * value, sum.magnitude + magnitude, sum.squares + squares};
}

}  // namespace

std::vector<Rounding> allowed_roundings(const GemmProblem& problem, Precision precision) {
  std::vector<Rounding> roundings{Rounding::none};
  if (precision == Precision::native) return roundings;
  if (problem.a.type.real != Real::fp32 && problem.b.type.real != Real::fp32) return roundings;
  roundings.insert(roundings.end(), {Rounding::tf32, Rounding::tf32_ties_away});
  if (precision == Precision::fp16) roundings.push_back(Rounding::fp16);
  if (precision == Precision::bf16) roundings.push_back(Rounding::bf16);
  return roundings;
}

Line read_row(const Operand& operand, i64 item, i64 row, i64 length) {
  Line line;
  line.real.resize(static_cast<std::size_t>(length));
  if (operand.type.complex) line.imag.resize(line.real.size());
  for (std::size_t i = 0; i < line.real.size(); ++i) {
    const std::complex<double> element = get(operand, {row, static_cast<i64>(i), item});
    line.real[i] = element.real();
    if (operand.type.complex) line.imag[i] = element.imag();
  }
  return line;
}

IntegerLine read_integer_row(const Operand& operand, i64 item, i64 row, i64 length) {
  IntegerLine line(static_cast<std::size_t>(length));
  for (std::size_t i = 0; i < line.size(); ++i)
    line[i] = get_integer(operand, {row, static_cast<i64>(i), item});
  return line;
}

Line rounded(Line line, Rounding rounding) {
  for (double& x : line.real) x = round_input(x, rounding);
  for (double& x : line.imag) x = round_input(x, rounding);
  return line;
}

std::array<Sum, 2> dot(const Line& a, const Line& b) {
  std::array<Sum, 2> sums;
  accumulate(sums[0], a.real, b.real, 1);
  accumulate(sums[0], a.imag, b.imag, -1);
  accumulate(sums[1], a.real, b.imag, 1);
  accumulate(sums[1], a.imag, b.real, 1);
  return sums;
}

Complex<u64> dot(const IntegerLine& a, const IntegerLine& b) {
  Complex<u64> sum{};
  for (std::size_t i = 0; i < a.size(); ++i) sum = sum + a[i] * b[i];
  return sum;
}

}  // namespace inlay::reference
