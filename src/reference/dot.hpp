// Rows of A and columns of B, decoded once, and their dot products.
#pragma once

#include <array>
#include <vector>

#include "reference/bound.hpp"

namespace inlay::reference {

/// What a backend may do to its fp32 inputs.
enum class Rounding { none, tf32, tf32_ties_away, fp16, bf16 };

/// Those that `precision` allows for this problem, `none` first.
std::vector<Rounding> allowed_roundings(const GemmProblem& problem, Precision precision);

/// A row or column of a floating-point product. `imag` is empty for a real operand.
struct Line {
  std::vector<double> real;
  std::vector<double> imag;
};

using IntegerLine = std::vector<Complex<u64>>;

/// The first `length` elements of a row. Transpose the operand for a column.
Line read_row(const Operand& operand, i64 item, i64 row, i64 length);
IntegerLine read_integer_row(const Operand& operand, i64 item, i64 row, i64 length);

Line rounded(Line line, Rounding rounding);

/// The real and the imaginary part.
std::array<Sum, 2> dot(const Line& a, const Line& b);

/// Modulo 2⁶⁴.
Complex<u64> dot(const IntegerLine& a, const IntegerLine& b);

}  // namespace inlay::reference
