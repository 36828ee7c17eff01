// CutlassAccel.h as its callers see it, on whatever this machine has.
#include <gmock/gmock.h>

#include <array>
#include <limits>
#include <thread>

#include "inlay/compat/CutlassAccel.h"

namespace {

using testing::ContainsRegex;
using testing::Each;
using testing::ElementsAre;

class Facade : public testing::Test {
 protected:
  void TearDown() override { _CutlassAccel::SetPrecision(Precision::Fp32); }

  float product_of(float a, float b) {
    float c = std::numeric_limits<float>::quiet_NaN();
    EXPECT_TRUE(_CutlassAccel::Gemm(&a, &b, &c, 1, 1, 1, detail)) << detail;
    return c;
  }

  std::string detail;
  const std::array<float, 6> a{1, 2, 3, 4, 5, 6.5};
  std::array<float, 4> c{9, 9, 9, 9};
};

TEST_F(Facade, OperandsAreRowMajorAndWIsOutByIn) {
  ASSERT_TRUE(_CutlassAccel::Gemm(a.data(), a.data(), c.data(), 2, 2, 3, detail));
  EXPECT_THAT(c, ElementsAre(22, 29.5, 51.5, 70.25));
  const std::array<float, 2> bias{-20, 0.25};
  ASSERT_TRUE(_CutlassAccel::LinearFused(a.data(), a.data(), bias.data(), c.data(), 2, 3, 2, true, detail));
  EXPECT_THAT(c, ElementsAre(0, 33.75, 13.5, 83.5));
}

TEST_F(Facade, StartsInFp32AndKeepsOnePrecisionForAllThreads) {
  EXPECT_EQ(product_of(1024.5, 1), 1024.5);
  EXPECT_THAT(detail, ContainsRegex("^(cublas|host)_fp32"));
  std::thread([] { _CutlassAccel::SetPrecision(_CutlassAccel::Precision::Fp16); }).join();
  EXPECT_FALSE(_CutlassAccel::SetPrecision(static_cast<Precision>(4)));
  EXPECT_EQ(_CutlassAccel::GetPrecision(), Precision::Fp16);
  EXPECT_EQ(product_of(3, 0.5), 1.5);
  EXPECT_THAT(detail, ContainsRegex("^(cublas|host)_fp16"));
}

TEST_F(Facade, Bf16SumsInFp32) {
  _CutlassAccel::SetPrecision(Precision::Bf16);
  const std::vector<float> ones(512, 1);
  ASSERT_TRUE(_CutlassAccel::Gemm(ones.data(), ones.data(), c.data(), 1, 1, 512, detail));
  EXPECT_EQ(c[0], 512);
}

TEST_F(Facade, ABadArgumentIsNamedAndNothingIsWritten) {
  const auto gemm = [&](const float* left, const float* right, std::int64_t m, std::int64_t k) {
    EXPECT_FALSE(_CutlassAccel::Gemm(left, right, c.data(), m, 2, k, detail));
    return detail;
  };
  EXPECT_EQ(gemm(a.data(), nullptr, 2, 3), "Gemm failed: B is a null pointer");
  EXPECT_EQ(gemm(a.data(), a.data(), -2, 3), "Gemm failed: A is -2x3, and a size cannot be negative");
  EXPECT_THAT(gemm(a.data(), a.data(), 2, std::int64_t{1} << 62),
              ContainsRegex("A is larger than any memory"));
  EXPECT_THAT(gemm(a.data(), &c[2], 2, 1), ContainsRegex("^Gemm failed: C .* overlaps B"));
  EXPECT_FALSE(_CutlassAccel::LinearFused(a.data(), a.data(), c.data(), c.data(), 2, 3, 2, false, detail));
  EXPECT_THAT(detail, ContainsRegex("^LinearFused failed: y .* overlaps bias"));
  EXPECT_THAT(c, Each(9));
  EXPECT_TRUE(_CutlassAccel::Gemm(nullptr, nullptr, nullptr, 0, 5, 0, detail));
}

}  // namespace
