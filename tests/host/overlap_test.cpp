#include "host/overlap.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <vector>

namespace inlay::detail {
namespace {

constexpr i64 origin = 1 << 14;

Operand at(i64 address, Type type, std::array<i64, 3> sizes, std::array<i64, 3> strides) {
  return {type,      reinterpret_cast<void*>(address), sizes[0], sizes[1], strides[0], strides[1], sizes[2],
          strides[2]};
}

/// The address of every byte, sorted.
std::vector<i64> bytes_of(const Operand& x) {
  std::vector<i64> all;
  for (i64 i = 0; i < x.rows * x.cols * x.batch; ++i) {
    const i64 offset =
        i % x.rows * x.row_stride + i / x.rows % x.cols * x.col_stride + i / x.rows / x.cols * x.batch_stride;
    for (int byte = 0; byte < x.type.bytes(); ++byte) {
      all.push_back(reinterpret_cast<i64>(x.data) + offset * x.type.bytes() + byte);
    }
  }
  std::sort(all.begin(), all.end());
  return all;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(1);
  const auto between = [&](i64 low, i64 high) { return low + static_cast<i64>(random() % (high - low + 1)); };
  const auto any = [&] {
    const Type type =
        std::array<Type, 4>{{{Real::int8}, {Real::fp16}, {Real::fp16, true}, {Real::fp32}}}[random() % 4];
    return at(origin + between(-20, 20) * format_of(type.real).bytes, type,
              {between(1, 4), between(1, 3), between(1, 3)},
              {between(-4, 4), between(-14, 14), between(-40, 40)});
  };
  std::array<int, 2> overlapping{};
  constexpr int trials = 30000;
  for (int trial = 0; trial < trials; ++trial) {
    const Operand x = any();
    const Operand y = any();
    const std::vector<i64> x_bytes = bytes_of(x);
    const std::vector<i64> y_bytes = bytes_of(y);
    const bool within = std::adjacent_find(x_bytes.begin(), x_bytes.end()) != x_bytes.end();
    const bool across = std::any_of(x_bytes.begin(), x_bytes.end(), [&](i64 byte) {
      return std::binary_search(y_bytes.begin(), y_bytes.end(), byte);
    });
    ASSERT_EQ(overlap_within(x), within ? Overlap::certain : Overlap::none) << trial;
    ASSERT_EQ(overlap_between(x, y), across ? Overlap::certain : Overlap::none) << trial;
    overlapping[0] += within;
    overlapping[1] += across;
  }
  for (const int count : overlapping) EXPECT_TRUE(count > trials / 10 && count < trials * 9 / 10) << count;
}

TEST(Overlap, DecidesHugeInterleavedOperands) {
  constexpr i64 n = 100'000;
  const Type byte{Real::int8};
  const auto half = [&](i64 row) { return at(origin + row, byte, {n, n, 1000}, {1, 2 * n + 1, 3 * n * n}); };
  EXPECT_EQ(overlap_between(half(0), half(n)), Overlap::none);
  EXPECT_EQ(overlap_between(half(0), half(n - 1)), Overlap::certain);

  const auto every = [&](i64 first, i64 step) {
    return at(origin + first, byte, {1, 1, n * n}, {1, 1, step});
  };
  EXPECT_EQ(overlap_between(every(0, 4), every(1, 6)), Overlap::none);
  EXPECT_EQ(overlap_between(every(0, 4), every(2, 6)), Overlap::certain);
  EXPECT_EQ(overlap_within(at(origin, byte, {9, 9, n * n}, {n * n, 9 * n * n, 1})), Overlap::none);
}

TEST(Overlap, GivesUpInsteadOfSearchingForLong) {
  constexpr i64 items = 1'000'000'000;
  const Type byte{Real::int8};
  EXPECT_EQ(overlap_between(at(origin, byte, {2, 1, items}, {1, 1, 20}),
                            at(origin + 4, byte, {2, 1, items}, {1, 1, 30})),
            Overlap::possible);
}

}  // namespace
}  // namespace inlay::detail
