// The judge must pass each way of being right and fail each way of being wrong.
#include "reference/judge.hpp"

#include <gmock/gmock.h>

#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <tuple>

#include "reference/matrix.hpp"
#include "reference/random.hpp"

namespace inlay::reference {
namespace {

using Map = std::function<double(double)>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr Criteria statistical{.random_inputs = true};

Map nearest(Real real) {
  return [real](double x) { return round_to(real, x); };
}

/// Keeps `digits` significant bits.
Map truncating(int digits) {
  return
      [digits](double x) { return std::bit_cast<double>(std::bit_cast<u64>(x) & ~u64{0} << (53 - digits)); };
}

/// A way to compute a real product.
struct Method {
  Map input = nearest(Real::fp64);
  Map sum = nearest(Real::fp32);
  Map output = nearest(Real::fp64);
  i64 dropped_term = -1;
};

struct Product {
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix result = c;
  Scalar alpha{1};
  Scalar beta{0};

  Product(Type input, Type output, i64 side, i64 depth)
      : a(Matrix::random(input, {side, depth}, 1)),
        b(Matrix::random(input, {depth, side}, 2)),
        c(Matrix::random(output, {side, side}, 3)) {}
  Product(Real real, i64 side, i64 depth) : Product({real}, {real}, side, depth) {}

  Product& compute(const Method& method = {}) {
    const Operand left = a.operand();
    const Operand right = b.operand();
    for (i64 row = 0; row < left.rows; ++row) {
      for (i64 col = 0; col < right.cols; ++col) {
        double sum = 0;
        for (i64 k = 0; k < left.cols; ++k) {
          if (k == method.dropped_term) continue;
          sum = method.sum(sum + method.input(get(left, {row, k}).real()) *
                                     method.input(get(right, {k, col}).real()));
        }
        const double kept = beta.real * get(c.operand(), {row, col}).real();
        set(result.operand(), {row, col}, method.output(alpha.real * sum + kept));
      }
    }
    return *this;
  }

  Verdict verdict(const Criteria& criteria = {}) const {
    return judge({alpha, a.operand(), b.operand(), beta, c.operand()}, result.operand(), criteria);
  }

  bool accepts(std::complex<double> everywhere, const Criteria& criteria = {}) {
    fill(result.operand(), everywhere);
    return verdict(criteria).passed();
  }
};

/// The 1×1 product x·y.
Product single(Type input, Type output, std::complex<double> x, std::complex<double> y) {
  Product product(input, output, 1, 1);
  fill(product.a.operand(), x);
  fill(product.b.operand(), y);
  return product;
}

class EveryDepth : public testing::TestWithParam<i64> {};
INSTANTIATE_TEST_SUITE_P(Judge, EveryDepth, testing::Values(1, 7, 100, 4096));

TEST_P(EveryDepth, PassesCorrectProductsAndFailsADroppedTerm) {
  for (const Real real : {Real::fp64, Real::fp32, Real::fp16, Real::bf16, Real::e4m3}) {
    Product product(real, 8, GetParam());
    product.alpha = {0.7};
    product.beta = {-1.3};
    const Map sum = nearest(real == Real::fp64 ? real : Real::fp32);
    EXPECT_TRUE(product.compute({.sum = sum}).verdict().passed()) << product.verdict().worst;
    EXPECT_TRUE(product.verdict(statistical).passed()) << product.verdict(statistical).worst;
    EXPECT_FALSE(product.compute({.sum = sum, .dropped_term = GetParam() / 2}).verdict().passed());
  }
}

TEST_P(EveryDepth, PassesPositiveInputsWhoseErrorsAddUp) {
  Product product({Real::fp16}, {Real::fp32}, 8, GetParam());
  fill_random(product.a.operand(), 1, {0, 10});
  fill_random(product.b.operand(), 2, {0, 10});
  EXPECT_TRUE(product.compute({.sum = truncating(24)}).verdict(statistical).passed());

  Product constant(Real::fp32, 1, GetParam());
  fill(constant.a.operand(), 0.1);
  fill(constant.b.operand(), 1);
  EXPECT_TRUE(constant.compute().verdict().passed());
}

TEST_P(EveryDepth, FailsALowerPrecisionThanWasAsked) {
  Product product(Real::fp32, 8, GetParam());
  EXPECT_FALSE(product.compute({.input = nearest(Real::tf32)}).verdict(statistical).passed());
  product.compute({.input = nearest(Real::bf16)});
  EXPECT_FALSE(product.verdict({.precision = Precision::tf32, .random_inputs = true}).passed());
  EXPECT_FALSE(Product(Real::fp64, 8, GetParam()).compute().verdict().passed());
}

TEST_P(EveryDepth, PassesInputsThatAreKeptOrRoundedToNearest) {
  const Map ties_away = [](double x) {
    return truncating(11)(x + std::copysign(std::ldexp(1.0, std::ilogb(x) - 11), x));
  };
  Product product(Real::fp32, 8, GetParam());
  set(product.a.operand(), {}, 1 + 0x1p-11);
  for (const Map& input : {nearest(Real::fp32), nearest(Real::tf32), ties_away, nearest(Real::bf16)}) {
    product.compute({.input = input, .sum = truncating(24)});
    EXPECT_TRUE(product.verdict({.precision = Precision::bf16, .random_inputs = true}).passed());
  }
}

TEST(Judge, FailsTruncatedInputs) {
  for (const i64 depth : {1, 7, 100}) {
    Product product(Real::fp32, 8, depth);
    EXPECT_FALSE(product.compute({.input = truncating(11)}).verdict({.precision = Precision::tf32}).passed());
  }
}

TEST(Judge, FailsATruncatedOutput) {
  for (const Real real : {Real::fp16, Real::bf16}) {
    EXPECT_FALSE(
        Product(real, 8, 100).compute({.output = truncating(Type{real}.digits())}).verdict().passed());
  }
}

TEST(Judge, FailsSumsKeptInFp16) {
  for (const i64 depth : {7, 100, 4096}) {
    EXPECT_FALSE(
        Product(Real::fp16, 8, depth).compute({.sum = nearest(Real::fp16)}).verdict(statistical).passed());
  }
}

TEST(Judge, AllowsShortSumsOnlyWhenTold) {
  Product product({Real::e4m3}, {Real::fp32}, 8, 64);
  EXPECT_FALSE(product.compute({.sum = truncating(14)}).verdict().passed());
  EXPECT_TRUE(product.verdict({.sum_digits = 14}).passed());
}

TEST(Judge, NamesASwappedElement) {
  Product product(Real::fp32, 70, 5);
  const Operand result = product.compute().result.operand();
  const auto first = get(result, {66, 68});
  set(result, {66, 68}, get(result, {67, 68}));
  set(result, {67, 68}, first);
  const Verdict verdict = product.verdict();
  EXPECT_FALSE(verdict.passed());
  EXPECT_EQ(verdict.compared, 4900);
  EXPECT_THAT(verdict.worst, testing::ContainsRegex("C\\(6[67], 68\\) is .*, expected .* within"));
}

TEST(Judge, MeasuresTheFrobeniusError) {
  Product product(Real::fp64, 8, 8);
  product.compute({.sum = nearest(Real::fp64), .output = [](double x) { return x * 1.001; }});
  EXPECT_NEAR(product.verdict().frobenius_error, 0.001, 1e-12);
}

TEST(Judge, SamplesIncludeTheLastElement) {
  Product product(Real::fp32, 40, 5);
  EXPECT_TRUE(product.compute().verdict({.samples = 10}).passed());
  EXPECT_EQ(product.verdict({.samples = 10}).compared, 10);
  set(product.result.operand(), {39, 39}, 9);
  EXPECT_FALSE(product.verdict({.samples = 10}).passed());
}

TEST(Judge, IgnoresWhatAZeroScalarHides) {
  Product product = single({Real::fp32}, {Real::fp32}, 2, 3);
  fill(product.c.operand(), nan);
  EXPECT_TRUE(product.accepts(6));
  EXPECT_FALSE(product.accepts(nan));

  fill(product.a.operand(), nan);
  fill(product.c.operand(), 4);
  product.alpha = {0};
  product.beta = {0.5};
  EXPECT_TRUE(product.accepts(2));
  EXPECT_FALSE(product.accepts(nan));
}

TEST(Judge, ExpectsZerosFromAnEmptySum) {
  Product product(Real::fp32, 3, 0);
  EXPECT_TRUE(product.accepts(0));
  EXPECT_FALSE(product.accepts(1e-30));
}

TEST(Judge, MatchesNanAndInfinity) {
  const Type type{Real::fp32};
  EXPECT_TRUE(single(type, type, inf, 1).accepts(inf));
  for (const double wrong : {-inf, nan, 1e38}) EXPECT_FALSE(single(type, type, inf, 1).accepts(wrong));
  EXPECT_TRUE(single(type, type, inf, 0).accepts(nan));
  for (const double wrong : {inf, 0.0}) EXPECT_FALSE(single(type, type, inf, 0).accepts(wrong));
  EXPECT_FALSE(single(type, type, 1, 1).accepts(inf));
}

TEST(Judge, KnowsTheEndsOfTheOutputsRange) {
  const Type half{Real::fp16};
  EXPECT_TRUE(single(half, half, 300, 300).accepts(inf));
  EXPECT_FALSE(single(half, half, 300, 300).accepts(65504));
  EXPECT_TRUE(single(half, {Real::e4m3}, 300, 300).accepts(448));
  EXPECT_TRUE(single(half, {Real::int8}, 300, -300).accepts(-128));
  EXPECT_TRUE(single(half, half, 0x1p-12, 0x1.4p-11).accepts(0x1p-23));
  EXPECT_FALSE(single(half, half, 0x1p-12, 0x1.4p-11).accepts(0));
}

TEST(Judge, KeepsEveryBitOfFp32) {
  Product product = single({Real::fp32}, {Real::fp32}, 1024.5, 1);
  EXPECT_TRUE(product.accepts(1024.5));
  EXPECT_FALSE(product.accepts(1024));
}

TEST(Judge, MultipliesAndConjugatesComplexNumbers) {
  const Type type{Real::fp32, true};
  Product product = single(type, type, {1, 2}, {3, 4});
  product.alpha = {0, 1};
  EXPECT_FALSE(product.accepts({-10, 5}));
  EXPECT_TRUE(product.accepts({-10, -5}));

  Operand a = product.a.operand();
  a.conjugated = true;
  const GemmProblem problem{{1}, a, product.b.operand(), {0}, product.c.operand()};
  fill(product.result.operand(), {11, -2});
  EXPECT_TRUE(judge(problem, product.result.operand()).passed());
}

TEST(Judge, WrapsIntegersAndAllowsNoError) {
  EXPECT_TRUE(single({Real::int8}, {Real::int8}, 100, 3).accepts(44));
  EXPECT_FALSE(single({Real::int8}, {Real::int8}, 100, 3).accepts(127));
  EXPECT_TRUE(single({Real::int8}, {Real::fp32}, -100, 3).accepts(-300));

  Product product(Real::uint64, 1, 1);
  const auto element = [](Matrix& matrix) -> u64& { return *static_cast<u64*>(matrix.allocation()); };
  const u64 alpha = (u64{1} << 62) + 1;
  product.alpha = detail::erase_scalar(alpha);
  product.beta = detail::erase_scalar(-1);
  element(product.result) = alpha * element(product.a) * element(product.b) - element(product.c);
  EXPECT_TRUE(product.verdict().passed());
  element(product.result) ^= 1;
  EXPECT_FALSE(product.verdict().passed());
}

TEST(Judge, FollowsPointersAndSharedInputs) {
  std::array<float, 2> items{2, 3};
  std::array<const float*, 2> pointers{&items[1], &items[0]};
  Matrix b({Real::fp32}, {1, 1});
  Matrix c({Real::fp32}, {1, 1, 2});
  fill(b.operand(), 10);
  const Operand a{.type = {}, .data = pointers.data(), .rows = 1, .cols = 1, .batch = 2, .indirect = true};
  const GemmProblem problem{{1}, a, b.operand(), {0}, c.operand()};
  fill(c.operand(), 30);
  EXPECT_THAT(judge(problem, c.operand()).worst, testing::HasSubstr("of item 1 is 30, expected 20"));
  set(c.operand(), {.item = 1}, 20);
  EXPECT_TRUE(judge(problem, c.operand()).passed());
  EXPECT_THROW(judge(problem, b.operand()), std::invalid_argument);
}

TEST(Judge, KnowsEachActivationOfTheSumAndTheBias) {
  // The values at -1.5, from Python's math module.
  const std::array<double, 5> values{-1.5, 0, -0.100210801903, -0.100428423020, -0.273638285710};
  const Product product = single({}, {}, 0.5, 1);
  float bias = -2;
  for (std::size_t asked = 0; asked < values.size(); ++asked) {
    const GemmProblem problem{{1},
                              product.a.operand(),
                              product.b.operand(),
                              {0},
                              product.c.operand(),
                              {{}, &bias, 1, 1},
                              static_cast<Activation>(asked)};
    for (std::size_t given = 0; given < values.size(); ++given) {
      fill(product.result.operand(), values.at(given));
      EXPECT_EQ(judge(problem, product.result.operand()).passed(), given == asked) << asked << ", " << given;
    }
  }
}

TEST(Judge, MantissaBitsSetTheBound) {
  const auto passes = [](Real real, int bits, double error) {
    const Matrix ones({real}, {1024, 1});
    const Matrix row({real}, {1, 1024});
    const Matrix c({real}, {1, 1});
    fill(ones.operand(), 1);
    fill(row.operand(), 1);
    fill(c.operand(), 1024 * (1 + error));
    return judge({{1}, row.operand(), ones.operand(), {0}, c.operand()}, c.operand(), {.mantissa_bits = bits})
        .passed();
  };
  for (const auto& [real, bits, bound] : {std::tuple{Real::fp32, 23, 88 * 0x1p-24},
                                          {Real::fp32, 10, 0x1p-9},
                                          {Real::fp64, 53, 36 * 0x1p-53},
                                          {Real::fp64, 30, 36 * 0x1p-31}}) {
    EXPECT_TRUE(passes(real, bits, bound)) << bits;
    EXPECT_FALSE(passes(real, bits, 1.2 * bound)) << bits;
  }
}

}  // namespace
}  // namespace inlay::reference
