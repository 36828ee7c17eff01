// Plain matrices of doubles on the host, with which the solver examples make and check their problems.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

/// Column-major.
struct Dense {
  Dense(int height, int width) : rows(height), cols(width), values(std::size_t{1} * height * width) {}

  double& operator()(int row, int col) { return values[row + col * rows]; }
  double operator()(int row, int col) const { return values[row + col * rows]; }

  Dense part(int row, int col, int height, int width) const {
    Dense result(height, width);
    for (int i = 0; i < height * width; ++i) result.values[i] = (*this)(row + i % height, col + i / height);
    return result;
  }

  Dense transposed() const {
    Dense result(cols, rows);
    for (int i = 0; i < rows * cols; ++i) result(i / rows, i % rows) = values[i];
    return result;
  }

  void append_to(std::vector<float>& floats) const {
    for (const double value : values) floats.push_back(static_cast<float>(value));
  }

  int rows;
  int cols;
  std::vector<double> values;
};

/// c + alpha·a·b.
inline Dense plus_product(Dense c, double alpha, const Dense& a, const Dense& b) {
  for (int j = 0; j < c.cols; ++j) {
    for (int k = 0; k < a.cols; ++k) {
      const double factor = alpha * b(k, j);
      for (int i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * factor;
    }
  }
  return c;
}

/// a⁻¹·b by Gauss-Jordan elimination, for a positive definite a.
inline Dense solved(Dense a, Dense b) {
  for (int k = 0; k < a.rows; ++k) {
    for (int i = 0; i < a.rows; ++i) {
      const double factor = (a(i, k) - (i == k ? 1 : 0)) / a(k, k);
      for (int j = k; j < a.cols; ++j) a(i, j) -= factor * a(k, j);
      for (int j = 0; j < b.cols; ++j) b(i, j) -= factor * b(k, j);
    }
  }
  return b;
}

inline Dense random_dense(int rows, int cols, std::mt19937& generator, float low = -1, float high = 1) {
  Dense result(rows, cols);
  for (double& value : result.values) value = std::uniform_real_distribution<float>(low, high)(generator);
  return result;
}

/// Symmetric, with eigenvalues from about 0.3 to 2.7.
inline Dense random_positive_definite(int n, std::mt19937& generator) {
  const float reach = 1 / std::sqrt(static_cast<float>(n));
  Dense result = random_dense(n, n, generator, -reach, reach);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < j; ++i) result(i, j) = result(j, i);
    result(j, j) += 1.5;
  }
  return result;
}

/// The largest relative error of any item of `length` elements, in its largest element. `expected` repeats.
inline double worst_error(const std::vector<float>& results, const std::vector<float>& expected, int length) {
  double worst = 0;
  for (std::size_t first = 0; first < results.size(); first += length) {
    const float* wanted = &expected[first % expected.size()];
    const float* found = &results[first];
    float error = 0;
    float scale = 0;
    for (int i = 0; i < length; ++i) {
      if (std::isnan(found[i])) return HUGE_VAL;
      error = std::fmax(error, std::fabs(found[i] - wanted[i]));
      scale = std::fmax(scale, std::fabs(wanted[i]));
    }
    worst = std::max<double>(worst, error / scale);
  }
  return worst;
}

/// Some hundreds of roundings in fp32, for condition numbers up to 100.
inline constexpr double tolerance = 5e-5;
