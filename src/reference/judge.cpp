#include "reference/judge.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "inlay/core/arithmetic.hpp"
#include "reference/dot.hpp"
#include "reference/random.hpp"

namespace inlay::reference {
namespace {

constexpr double unequal = std::numeric_limits<double>::infinity();

Operand transposed(Operand operand) {
  std::swap(operand.rows, operand.cols);
  std::swap(operand.row_stride, operand.col_stride);
  return operand;
}

bool is_zero(const Scalar& scalar) { return scalar.real == 0 && scalar.imag == 0; }

/// Wraps `x` to the range of `type`.
Complex<u64> wrapped(Type type, Complex<u64> x) {
  const Codec& codec = codec_of(type.real);
  for (u64* value : {&x.real, &x.imag}) {
    u64 part = 0;
    codec.store_integer(&part, *value);
    *value = codec.load_integer(&part);
  }
  return {x.real, type.complex ? x.imag : 0};
}

std::complex<Wide> widened(Type type, Complex<u64> x) {
  if (type.is_unsigned()) return {static_cast<Wide>(x.real), static_cast<Wide>(x.imag)};
  return {static_cast<Wide>(static_cast<i64>(x.real)), static_cast<Wide>(static_cast<i64>(x.imag))};
}

Complex<u64> integer_scalar(const Scalar& scalar, Type scale) {
  const auto as = [&](auto part) { return convert<Complex<u64>>(scalar.as<Complex<decltype(part)>>()); };
  if (scale.is_unsigned()) return scale.digits() > 32 ? as(u64{}) : as(detail::u32{});
  return scale.digits() > 32 ? as(i64{}) : as(detail::i32{});
}

/// A part of one item of C.
struct Tile {
  Position first;
  i64 rows = 1;
  i64 cols = 1;
};

class Comparison {
 public:
  Comparison(const GemmProblem& problem, const Operand& result, const Criteria& criteria)
      : problem_(problem),
        result_(result),
        criteria_(criteria),
        sum_(detail::sum_type(problem.a.type, problem.b.type, result.type)),
        depth_(is_zero(problem.alpha) ? 0 : problem.a.cols) {}

  void compare(const Tile& tile) { sum_.is_integer() ? compare_integers(tile) : compare_fractions(tile); }

  Verdict verdict() const {
    Verdict verdict;
    verdict.worst_ratio = worst_.deviation.ratio;
    verdict.frobenius_error =
        error_squares_ == 0 ? 0 : static_cast<double>(std::sqrt(error_squares_ / squares_));
    verdict.compared = compared_;
    if (compared_ > 0) verdict.worst = describe(worst_);
    return verdict;
  }

 private:
  struct Finding {
    Position at;
    std::complex<Wide> result;
    std::complex<Wide> expected;
    Deviation deviation;
  };

  /// A row or column under each rounding.
  using Variants = std::vector<Line>;

  std::complex<double> before(Position at) const { return is_zero(problem_.beta) ? 0 : get(problem_.c, at); }

  Wide bias(Position at) const { return problem_.bias.data == nullptr ? 0 : get(problem_.bias, at).real(); }

  std::vector<Variants> read_rows(const Operand& operand, i64 item, i64 first, i64 count) const {
    std::vector<Variants> rows;
    for (i64 row = first; row < first + count; ++row) {
      const Line line = read_row(operand, item, row, depth_);
      Variants& variants = rows.emplace_back();
      for (const Rounding rounding : roundings_) {
        variants.push_back(rounded(line, operand.type.real == Real::fp32 ? rounding : Rounding::none));
      }
    }
    return rows;
  }

  void compare_fractions(const Tile& tile) {
    const Bound bound(problem_, criteria_);
    const auto rows = read_rows(problem_.a, tile.first.item, tile.first.row, tile.rows);
    const auto cols = read_rows(transposed(problem_.b), tile.first.item, tile.first.col, tile.cols);
    Position at = tile.first;
    for (const Variants& col : cols) {
      at.row = tile.first.row;
      for (const Variants& row : rows) {
        const std::complex<double> result = get(result_, at);
        Finding closest;
        for (std::size_t variant = 0; variant < row.size(); ++variant) {
          const auto [real, imag] = dot(row[variant], col[variant]);
          const Expectation expected = bound.expect(real, imag, before(at), bias(at));
          const Finding finding{at, result, expected.value, bound.compare(expected, result)};
          if (variant == 0) measure(finding);
          if (variant == 0 || finding.deviation.ratio < closest.deviation.ratio) closest = finding;
        }
        record(closest);
        ++at.row;
      }
      ++at.col;
    }
  }

  void compare_integers(const Tile& tile) {
    std::vector<IntegerLine> rows;
    for (i64 row = tile.first.row; row < tile.first.row + tile.rows; ++row) {
      rows.push_back(read_integer_row(problem_.a, tile.first.item, row, depth_));
    }
    for (i64 col = tile.first.col; col < tile.first.col + tile.cols; ++col) {
      const IntegerLine column = read_integer_row(transposed(problem_.b), tile.first.item, col, depth_);
      Position at{tile.first.row, col, tile.first.item};
      for (const IntegerLine& row : rows) {
        const Complex<u64> sum = wrapped(sum_, dot(row, column));
        const Finding finding = result_.type.is_integer() ? exact_finding(at, sum) : scaled_finding(at, sum);
        measure(finding);
        record(finding);
        ++at.row;
      }
    }
  }

  Finding exact_finding(Position at, Complex<u64> sum) const {
    const Type type = result_.type;
    const Complex<u64> kept = is_zero(problem_.beta) ? Complex<u64>{} : get_integer(problem_.c, at);
    const Complex<u64> expected = wrapped(
        type, integer_scalar(problem_.alpha, sum_) * sum + integer_scalar(problem_.beta, sum_) * kept);
    const Complex<u64> result = get_integer(result_, at);
    return {at, widened(type, result), widened(type, expected), {result == expected ? 0 : unequal, 0}};
  }

  /// An exact integer sum on its way to a floating-point C.
  Finding scaled_finding(Position at, Complex<u64> sum) const {
    const auto part = [](Wide x) { return Sum{x, std::abs(x), x * x}; };
    const Bound bound(problem_, criteria_);
    const std::complex<Wide> exact = widened(sum_, sum);
    const Expectation expected = bound.expect(part(exact.real()), part(exact.imag()), before(at), bias(at));
    const std::complex<double> result = get(result_, at);
    return {at, result, expected.value, bound.compare(expected, result)};
  }

  void measure(const Finding& finding) {
    const Wide error = std::norm(finding.result - finding.expected);
    if (!std::isfinite(error)) return;
    error_squares_ += error;
    squares_ += std::norm(finding.expected);
  }

  void record(const Finding& finding) {
    if (compared_++ == 0 || finding.deviation.ratio > worst_.deviation.ratio) worst_ = finding;
  }

  std::string describe(const Finding& finding) const {
    std::ostringstream text;
    const auto print = [&](std::complex<Wide> z) {
      text << z.real();
      if (result_.type.complex) text << std::showpos << z.imag() << std::noshowpos << 'i';
    };
    text << "C(" << finding.at.row << ", " << finding.at.col << ")";
    if (result_.batch > 1) text << " of item " << finding.at.item;
    text.precision(result_.type.is_integer() ? 20 : result_.type.digits() > 24 ? 17 : 9);
    text << " is ";
    print(finding.result);
    text << ", expected ";
    print(finding.expected);
    text.precision(2);
    if (finding.deviation.bound > 0) text << " within " << finding.deviation.bound;
    return text.str();
  }

  const GemmProblem& problem_;
  const Operand& result_;
  const Criteria& criteria_;
  Type sum_;
  i64 depth_;
  std::vector<Rounding> roundings_ = allowed_roundings(problem_, criteria_.precision);
  Finding worst_;
  i64 compared_ = 0;
  Wide error_squares_ = 0;
  Wide squares_ = 0;
};

void require_matching_shapes(const GemmProblem& problem, const Operand& result) {
  const auto& [alpha, a, b, beta, c, bias, activation] = problem;
  const auto fits = [&](const Operand& input) { return input.batch == 1 || input.batch == result.batch; };
  if (result.type != c.type || result.rows != c.rows || result.cols != c.cols || result.batch != c.batch) {
    throw std::invalid_argument("the result to be judged differs from C in type or shape");
  }
  if (a.rows != c.rows || b.cols != c.cols || a.cols != b.rows || !fits(a) || !fits(b)) {
    throw std::invalid_argument("the shapes of the problem to be judged do not match");
  }
}

void compare_all(Comparison& comparison, const Operand& result) {
  constexpr i64 side = 64;
  for (i64 item = 0; item < result.batch; ++item) {
    for (i64 col = 0; col < result.cols; col += side) {
      for (i64 row = 0; row < result.rows; row += side) {
        comparison.compare(
            {{row, col, item}, std::min(side, result.rows - row), std::min(side, result.cols - col)});
      }
    }
  }
}

void compare_sample(Comparison& comparison, const Operand& result, const Criteria& criteria) {
  const i64 size = result.rows * result.cols * result.batch;
  for (i64 sample = 0; sample < criteria.samples; ++sample) {
    const auto drawn =
        static_cast<i64>(random_word(criteria.seed, static_cast<u64>(sample)) % static_cast<u64>(size));
    const i64 index = sample < 2 ? sample * (size - 1) : drawn;
    const i64 column = index / result.rows;
    comparison.compare({{index % result.rows, column % result.cols, column / result.cols}});
  }
}

}  // namespace

Verdict judge(const GemmProblem& problem, const Operand& result, const Criteria& criteria) {
  require_matching_shapes(problem, result);
  Comparison comparison(problem, result, criteria);
  if (criteria.samples > 0 && criteria.samples < result.rows * result.cols * result.batch) {
    compare_sample(comparison, result, criteria);
  } else {
    compare_all(comparison, result);
  }
  return comparison.verdict();
}

}  // namespace inlay::reference
