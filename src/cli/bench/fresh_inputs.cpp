#include "cli/bench/fresh_inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "reference/random.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

constexpr i64 judged_lines = 64;

/// Elements 2·index and 2·index + 1 of an input. They use every bit of T, however small they are.
template <class T>
std::array<T, 2> drawn_pair(Distribution distribution, bool is_a, i64 index) {
  detail::u64 seed = is_a ? 1 : 2;
  const auto word = [&](int which) { return reference::random_word(seed, 2 * index + which); };
  if (distribution == Distribution::uniform) {
    constexpr T below_one = 1 - std::numeric_limits<T>::epsilon() / 2;
    const auto fraction = [&](int which) {
      return std::min(static_cast<T>(static_cast<i64>(word(which) >> 1)) * T{0x1p-63}, below_one);
    };
    return {fraction(0), fraction(1)};
  }

  // Marsaglia's polar method.
  for (;; seed += 2) {
    const double x = static_cast<double>(static_cast<i64>(word(0))) * 0x1p-63;
    const double y = static_cast<double>(static_cast<i64>(word(1))) * 0x1p-63;
    const double square = x * x + y * y;
    if (square >= 1 || square == 0) continue;
    const double scale = std::sqrt(-2 * std::log(square) / square);
    std::array pair{static_cast<T>(x * scale), static_cast<T>(y * scale)};
    if (is_a && distribution == Distribution::relu) pair = {std::max<T>(pair[0], 0), std::max<T>(pair[1], 0)};
    if (is_a && distribution == Distribution::one_nan && index == 0) {
      pair[0] = std::numeric_limits<T>::quiet_NaN();
    }
    return pair;
  }
}

template <class T>
void draw(Distribution distribution, bool is_a, i64 first, i64 count, T* to) {
#pragma omp parallel for schedule(dynamic, 8192)
  for (i64 i = 0; i < count; i += 2) {
    const std::array pair = drawn_pair<T>(distribution, is_a, (first + i) / 2);
    to[i] = pair[0];
    if (i + 1 < count) to[i + 1] = pair[1];
  }
}

}  // namespace

FreshInputs::FreshInputs(const Product& product, Distribution distribution)
    : product_(product),
      distribution_(distribution),
      rows_(sample_of(product.m, judged_lines)),
      cols_(sample_of(product.n, judged_lines)),
      sums_(rows_.size() * cols_.size()) {
  std::vector<std::vector<double>> lines(rows_.size() + cols_.size(), std::vector<double>(product.k));
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool is_a = i < rows_.size();
    read_line(is_a, is_a ? rows_[i] : cols_[i - rows_.size()], lines[i]);
  }
#pragma omp parallel for schedule(dynamic, 16)
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    sums_[i] = reference::exact_dot(lines[i % rows_.size()], lines[rows_.size() + i / rows_.size()]);
  }
}

bool FreshInputs::serves(Product product, Distribution distribution) const {
  product.element.precision = product_.element.precision;
  return product == product_ && distribution == distribution_;
}

void FreshInputs::read_line(bool is_a, i64 index, std::vector<double>& line) const {
  const bool is_contiguous = is_a ? product_.layout.a_transposed : !product_.layout.b_transposed;
  const bool is_wide = product_.element.type == fp64.type;
  for (i64 k = 0; k < product_.k; ++k) {
    const i64 place = is_contiguous ? index * product_.k + k : k * (is_a ? product_.m : product_.n) + index;
    line[k] = is_wide ? drawn_pair<double>(distribution_, is_a, place / 2)[place % 2]
                      : drawn_pair<float>(distribution_, is_a, place / 2)[place % 2];
  }
}

void FreshInputs::generate(bool is_a, i64 first, i64 count, void* to) const {
  if (product_.element.type == fp64.type) {
    draw(distribution_, is_a, first, count, static_cast<double*>(to));
  } else {
    draw(distribution_, is_a, first, count, static_cast<float*>(to));
  }
}

void FreshInputs::upload(const Gpu& gpu, bool is_a, void* data) const {
  const i64 elements = (is_a ? product_.m : product_.n) * product_.k;
  const i64 width = product_.element.type.bytes();
  std::vector<double> piece(std::min(elements, i64{1} << 22));
  for (i64 first = 0; first < elements; first += std::ssize(piece)) {
    const i64 count = std::min<i64>(std::ssize(piece), elements - first);
    generate(is_a, first, count, piece.data());
    cuda::copy_to_device(static_cast<std::byte*>(data) + first * width, piece.data(), count * width,
                         gpu.stream());
    gpu.synchronize();
  }
}

Accuracy FreshInputs::accuracy(const void* columns, Tolerance tolerance) const {
  const Operand c{
      product_.element.type, const_cast<void*>(columns), product_.m, std::ssize(cols_), 1, product_.m};
  Accuracy accuracy;
  double errors = 0;
  double squares = 0;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    const reference::ExactSum& exact = sums_[i];
    const i64 row = rows_[i % rows_.size()];
    const auto col = static_cast<i64>(i / rows_.size());
    const double result = reference::get(c, {row, col}).real();
    if (std::isnan(exact.high) && std::isnan(result)) continue;
    const double error = exact.error_of(result);
    const double bound = tolerance.of_element * exact.magnitude;
    if (accuracy.fault.empty() && (std::isnan(error) || std::abs(error) > bound)) {
      accuracy.fault = detail::text("C({}, {}) is {}, expected {} within {:.2g}", row, cols_[col], result,
                                    exact.high + exact.low, bound);
    }
    errors += error * error;
    squares += exact.high * exact.high;
  }
  accuracy.error = errors == 0 ? 0 : std::sqrt(errors / squares);
  if (accuracy.fault.empty() && accuracy.error > tolerance.in_norm) {
    accuracy.fault = detail::text("the relative error is {:.1e}", accuracy.error);
  }
  accuracy.enough_for_peer = accuracy.fault.empty();
  return accuracy;
}

}  // namespace inlay::cli::bench
