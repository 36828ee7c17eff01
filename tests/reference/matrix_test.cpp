#include "reference/matrix.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <set>
#include <stdexcept>

#include "reference/random.hpp"

namespace inlay::reference {
namespace {

#define INLAY_X(name, type, exponent, digits) Real::name,
constexpr std::array all_reals{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X

constexpr Storage padded{.order = Order::row_major, .leading = 7, .batch_stride = 25, .offset = 3, .tail = 2};

TEST(Matrix, LaysElementsOutAsAsked) {
  Matrix matrix({Real::fp32}, {3, 4, 2}, padded);
  set(matrix.operand(), {2, 1, 1}, 5);
  EXPECT_EQ(static_cast<float*>(matrix.allocation())[3 + 25 + 2 * 7 + 1], 5);
  EXPECT_EQ(matrix.allocation_bytes(), sizeof(float) * (3 + 25 + 2 * 7 + 4 + 2));
}

TEST(Matrix, StartsAsNanInEveryFloatingPointType) {
  for (const Real real : all_reals) {
    if (Type{real}.is_integer()) continue;
    EXPECT_TRUE(std::isnan(get(Matrix({real}, {1, 1}).operand(), {}).real()));
  }
}

TEST(Matrix, NoticesAWriteToEachGuardByteAndToNoOther) {
  Matrix matrix = Matrix::random({Real::fp16}, {3, 4, 2}, 1, padded);
  auto* bytes = static_cast<unsigned char*>(matrix.allocation());
  std::size_t noticed = 0;
  for (std::size_t i = 0; i < matrix.allocation_bytes(); ++i) {
    bytes[i] ^= 1;
    noticed += matrix.guards_intact() ? 0 : 1;
    bytes[i] ^= 1;
  }
  EXPECT_EQ(noticed, matrix.allocation_bytes() - sizeof(Half) * 3 * 4 * 2);
}

TEST(Matrix, MayBeEmpty) {
  for (const Shape shape : {Shape{0, 3}, Shape{3, 0}, Shape{3, 3, 0}}) {
    const Matrix matrix = Matrix::random({Real::fp64}, shape, 1);
    EXPECT_EQ(matrix.allocation_bytes(), 0U);
    EXPECT_TRUE(matrix.guards_intact());
  }
}

TEST(Matrix, RefusesOverlappingElements) {
  EXPECT_THROW(Matrix({Real::fp32}, {4, 4}, {.leading = 3}), std::invalid_argument);
  EXPECT_THROW(Matrix({Real::fp32}, {4, 4, 2}, {.batch_stride = 15}), std::invalid_argument);
}

TEST(Random, DependsOnTheSeedButNotOnTheLayout) {
  const Type type{Real::fp64, true};
  const Matrix tight = Matrix::random(type, {3, 4, 2}, 7);
  const Matrix loose = Matrix::random(type, {3, 4, 2}, 7, padded);
  const Matrix other = Matrix::random(type, {3, 4, 2}, 8);
  std::set<double> parts;
  for (i64 i = 0; i < 24; ++i) {
    const Position at{i % 3, i / 3 % 4, i / 12};
    EXPECT_EQ(get(tight.operand(), at), get(loose.operand(), at));
    for (const auto z : {get(tight.operand(), at), get(other.operand(), at)})
      parts.insert({z.real(), z.imag()});
  }
  EXPECT_EQ(parts.size(), 96U);
}

TEST(Random, CoversTheRangeOfEveryType) {
  for (const Real real : all_reals) {
    const Type type{real};
    const Matrix matrix = Matrix::random(type, {1000, 1}, 3);
    std::set<double> values;
    for (i64 row = 0; row < 1000; ++row) values.insert(get(matrix.operand(), {row}).real());
    const double top = type.is_integer() ? std::ldexp(1.0, type.digits()) : 1;
    EXPECT_NEAR(*values.rbegin(), top, top / 20);
    EXPECT_NEAR(*values.begin(), type.is_unsigned() ? 0 : -top, top / 20);
    EXPECT_GT(values.size(), 30U);
  }
}

}  // namespace
}  // namespace inlay::reference
