#include "reference/bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace inlay::reference {
namespace {

static_assert(std::numeric_limits<Wide>::digits >= 64,
              "The reference needs a long double wider than double.");

constexpr double infinity = std::numeric_limits<double>::infinity();

int largest_exponent(Real real) { return (1 << (detail::format_of(real).exponent - 1)) - 1; }

/// The distance between neighbouring values of `real` around `magnitude`.
Wide spacing(Real real, Wide magnitude) {
  const Type type{real};
  if (type.is_integer()) return 1;
  const int least = 1 - largest_exponent(real);
  const int exponent = magnitude > 0 ? std::max(std::ilogb(magnitude), least) : least;
  return std::ldexp(Wide{1}, exponent + 1 - type.digits());
}

Wide size_of(std::complex<Wide> z) { return std::abs(z.real()) + std::abs(z.imag()); }

bool is_finite(std::complex<Wide> z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// A zero factor hides a NaN, and a real one leaves the parts apart.
std::complex<Wide> scaled(std::complex<Wide> factor, std::complex<Wide> z) {
  if (factor == Wide{0}) return 0;
  return factor.imag() == 0 ? factor.real() * z : factor * z;
}

/// Whether tensor cores, which truncate as they accumulate, may run the problem. Those for fp64 round.
bool may_truncate(const GemmProblem& problem, Type sum, Precision precision) {
  const auto narrow = [&](Type type) { return type.digits() < 24 || precision != Precision::native; };
  return sum.real == Real::fp32 && narrow(problem.a.type) && narrow(problem.b.type);
}

/// The definitions, in other forms than inlay::activate computes them in.
Wide exact_activation(Activation activation, Wide x) {
  switch (activation) {
    case Activation::none:
      return x;
    case Activation::relu:
      return std::isnan(x) ? x : std::max<Wide>(x, 0);
    case Activation::gelu:
      return x * std::erfc(-x / std::numbers::sqrt2_v<Wide>) / 2;
    case Activation::gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi_v<Wide>) * (x + 0.044715L * x * x * x))) / 2;
    case Activation::silu:
      return x * (1 + std::tanh(x / 2)) / 2;
  }
  return x;
}

}  // namespace

double emulation_bound(Real real, int mantissa_bits, i64 depth) {
  const auto k = static_cast<double>(depth);
  if (real == Real::fp64) return std::ldexp(std::sqrt(k) + 4, -std::min(mantissa_bits, 52) - 1);
  return mantissa_bits > 10 ? (56 + k / 32) * 0x1p-24 : 0x1p-9 + k * 0x1p-29;
}

Bound::Bound(const GemmProblem& problem, const Criteria& criteria)
    : alpha_(problem.alpha.real, problem.alpha.imag),
      beta_(problem.beta.real, problem.beta.imag),
      activation_(problem.activation),
      output_(problem.c.type),
      random_inputs_(criteria.random_inputs && criteria.mantissa_bits == 0) {
  const Type sum = detail::sum_type(problem.a.type, problem.b.type, output_);
  const Type scale = detail::scale_type(sum, output_);
  if (problem.a.cols == 0) alpha_ = 0;

  // The scalar is rounded, then multiplied, then added; complex ones take one step more.
  scale_error_ = std::ldexp(Wide{scale.complex ? 4.0L : 3.0L}, -scale.digits());
  underflow_ = 2 * spacing(scale.real, 0);
  overflow_ = std::ldexp(Wide{1}, largest_exponent(sum.is_integer() ? scale.real : sum.real));
  if (alpha_ == Wide{0} || sum.is_integer()) return;

  const bool both_complex = problem.a.type.complex && problem.b.type.complex;
  const Wide terms = static_cast<Wide>(problem.a.cols) * (both_complex ? 2 : 1);
  Wide roundings = terms;
  if (may_truncate(problem, sum, criteria.precision)) {
    roundings = 2 * (terms + 1);  // each is twice as large, and they do not cancel
  } else if (random_inputs_) {
    roundings = std::min(terms, 3 * std::sqrt(terms));
  }
  const int digits = criteria.sum_digits > 0 ? criteria.sum_digits : sum.digits();
  sum_error_ = criteria.mantissa_bits > 0 ? emulation_bound(sum.real, criteria.mantissa_bits, problem.a.cols)
                                          : std::ldexp(roundings, -digits);
  underflow_ += size_of(alpha_) * terms * spacing(sum.real, 0);
}

Wide Bound::largest_partial_sum(const Sum& sum) const {
  if (!random_inputs_) return sum.magnitude;
  return std::min(sum.magnitude, std::abs(sum.value) + 4 * std::sqrt(sum.squares));
}

Expectation Bound::activated(Expectation x) const {
  if (activation_ == Activation::none) return x;
  const Wide input = x.value.real();
  x.value = exact_activation(activation_, input);
  if (activation_ == Activation::relu) {
    x.slack = std::max<Wide>(0, std::min(x.slack, input + x.slack));
  } else {
    // No slope is steeper than 1.13. Each is x times a factor in [0, 1], which is off by a few roundings.
    x.slack = 1.13L * x.slack + 3 * scale_error_ * std::abs(input);
  }
  return x;
}

Expectation Bound::expect(const Sum& real, const Sum& imag, std::complex<double> before, Wide bias) const {
  const Wide partial = std::max(largest_partial_sum(real), largest_partial_sum(imag));
  const Wide product_size = alpha_ == Wide{0} ? 0 : size_of(alpha_) * partial;
  const Wide kept_size = beta_ == Wide{0} ? 0 : size_of(beta_) * size_of(before);
  // A backend may start its sum from beta·c, so that term shares the sum's roundings.
  const Wide size = product_size + kept_size + std::abs(bias);
  return activated({scaled(alpha_, {real.value, imag.value}) + scaled(beta_, before) + bias,
                    (sum_error_ + scale_error_) * size + underflow_, std::max(size, partial) >= overflow_});
}

Deviation Bound::compare_part(Wide expected, Wide slack, double result) const {
  const auto stored = [&](Wide x) { return round_to(output_.real, static_cast<double>(x)); };
  if (!std::isfinite(expected)) {
    const double special = stored(expected);
    return {result == special || (std::isnan(result) && std::isnan(special)) ? 0 : infinity, 0};
  }
  const Wide bound = slack + spacing(output_.real, std::abs(expected) + slack) / 2;
  const Wide error = std::abs(result - expected);
  if (error <= bound) return {static_cast<double>(error / bound), bound};
  // Beyond its range C holds an infinity, or saturates.
  if (result == stored(expected + slack) || result == stored(expected - slack)) return {0, bound};
  return {std::isfinite(error) ? std::max(static_cast<double>(error / bound), std::nextafter(1.0, 2.0))
                               : infinity,
          bound};
}

Deviation Bound::compare(const Expectation& expected, std::complex<double> result) const {
  if (is_finite(expected.value)) {
    if (expected.may_overflow && !is_finite(result)) return {};
  } else if (output_.complex) {
    // Which part is Inf and which NaN depends on how a complex product is written out.
    if (!is_finite(result)) return {};
    if (!std::isfinite(round_to(output_.real, infinity))) return {infinity, 0};
  }
  const Deviation real = compare_part(expected.value.real(), expected.slack, result.real());
  if (!output_.complex) return real;
  const Deviation imag = compare_part(expected.value.imag(), expected.slack, result.imag());
  return imag.ratio > real.ratio ? imag : real;
}

}  // namespace inlay::reference
