#include "cli/bench/fresh_inputs.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace inlay::cli::bench {
namespace {

std::vector<double> elements_of(const Product& product, Distribution distribution, bool is_a) {
  std::vector<double> elements((is_a ? product.m : product.n) * product.k);
  const FreshInputs inputs(product, distribution);
  inputs.generate(is_a, 0, 10, elements.data());
  inputs.generate(is_a, 10, std::ssize(elements) - 10, &elements[10]);
  return elements;
}

TEST(FreshInputs, HaveTheirDistributionAndDoNotRepeat) {
  const Product product{fp64, tn, 101, 1, 201};
  const auto moment = [&](Distribution distribution, int power) {
    double sum = 0;
    for (const double x : elements_of(product, distribution, true)) sum += std::pow(x, power);
    return sum / (101 * 201);
  };
  EXPECT_NEAR(moment(Distribution::normal, 1), 0, 0.03);
  EXPECT_NEAR(moment(Distribution::normal, 2), 1, 0.04);
  EXPECT_NEAR(moment(Distribution::normal, 4), 3, 0.3);
  EXPECT_NEAR(moment(Distribution::uniform, 1), 0.5, 0.01);
  EXPECT_NEAR(moment(Distribution::uniform, 2), 1. / 3, 0.01);
  EXPECT_NEAR(moment(Distribution::relu, 2), 0.5, 0.04);

  std::set<double> distinct;
  for (const bool is_a : {true, false}) {
    for (const double x : elements_of(product, Distribution::normal, is_a)) distinct.insert(x);
  }
  EXPECT_EQ(distinct.size(), 102U * 201);
}

TEST(FreshInputs, JudgeAProductInEveryLayout) {
  for (const Layout layout : {nn, tn, nt, tt}) {
    const Product product{fp64, layout, 67, 71, 33};
    std::vector<double> a = elements_of(product, Distribution::one_nan, true);
    std::vector<double> b = elements_of(product, Distribution::one_nan, false);
    std::vector<double> c(product.m * product.n);
    detail::gemm(Context::cpu(), product.on(a.data(), b.data(), c.data()), {});

    const FreshInputs inputs(product, Distribution::one_nan);
    std::vector<double> columns;
    for (const i64 j : inputs.columns()) {
      columns.insert(columns.end(), c.begin() + j * product.m, c.begin() + (j + 1) * product.m);
    }
    const Tolerance tolerance{33 * 0x1p-53, 1e-15};
    const Accuracy accuracy = inputs.accuracy(columns.data(), tolerance);
    EXPECT_EQ(accuracy.fault, "");
    EXPECT_GT(accuracy.error, 3e-17);
    EXPECT_TRUE(inputs.accuracy(columns.data(), {1, 1e-17}).fault.starts_with("the relative error is"));
    columns.back() += 1e-12;
    EXPECT_TRUE(inputs.accuracy(columns.data(), tolerance).fault.starts_with("C(66, 70) is"));
    columns.front() = 0;  // where NaN belongs
    EXPECT_TRUE(inputs.accuracy(columns.data(), tolerance).fault.starts_with("C(0, 0) is 0"));
  }
}

TEST(ExactDot, KeepsWhatProductsAndSumsRoundAway) {
  const std::vector a{1 + 0x1p-40, 0x1p-70, -1.0};
  const std::vector b{1 - 0x1p-40, 1.0, 1.0};
  const reference::ExactSum sum = reference::exact_dot(a, b);
  EXPECT_EQ(sum.error_of(0), 0x1p-80 - 0x1p-70);
  EXPECT_EQ(sum.magnitude, 2);
}

}  // namespace
}  // namespace inlay::cli::bench
