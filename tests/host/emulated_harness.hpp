// Emulated products at any size, beside those of the guard's native path.
#pragma once

#include <cstdint>

#include "host/harness.hpp"

namespace inlay::test {

/// What the guard must decide.
enum class Path { emulated, native, either };

/// Random inputs that a test may change. K is contiguous in both, and lines are aligned if 4 divides m and k,
/// so that one set of kernels serves them all.
struct Factors {
  Factors(Real real, i64 m, i64 n, i64 k);

  Matrix a;
  Matrix b;
  std::size_t limit = SIZE_MAX;
};

double at(const Matrix& x, i64 row, i64 col);
void put(const Matrix& x, i64 row, i64 col, double value);
/// Replaces each element, a column after another, by f(element, row, col).
void change(const Matrix& x, const std::function<double(double, i64, i64)>& f);

/// How many elements differ. All NaNs count as one value.
i64 differences(const Matrix& x, const Matrix& y);

/// Runs in fp32 and in fp64, with all of the type's bits. It needs sm_90.
class Emulated : public testing::TestWithParam<Real> {
 protected:
  void SetUp() override;

  bool is_fp64() const { return GetParam() == Real::fp64; }

  /// Whatever the size. False if the limit is too low.
  bool enqueue(const GemmProblem& problem, std::size_t limit = SIZE_MAX) const;

  /// Emulates a case in device memory, and holds every element to emulation's bound.
  void check(Case given) const;

  /// Gives `multiply` a·b over a c full of NaN in device memory, and returns c.
  Matrix result_of(const Factors& factors, const std::function<void(const GemmProblem&)>& multiply) const;
  Matrix emulated(const Factors& factors) const;
  /// What the guard's native path gives, where a NaN in another row forces it. The inlay backend may sum in
  /// another order, so a difference from its result would not show which path ran.
  Matrix native(const Factors& factors) const;

  /// An emulated result is within emulation's bound, and differs from the native one. A native result equals
  /// it, and is within the native bound.
  void expect_path(Path path, const Factors& factors) const;

  Context context;
  int bits = GetParam() == Real::fp64 ? 52 : 23;
};

}  // namespace inlay::test
