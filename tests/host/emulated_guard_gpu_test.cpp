// Data on which an unguarded emulation goes wrong, and data near to that.
#include <cmath>

#include "host/emulated_harness.hpp"

namespace inlay::test {
namespace {

constexpr i64 depth = 64;

Factors short_factors(Real real) { return {real, 132, 70, depth}; }

double scaled(double x, i64 exponent) { return std::ldexp(x, static_cast<int>(exponent)); }

TEST_P(Emulated, InfNanAndSubnormalsGoNative) {
  const double subnormal = is_fp64() ? 1e-310 : 1e-40;
  for (const double special : {double{INFINITY}, -double{INFINITY}, double{NAN}, subnormal}) {
    for (const bool in_a : {true, false}) {
      SCOPED_TRACE(testing::Message() << special << (in_a ? " in a" : " in b"));
      const Factors factors = short_factors(GetParam());
      in_a ? put(factors.a, 131, depth - 1, special) : put(factors.b, 0, 33, special);
      expect_path(Path::native, factors);
    }
  }
}

TEST_P(Emulated, InfTimesOneIsInfAndTimesZeroIsNan) {
  const Factors factors = short_factors(GetParam());
  put(factors.a, 5, 9, INFINITY);
  put(factors.b, 9, 0, 1);
  put(factors.b, 9, 1, 0);
  change(factors.b, [](double x, i64, i64 j) { return j == 2 ? 0 : x; });
  expect_path(Path::native, factors);
  const Matrix c = emulated(factors);
  EXPECT_EQ(at(c, 5, 0), INFINITY);
  EXPECT_TRUE(std::isnan(at(c, 5, 1)));
  EXPECT_TRUE(std::isnan(at(c, 5, 2)));
}

TEST_P(Emulated, GradedRowsAndColumnsAreEmulated) {
  const Factors factors = short_factors(GetParam());
  const i64 span = is_fp64() ? 900 : 100;
  change(factors.a, [&](double x, i64 i, i64) { return scaled(x, span * i / 132 - span / 2); });
  change(factors.b, [&](double x, i64, i64 j) { return scaled(x, span / 2 - span * j / 70); });
  expect_path(Path::emulated, factors);
}

TEST_P(Emulated, GradingAlongKGoesNativeBeforeItBreaksTheBound) {
  for (const i64 span : {2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 80}) {
    SCOPED_TRACE(span);
    const Factors factors = short_factors(GetParam());
    change(factors.a, [&](double x, i64, i64 k) { return scaled(x, span * k / depth); });
    change(factors.b, [&](double x, i64 k, i64) { return scaled(x, -span * k / depth); });
    expect_path(span == 2 ? Path::emulated : span == 80 ? Path::native : Path::either, factors);
  }
}

TEST_P(Emulated, RowsThatMixHugeWithTiny) {
  const Factors factors = short_factors(GetParam());
  // Away from zero, so that no tiny element is subnormal.
  const auto mixed = [](double x, i64 k) { return (x + std::copysign(1, x)) * (k % 2 == 0 ? 1e30 : 1e-30); };
  change(factors.a, [&](double x, i64, i64 k) { return mixed(x, k); });
  expect_path(Path::either, factors);
  change(factors.b, [&](double x, i64 k, i64) { return mixed(x, k + 1); });
  expect_path(Path::native, factors);
}

TEST_P(Emulated, OneLargeEntryThatMeetsOneZeroGoesNative) {
  for (const auto& [i, j] : {std::pair{0, 0}, {131, 69}, {77, 31}}) {
    for (const bool in_a : {true, false}) {
      const Factors factors = short_factors(GetParam());
      put(factors.a, i, 7, in_a ? 1e20 : 0);
      put(factors.b, 7, j, in_a ? 0 : 1e20);
      expect_path(Path::native, factors);
    }
  }
}

TEST_P(Emulated, HalfZerosAreEmulated) {
  const Factors factors(GetParam(), 260, 150, 1000);
  change(factors.a, [](double x, i64, i64) { return std::max(x, 0.0); });
  expect_path(Path::emulated, factors);
}

TEST_P(Emulated, IdentityAndTriangularOperands) {
  const Factors identity(GetParam(), depth, 70, depth);
  change(identity.a, [](double, i64 i, i64 k) { return i == k ? 1 : 0; });
  change(identity.b, [](double x, i64, i64) { return x / 3; });
  expect_path(Path::either, identity);
  put(identity.b, 3, 4, 1e-25);
  expect_path(Path::native, identity);

  const Factors triangles(GetParam(), 132, 70, depth);
  change(triangles.a, [](double x, i64 i, i64 k) { return k <= i ? x / 3 : 0; });
  expect_path(Path::either, triangles);
  change(triangles.b, [](double x, i64 k, i64 j) { return k >= j ? x / 3 : 0; });
  expect_path(Path::either, triangles);
}

TEST_P(Emulated, Cancellation) {
  const Factors factors = short_factors(GetParam());
  constexpr i64 half = depth / 2;
  const double tiny = is_fp64() ? 0x1p-45 : 0x1p-18;
  change(factors.a, [&](double x, i64 i, i64 k) { return k < half ? x : at(factors.a, i, k - half); });
  change(factors.b,
         [&](double x, i64 k, i64 j) { return k < half ? x : tiny * x - at(factors.b, k - half, j); });
  expect_path(Path::emulated, factors);
}

TEST_P(Emulated, NearOverflowAndUnderflow) {
  struct Scales {
    i64 a;
    i64 b;
    Path path;
  };
  const std::vector<Scales> fp32{{127, -7, Path::emulated},
                                 {60, 60, Path::emulated},
                                 {127, -90, Path::emulated},
                                 {100, 100, Path::either},
                                 {-70, -65, Path::either}};
  const std::vector<Scales> fp64{{479, 479, Path::emulated},
                                 {-470, -470, Path::emulated},
                                 {1023, -7, Path::native},
                                 {600, 600, Path::native},
                                 {-530, -520, Path::native}};
  for (const Scales& scales : is_fp64() ? fp64 : fp32) {
    SCOPED_TRACE(testing::Message() << "2^" << scales.a << " by 2^" << scales.b);
    const Factors factors = short_factors(GetParam());
    change(factors.a, [&](double x, i64, i64) { return scaled(x, scales.a); });
    change(factors.b, [&](double x, i64, i64) { return scaled(x, scales.b); });
    expect_path(scales.path, factors);
  }
}

TEST_P(Emulated, KPastWhatA32BitSumHolds) {
  for (const i64 k : {140'000, 300'000}) {
    SCOPED_TRACE(k);
    const Factors factors(GetParam(), 8, 5, k);
    expect_path(Path::emulated, factors);
    // Equal terms never cancel, in any modulus.
    change(factors.a, [&](double, i64 i, i64) { return at(factors.a, i, 0); });
    change(factors.b, [&](double, i64, i64 j) { return at(factors.b, 0, j); });
    expect_path(Path::emulated, factors);
  }
}

}  // namespace
}  // namespace inlay::test
