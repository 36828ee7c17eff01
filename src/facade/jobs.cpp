#include "facade/jobs.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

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

/// Operands that every route multiplies alike. A layer reads b as W, which is n × k.
class RandomProduct {
 public:
  explicit RandomProduct(Sizes sizes) : sizes_(sizes) {
    const auto [m, n, k] = sizes;
    const auto count = [](i64 rows, i64 cols) { return static_cast<double>(rows * cols); };
    npy::require_memory((count(m, k) + count(k + 1, n) + count(m, n)) * sizeof(float), "the matrices");
    a_ = random(m * k, 1);
    b_ = random(k * n, 2);
    bias_ = random(n, 3);
  }

  /// Makes `untimed` calls and then `repeats`, and judges what the last one left.
  Finding run(Route route, bool is_layer, i64 untimed, i64 repeats, i64 terms, const OnProgress& on_call) {
    Finding finding{is_layer ? "linear" : "gemm", sizes_, route.precision};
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

  void judge(bool is_layer, i64 terms, Finding& finding) const {
    const auto [m, n, k] = sizes_;
    if (c_.empty()) return;
    const Operand c = in_rows(c_.data(), m, n);
    GemmProblem problem{whole_number(1), in_rows(a_.data(), m, k), in_rows(b_.data(), k, n), {}, c};
    if (is_layer) {
      problem.b = transposed(in_rows(b_.data(), n, k));
      problem.bias = as_bias(in_rows(bias_.data(), 1, n), c);
      problem.activation = Activation::relu;
    }
    const i64 cost = std::max<i64>(k, 32);  // of one element
    const i64 samples = m * n <= terms / cost ? 0 : std::max(least_samples, terms_of_a_sample / cost);
    const reference::Verdict verdict = reference::judge(
        problem, c, {.precision = finding.precision, .random_inputs = true, .samples = samples});
    finding.compared = verdict.compared;
    finding.error = verdict.frobenius_error;
    finding.error_over_bound = verdict.worst_ratio;
    if (!verdict.passed()) finding.fault = verdict.worst;

    // A sample could miss an element that was never written.
    const auto stray = std::ranges::find_if(c_, [](float x) { return !std::isfinite(x); });
    if (const i64 index = stray - c_.begin(); stray != c_.end()) {
      finding.fault = text("C({}, {}) is {}", index / n, index % n, *stray);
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
