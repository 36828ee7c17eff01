#include "reference.hpp"

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <stdexcept>

namespace {

double modulus(const Estimate& x) {
  return static_cast<double>(x.imag == 0 ? std::fabs(x.real) : std::sqrt(x.real * x.real + x.imag * x.imag));
}

/// The most that a right kernel's value can be.
double reach(const Estimate& x) { return modulus(x) + x.bound; }

void check_shapes(bool agree) {
  if (!agree) throw std::logic_error("the shapes of two references disagree");
}

}  // namespace

Reference::Reference(int rows, int cols)
    : rows_(rows), cols_(cols), elements_(std::size_t{1} * rows * cols) {}

Estimate& Reference::operator()(int row, int col) { return elements_[row + std::size_t{1} * col * rows_]; }

const Estimate& Reference::operator()(int row, int col) const {
  return elements_[row + std::size_t{1} * col * rows_];
}

Reference adjoint(const Reference& x) {
  return Reference(x.cols(), x.rows()).map([&](Estimate& y, int i, int j) {
    y = x(j, i);
    y.imag = -y.imag;
  });
}

Reference lower_triangle(const Reference& x) {
  return x.map([](Estimate& y, int i, int j) { y = i >= j ? y : Estimate{}; });
}

Reference relu(const Reference& x) {
  return x.map([](Estimate& y, int /*row*/, int /*col*/) { y.real = y.real < 0 ? 0 : y.real; });
}

Reference product(const Reference& a, const Reference& b, double relative) {
  check_shapes(a.cols() == b.rows());
  const Reference rows = adjoint(a);
  return Reference(a.rows(), b.cols()).map([&](Estimate& result, int i, int j) {
    Estimate sum;
    for (int k = 0; k < a.cols(); ++k) {
      const Estimate& x = rows(k, i);
      const Estimate& y = b(k, j);
      sum.real += x.real * y.real + x.imag * y.imag;
      sum.imag += x.real * y.imag - x.imag * y.real;
      const double rounding = x.imag != 0 && y.imag != 0 ? 3 * relative : relative;
      sum.bound += (x.bound + rounding * reach(x)) * reach(y) + modulus(x) * y.bound;
    }
    result = sum;
  });
}

Reference axpby(double alpha, const Reference& x, double beta, const Reference& y, double relative) {
  check_shapes(x.rows() == y.rows() && x.cols() == y.cols());
  return x.map([&](Estimate& left, int i, int j) {
    const Estimate& right = y(i, j);
    const auto bound = [&](const Estimate& term) { return term.bound + 2 * relative * reach(term); };
    left = {alpha * left.real + beta * right.real, alpha * left.imag + beta * right.imag,
            std::fabs(alpha) * bound(left) + std::fabs(beta) * bound(right)};
  });
}

Reference rounded(const Reference& x, double relative) {
  return x.map([&](Estimate& y, int /*row*/, int /*col*/) { y.bound += relative * reach(y); });
}

Reference fourier(const Reference& x, double relative) {
  const int n = x.rows();
  const Reference roots = Reference(n, 1).map([&](Estimate& root, int i, int /*col*/) {
    const long double angle = -2 * std::acos(-1.L) * i / n;
    root = {std::cos(angle), std::sin(angle)};
  });
  const Reference transform =
      Reference(n, n).map([&](Estimate& element, int i, int j) { element = roots(i * j % n, 0); });
  // A pass rounds a twiddle factor, a product and a sum.
  return product(transform, x, 2 * std::log2(n) * relative);
}

void Comparison::add(const Reference& found, const Reference& wanted) {
  check_shapes(found.rows() == wanted.rows() && found.cols() == wanted.cols());
  for (int j = 0; j < found.cols(); ++j) {
    for (int i = 0; i < found.rows(); ++i) {
      const Estimate& x = found(i, j);
      const Estimate& y = wanted(i, j);
      const double difference = modulus({x.real - y.real, x.imag - y.imag});
      const double error = std::isnan(difference) ? HUGE_VAL : difference;
      ++elements_;
      if (!(std::isfinite(error) && error <= y.bound)) ++wrong_;
      largest_error_ = std::fmax(largest_error_, error);
      largest_value_ = std::fmax(largest_value_, modulus(y));
      if (error > 0) share_of_bound_ = std::fmax(share_of_bound_, error / y.bound);
    }
  }
}

bool Comparison::report(const char* name, const Speed& speed) const {
  std::printf("%-36s", name);
  if (speed.ms > 0) std::printf(" %10.4f ms %9.3f TFLOP/s ", speed.ms, speed.operations / speed.ms * 1e-9);
  std::printf(" error %.1e, %5.2f%% of its bound", largest_error_ / largest_value_, 100 * share_of_bound_);
  if (wrong_ > 0) std::printf(": %lld of %lld elements are wrong", wrong_, elements_);
  std::printf("\n");
  return elements_ > 0 && wrong_ == 0;
}

double random_fraction() {
  static std::uint64_t state = 1;
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<double>(static_cast<std::int64_t>((state ^ (state >> 32)) * 0x9e3779b97f4a7c15U) >> 10) *
         0x1p-53;
}
