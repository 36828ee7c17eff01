#include "facade/jobs.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "inlay/host.hpp"
#include "npy/memory.hpp"
#include "reference/judge.hpp"
#include "reference/random.hpp"
#include "text/text.hpp"

namespace inlay::detail::facade {
namespace {

// The reference is far slower than the product, so it has a budget of multiplications: one for taking every
// element, and beyond that a smaller one for a sample, whose elements share no work.
constexpr i64 terms_of_a_glance = i64{1} << 21;
constexpr i64 terms_of_a_check = i64{1} << 24;
constexpr i64 terms_of_a_sample = i64{1} << 19;
constexpr i64 least_samples = 256;
constexpr i64 rows_of_a_band = 500;

/// Operands that every route multiplies alike. A layer reads b as W, which is n × k.
class RandomProduct {
 public:
  explicit RandomProduct(Sizes sizes) : sizes_(sizes) {
    const auto [m, n, k] = sizes;
    const auto count = [](i64 rows, i64 cols) { return static_cast<double>(rows * cols); };
    npy::require_memory((count(m, k) + count(k, n) + count(m, n)) * sizeof(float), "the matrices");
    a_ = random(m * k, 1);
    b_ = random(k * n, 2);
  }

  /// Makes `untimed` calls and then `repeats`, and judges what the last one left.
  Finding run(Route route, bool is_layer, i64 untimed, i64 repeats, i64 terms, const OnProgress& on_call) {
    Finding finding{is_layer ? "linear" : "gemm", sizes_, route.precision};
    if (is_layer) bias_ = random(sizes_.n, 3);
    std::vector<double> times;
    for (i64 call = -untimed; call < repeats; ++call) {
      if (call == -untimed || call == 0)
        c_.assign(sizes_.m * sizes_.n, std::numeric_limits<float>::quiet_NaN());
      const double ms = time(route, is_layer, finding.detail);
      if (call >= 0) times.push_back(ms);
      if (on_call) on_call(1 / static_cast<double>(untimed + repeats));
    }
    std::ranges::sort(times);
    finding.repeats = repeats;
    finding.ms = (times[(repeats - 1) / 2] + times[repeats / 2]) / 2;
    finding.best_ms = times.front();
    judge(is_layer, terms, finding);
    return finding;
  }

 private:
  static std::vector<float> random(i64 count, u64 seed) {
    std::vector<float> values(count);
    reference::fill_random(in_rows(values.data(), count, 1), seed);
    return values;
  }

  double time(Route route, bool is_layer, std::string& detail) {
    const auto [m, n, k] = sizes_;
    const auto start = std::chrono::steady_clock::now();
    if (!(is_layer ? linear(route, b_.data(), a_.data(), bias_.data(), c_.data(), m, k, n, true, detail)
                   : gemm(route, a_.data(), b_.data(), c_.data(), m, n, k, detail))) {
      throw Error(detail);
    }
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  /// The part of the product whose first element is (row, col).
  GemmProblem part(bool is_layer, i64 row, i64 col, i64 rows, i64 cols) const {
    const auto [m, n, k] = sizes_;
    const auto within = [](const std::vector<float>& x, i64 length, i64 i, i64 j, i64 down, i64 across) {
      Operand operand = in_rows(x.data() + (x.empty() ? 0 : i * length + j), down, across);
      operand.row_stride = length;
      return operand;
    };
    GemmProblem problem{
        whole_number(1),
        within(a_, k, row, 0, rows, k),
        is_layer ? transposed(within(b_, k, col, 0, cols, k)) : within(b_, n, 0, col, k, cols),
        {},
        within(c_, n, row, col, rows, cols)};
    if (is_layer) {
      problem.bias = as_bias(in_rows(&bias_[col], 1, cols), problem.c);
      problem.activation = Activation::relu;
    }
    return problem;
  }

  /// The element that is furthest from the CPU's product in fp64. A sample would miss a wrong row or tile.
  i64 most_suspect(bool is_layer) const {
    const auto [m, n, k] = sizes_;
    std::vector<double> band(std::min(m, rows_of_a_band) * n);
    std::pair<double, i64> worst;
    for (i64 row = 0; row < m; row += rows_of_a_band) {
      GemmProblem problem = part(is_layer, row, 0, std::min(m - row, rows_of_a_band), n);
      problem.c.type = {Real::fp64};
      problem.c.data = band.data();
      detail::gemm(Context::cpu(), problem, {});
      for (i64 i = 0; i < problem.c.rows * n; ++i)
        worst = std::max(worst, {std::abs(band[i] - c_[row * n + i]), row * n + i});
    }
    return worst.second;
  }

  void judge(bool is_layer, i64 terms, Finding& finding) const {
    const auto [m, n, k] = sizes_;
    if (c_.empty()) return;
    const auto verdict_on = [&](const GemmProblem& problem, i64 samples) {
      reference::Verdict verdict = reference::judge(
          problem, problem.c, {.precision = finding.precision, .random_inputs = true, .samples = samples});
      finding.error_over_bound = std::max(finding.error_over_bound, verdict.worst_ratio);
      return verdict;
    };
    const i64 cost = std::max<i64>(k, 32);  // of one element
    const i64 samples = m * n <= terms / cost ? 0 : std::max(least_samples, terms_of_a_sample / cost);
    const reference::Verdict verdict = verdict_on(part(is_layer, 0, 0, m, n), samples);
    finding.compared = verdict.compared;
    finding.error = verdict.frobenius_error;
    if (!verdict.passed()) finding.fault = verdict.worst;

    const auto blame = [&](i64 index) {
      finding.fault = text("C({}, {}) is {}", index / sizes_.n, index % sizes_.n, c_[index]);
    };
    if (const auto stray = std::ranges::find_if(c_, [](float x) { return !std::isfinite(x); });
        stray != c_.end()) {
      blame(stray - c_.begin());
    } else if (samples > 0 && terms == terms_of_a_check) {
      const i64 index = most_suspect(is_layer);
      if (!verdict_on(part(is_layer, index / n, index % n, 1, 1), 0).passed()) blame(index);
    }
  }

  Sizes sizes_;
  std::vector<float> a_;
  std::vector<float> b_;
  std::vector<float> bias_;
  std::vector<float> c_;
};

}  // namespace

double Finding::gflops() const {
  const double operations = 2 * static_cast<double>(sizes.m * sizes.n) * static_cast<double>(sizes.k);
  return ms > 0 ? operations / ms / 1e6 : 0;
}

Finding random_gemm(Route route, Sizes sizes) {
  return RandomProduct(sizes).run(route, false, 0, 1, terms_of_a_glance, {});
}

Finding bench(Route route, i64 size, i64 repeats, const OnProgress& on_progress) {
  return RandomProduct({size, size, size}).run(route, false, 1, repeats, terms_of_a_glance, on_progress);
}

std::vector<Finding> check(Route route, i64 size, std::optional<Precision> only,
                           const OnProgress& on_progress) {
  RandomProduct product({size, size, size});
  std::vector<Finding> findings;
  for (const bool is_layer : {false, true}) {
    for (const Precision precision : all_precisions) {
      if (only && precision != *only) continue;
      route.precision = precision;
      findings.push_back(product.run(route, is_layer, 0, 1, terms_of_a_check, {}));
      if (on_progress) on_progress(0.5 / (only ? 1 : all_precisions.size()));
    }
  }
  return findings;
}

}  // namespace inlay::detail::facade
