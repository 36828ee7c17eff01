// A test matrix is a diagonal of singular values between random unitary matrices. Those are products of
// O(n log n) plane rotations, which is enough to make them dense.
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "reference/random.hpp"
#include "reference/solve.hpp"

namespace inlay::reference {
namespace {

using Number = std::complex<double>;

class Draws {
 public:
  explicit Draws(u64 seed) : seed_(seed) {}

  u64 word() { return random_word(seed_, drawn_++); }
  double fraction() { return 0x1p-53 * static_cast<double>(word() >> 11); }
  double angle() { return 2 * std::numbers::pi * fraction(); }

  std::vector<double> factors(i64 n, double largest) {
    std::vector<double> result(n);
    for (double& factor : result) factor = std::pow(largest, 2 * fraction() - 1);
    return result;
  }

 private:
  u64 seed_;
  u64 drawn_ = 0;
};

class Square {
 public:
  Square(const Operand& like, double condition)
      : n_(like.rows), is_complex_(like.type.complex), real_(n_ * n_), imag_(is_complex_ ? n_ * n_ : 0) {
    if (like.rows != like.cols) throw std::invalid_argument("a test matrix must be square");
    const auto steps = static_cast<double>(std::max<i64>(n_ - 1, 1));
    for (i64 i = 0; i < n_; ++i) real_[i + i * n_] = std::pow(condition, -static_cast<double>(i) / steps);
  }

  Number operator()(i64 row, i64 col) const {
    return {real_[row + col * n_], is_complex_ ? imag_[row + col * n_] : 0};
  }

  /// D becomes Vᴴ·D·U, where the seeds choose U and V.
  void mix(u64 right_seed, u64 left_seed) {
    mix_columns(Draws(left_seed));
    for (i64 col = 0; col < n_; ++col) {
      for (i64 row = 0; row < col; ++row) {
        std::swap(real_[row + col * n_], real_[col + row * n_]);
        if (is_complex_) std::swap(imag_[row + col * n_], imag_[col + row * n_]);
      }
    }
    for (double& part : imag_) part = -part;
    mix_columns(Draws(right_seed));
  }

  /// Leaves L of the LQ factorization, which has the same singular values, in the lower triangle.
  void make_lower() {
    for (i64 row = 0; row < n_; ++row) {
      for (i64 col = row + 1; col < n_; ++col) {
        const Number x = (*this)(row, row);
        const Number y = (*this)(row, col);
        const double length = std::hypot(std::abs(x), std::abs(y));
        if (length == 0) continue;
        const Number phase = x == 0.0 ? 1 : x / std::abs(x);
        rotate(row, col, std::abs(x) / length, phase * std::conj(y) / length, row);
      }
    }
  }

 private:
  void mix_columns(Draws draws) {
    std::vector<i64> order(n_);
    std::iota(order.begin(), order.end(), 0);
    for (auto layers = 2 * std::bit_width(static_cast<u64>(n_)) + 2; layers > 0; --layers) {
      for (i64 i = n_ - 1; i > 0; --i) std::swap(order[i], order[draws.word() % (i + 1)]);
      for (i64 i = 0; i + 1 < n_; i += 2) {
        const double angle = draws.angle();
        const Number phase = is_complex_ ? std::polar(1.0, draws.angle()) : 1;
        rotate(order[i], order[i + 1], std::cos(angle), std::sin(angle) * phase, 0);
      }
    }
  }

  /// Columns x and y become c·x + s·y and c·y − conj(s)·x, from `first_row` down.
  void rotate(i64 x_col, i64 y_col, double c, Number s, i64 first_row) {
    for (i64 row = first_row; row < n_; ++row) {
      const Number x = (*this)(row, x_col);
      const Number y = (*this)(row, y_col);
      real_[row + x_col * n_] = c * x.real() + (s.real() * y.real() - s.imag() * y.imag());
      real_[row + y_col * n_] = c * y.real() - (s.real() * x.real() + s.imag() * x.imag());
      if (!is_complex_) continue;
      imag_[row + x_col * n_] = c * x.imag() + (s.real() * y.imag() + s.imag() * y.real());
      imag_[row + y_col * n_] = c * y.imag() - (s.real() * x.imag() - s.imag() * x.real());
    }
  }

  i64 n_;
  bool is_complex_;
  std::vector<double> real_;
  std::vector<double> imag_;
};

enum class Kind { general, positive_definite, triangular };

void fill_item(const Operand& a, i64 item, Kind kind, TriangularPart part, Draws draws,
               Conditioning conditioning) {
  const bool hermitian = kind == Kind::positive_definite;
  Square square(a, conditioning.condition);
  const u64 right_seed = draws.word();
  square.mix(right_seed, hermitian ? right_seed : draws.word());
  if (kind == Kind::triangular) square.make_lower();

  const std::vector<double> rows = draws.factors(a.rows, conditioning.scaling);
  const std::vector<double> cols = hermitian ? rows : draws.factors(a.rows, conditioning.scaling);
  const auto scaled = [&](i64 i, i64 j) { return square(i, j) * (rows[i] * cols[j]); };
  for (i64 j = 0; j < a.cols; ++j) {
    for (i64 i = kind == Kind::general ? 0 : j + (part.is_unit ? 1 : 0); i < a.rows; ++i) {
      Number value = part.is_unit ? scaled(i, j) / scaled(j, j) : scaled(i, j);
      if (hermitian && i == j) value = value.real();
      if (hermitian) set(a, {j, i, item}, std::conj(value));
      set(a, part.is_lower ? Position{i, j, item} : Position{j, i, item}, value);
    }
  }
}

void fill_items(const Operand& a, Kind kind, TriangularPart part, u64 seed, Conditioning conditioning) {
  for (i64 item = 0; item < a.batch; ++item) {
    fill_item(a, item, kind, part, Draws(random_word(seed, static_cast<u64>(item))), conditioning);
  }
}

}  // namespace

void fill_general(const Operand& a, u64 seed, Conditioning conditioning) {
  fill_items(a, Kind::general, {}, seed, conditioning);
}

void fill_positive_definite(const Operand& a, u64 seed, Conditioning conditioning) {
  fill_items(a, Kind::positive_definite, {}, seed, conditioning);
}

void fill_triangular(const Operand& a, TriangularPart part, u64 seed, Conditioning conditioning) {
  fill_items(a, Kind::triangular, part, seed, conditioning);
}

}  // namespace inlay::reference
