#include "reference/fused.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <sstream>
#include <utility>

namespace inlay::reference {
namespace {

long double roundoff_of_sums(Type type) { return std::ldexp(1.0L, -std::max(type.digits(), 24)); }

}  // namespace

std::vector<Precise> fourier_sums(const std::vector<Precise>& x, bool inverse) {
  const std::size_t length = x.size();
  std::vector<Precise> roots(length);
  for (std::size_t j = 0; j < length; ++j)
    roots[j] = std::polar(1.0L, (inverse ? 2 : -2) * std::numbers::pi_v<long double> * j / length);
  std::vector<Precise> sums(length);
  for (std::size_t k = 0; k < length; ++k) {
    for (std::size_t j = 0; j < length; ++j) sums[k] += roots[j * k % length] * x[j];
  }
  return sums;
}

// For each bit of the length a term meets one radix-2 step, one root of unity and one product of roots, which
// add up to eight roundings at most.
long double fourier_roundings(i64 length) { return 1 + 8 * std::log2(static_cast<long double>(length)); }

FusedResult::FusedResult(const Operand& exact) : cols_(exact.cols) {
  for (i64 item = 0; item < exact.batch; ++item) {
    for (i64 col = 0; col < cols_; ++col) {
      Column& column = columns_.emplace_back();
      for (i64 row = 0; row < exact.rows; ++row) column.values.emplace_back(get(exact, {row, col, item}));
      column.bounds.resize(column.values.size());
    }
  }
}

void FusedResult::multiply_by(const Operand& left) {
  // A complex term takes two additions, and tensor cores truncate each.
  const long double sum_error = 4 * left.cols * roundoff_of_sums(left.type);
  const long double rounding = std::ldexp(1.0L, -left.type.digits());
  const long double least_normal = left.type.real == Real::fp16 ? 0x1p-14 : 0;
  for (i64 index = 0; index < std::ssize(columns_); ++index) {
    const Column right = std::exchange(columns_[index], {});
    for (i64 row = 0; row < left.rows; ++row) {
      Precise sum;
      long double bound = 0;
      for (i64 k = 0; k < left.cols; ++k) {
        const std::complex<double> factor = get(left, {row, k, index / cols_});
        const long double size = std::sqrt(std::norm(right.values[k])) + right.bounds[k];
        sum += Precise(factor) * right.values[k];
        bound += std::sqrt(std::norm(factor)) * (right.bounds[k] + sum_error * size);
      }
      columns_[index].values.push_back(sum);
      columns_[index].bounds.push_back(bound + rounding * (std::abs(sum) + bound + least_normal));
    }
  }
}

FusedResult FusedResult::of_gemm_gemm(const Operand& a, const Operand& b, const Operand& x) {
  FusedResult result(x);
  result.multiply_by(b);
  result.multiply_by(a);
  return result;
}

FusedResult FusedResult::of_gemm_fft(const Operand& a, const Operand& b) {
  FusedResult result(b);
  result.multiply_by(a);
  const long double own_error = fourier_roundings(a.rows) * std::ldexp(1.0L, -a.type.digits());
  for (Column& column : result.columns_) {
    long double bound = 0;
    for (i64 row = 0; row < a.rows; ++row)
      bound += column.bounds[row] + own_error * (std::abs(column.values[row]) + column.bounds[row]);
    column = {fourier_sums(column.values), std::vector(column.values.size(), bound)};
  }
  return result;
}

Verdict FusedResult::judge(const Operand& y, const std::vector<i64>& numbers) const {
  Verdict verdict;
  long double errors = 0;
  long double sizes = 0;
  for (i64 index = 0; index < std::ssize(columns_); ++index) {
    const Column& column = columns_[index];
    for (i64 row = 0; row < std::ssize(column.values); ++row) {
      const Position at{row, index % cols_, index / cols_};
      const std::complex<double> result = get(y, at);
      const long double error = std::abs(Precise(result) - column.values[row]);
      double ratio = std::numeric_limits<double>::infinity();
      if (std::isfinite(error)) {
        errors += error * error;
        sizes += std::norm(column.values[row]);
        ratio = error == 0 ? 0 : static_cast<double>(error / column.bounds[row]);
      }
      ++verdict.compared;
      if (ratio <= verdict.worst_ratio) continue;
      std::ostringstream words;
      words << "in item " << (numbers.empty() ? at.item : numbers[at.item]) << ", Y(" << row << ", " << at.col
            << ") is " << result << ", not " << column.values[row] << " within " << column.bounds[row];
      verdict.worst_ratio = ratio;
      verdict.worst = words.str();
    }
  }
  if (sizes > 0) verdict.frobenius_error = static_cast<double>(std::sqrt(errors / sizes));
  return verdict;
}

}  // namespace inlay::reference
