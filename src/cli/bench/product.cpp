#include "cli/bench/product.hpp"

#include <algorithm>
#include <cmath>

#include "host/type_names.hpp"
#include "reference/judge.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

/// What the reference may spend on one result: some tens of milliseconds.
constexpr i64 most_multiplications = i64{1} << 22;

int digits_of(Type type, Precision precision) {
  if (precision == Precision::native) return type.digits();
  return (precision == Precision::bf16 ? bf16 : fp16).type.digits();
}

}  // namespace

Type Element::output() const {
  if (*this == fp8) return bf16.type;
  return *this == int8 ? Type{Real::int32} : type;
}

std::string Element::name() const {
  if (*this == fp8) return "fp8";
  if (precision == Precision::native) return detail::name_of(type);
  if (precision == Precision::tf32) return detail::name_of(precision);
  return detail::name_of(type) + "-as-" + detail::name_of(precision);
}

GemmProblem Product::on(void* a, void* b, void* c, void* bias) const {
  const auto tight = [&](void* data, i64 rows, i64 cols, bool row_major) {
    return Operand{.type = element.type,
                   .data = data,
                   .rows = rows,
                   .cols = cols,
                   .row_stride = row_major ? cols : 1,
                   .col_stride = row_major ? 1 : rows,
                   .batch = batch,
                   .batch_stride = rows * cols};
  };
  GemmProblem problem{detail::erase_scalar(1), tight(a, m, k, layout.a_transposed),
                      tight(b, k, n, layout.b_transposed), detail::erase_scalar(0), tight(c, m, n, false)};
  problem.c.type = element.output();
  if (is_layer) {
    problem.bias = {problem.c.type, bias, m, n, 1, 0};
    problem.activation = Activation::relu;
  }
  return problem;
}

std::string Product::name() const { return detail::text("{} {}x{}x{}", element.name(), m, n, k); }

Accuracy accuracy_of(const GemmProblem& problem, Precision precision) {
  const i64 depth = problem.a.cols;
  const int sum_digits = problem.a.type == fp8.type ? 14 : 0;
  const reference::Verdict verdict = reference::judge(problem, problem.c,
                                                      {.precision = precision,
                                                       .random_inputs = depth > 256,
                                                       .samples = most_multiplications / depth,
                                                       .sum_digits = sum_digits});
  const double loose = std::ldexp(4.0, -digits_of(problem.c.type, precision));
  const bool roughly_right = std::isfinite(verdict.worst_ratio) && verdict.frobenius_error <= loose;
  // With so few digits a deep sum's bound is as large as the sum, and only the norm shows a fault.
  if (sum_digits > 0 && verdict.passed() && !roughly_right) {
    return {verdict.frobenius_error, detail::text("the relative error is {:.1e}", verdict.frobenius_error),
            false};
  }
  return {verdict.frobenius_error, verdict.passed() ? "" : verdict.worst, verdict.passed() || roughly_right};
}

i64 items_to_judge(const GemmProblem& problem) {
  const i64 each = problem.c.rows * problem.c.cols * problem.a.cols;
  return std::min(problem.c.batch, std::clamp<i64>(most_multiplications / each, 2, 256));
}

i64 lines_to_judge(i64 depth) {
  return std::clamp<i64>(static_cast<i64>(std::sqrt(most_multiplications / depth)), 2, 64);
}

}  // namespace inlay::cli::bench
