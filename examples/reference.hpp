// What an example should have computed, in long double. Each element carries a bound on how far a right
// kernel may be from it, and each operation adds its own rounding to that bound.
#pragma once

#include <inlay/core/narrow_float.hpp>
#include <vector>

struct Estimate {
  long double real = 0;
  long double imag = 0;
  double bound = 0;
};

class Reference {
 public:
  Reference(int rows, int cols);

  int rows() const { return rows_; }
  int cols() const { return cols_; }
  Estimate& operator()(int row, int col);
  const Estimate& operator()(int row, int col) const;

  /// Calls f(element, row, col), which may change the element.
  template <class F>
  Reference map(const F& f) const {
    Reference result = *this;
    for (int j = 0; j < cols_; ++j) {
      for (int i = 0; i < rows_; ++i) f(result(i, j), i, j);
    }
    return result;
  }

 private:
  int rows_;
  int cols_;
  std::vector<Estimate> elements_;
};

/// The largest relative error of rounding to T.
template <class T>
inline constexpr double roundoff = 0;
template <>
inline constexpr double roundoff<double> = 0x1p-53;
template <>
inline constexpr double roundoff<float> = 0x1p-24;
template <>
inline constexpr double roundoff<inlay::Half> = 0x1p-11;

/// That of a sum of so many products in T. It is doubled, since tensor cores round toward zero.
template <class T>
constexpr double sum_error(long long terms) {
  return 2 * static_cast<double>(terms + 2) * roundoff<T>;
}

/// The conjugate transpose.
Reference adjoint(const Reference& x);

/// With zeros above the diagonal.
Reference lower_triangle(const Reference& x);

/// With zeros for the negative elements of a real matrix.
Reference relu(const Reference& x);

/// a·b, to within relative·|a|·|b|, or three times that if both are complex.
Reference product(const Reference& a, const Reference& b, double relative);

/// a·b, summed in T.
template <class T>
Reference product(const Reference& a, const Reference& b) {
  return product(a, b, sum_error<T>(a.cols()));
}

/// alpha·x + beta·y, with two roundings of this relative size.
Reference axpby(double alpha, const Reference& x, double beta, const Reference& y, double relative);

/// x, with one rounding of this relative size.
Reference rounded(const Reference& x, double relative);

/// The Fourier transform of each column, with roundings of this relative size in each of log₂(rows) passes.
Reference fourier(const Reference& x, double relative);

/// One run of a job, and the arithmetic operations that it does.
struct Speed {
  double ms = 0;
  double operations = 0;
};

/// Gathers the differences between results and their references.
class Comparison {
 public:
  void add(const Reference& found, const Reference& wanted);

  /// Prints a line, with the speed if there is one. True if every element was within its bound.
  bool report(const char* name, const Speed& speed = {}) const;

 private:
  long long elements_ = 0;
  long long wrong_ = 0;
  double largest_error_ = 0;
  double largest_value_ = 0;
  double share_of_bound_ = 0;
};

/// The next of a fixed sequence that is uniform in [-1, 1), with all 53 bits in use.
double random_fraction();
