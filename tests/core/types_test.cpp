// The rules that choose a product's types, and what is known of integers at compile time.
#include <gtest/gtest.h>

#include <cstdint>
#include <inlay/core/arithmetic.hpp>
#include <type_traits>

namespace {

/// Another library's scalar.
struct ForeignHalf {
  std::uint16_t bits;
};

}  // namespace

template <>
struct inlay::NativeScalar<ForeignHalf> {
  using type = inlay::Half;
};

namespace inlay::detail {
namespace {

template <class A, class B, class C, class Sum, class Scale = Sum>
constexpr bool computes_in =
    std::conjunction_v<std::is_same<SumType<A, B, C>, Sum>, std::is_same<SumType<B, A, C>, Sum>,
                       std::is_same<ScaleType<Sum, C>, Scale>>;

static_assert(computes_in<float, float, float, float>);
static_assert(computes_in<Half, Half, Half, float>);
static_assert(computes_in<BFloat16, Float8E4M3, Float8E5M2, float>);
static_assert(computes_in<TFloat32, TFloat32, float, float>);
static_assert(computes_in<float, double, Half, double>);
static_assert(computes_in<Half, Half, double, double>);
static_assert(computes_in<ForeignHalf, __nv_bfloat16, __half, float>);

static_assert(computes_in<i16, Half, float, float>);
static_assert(computes_in<i32, float, float, double>);

static_assert(computes_in<i8, u8, i8, i32>);
static_assert(computes_in<u8, u8, u32, i32>);
static_assert(computes_in<i16, i32, i32, i32>);
static_assert(computes_in<u16, u32, u32, u32>);
static_assert(computes_in<i8, i8, i64, i64>);
static_assert(computes_in<long, i8, i32, i64>);
static_assert(computes_in<u64, u8, u64, u64>);
static_assert(computes_in<i8, i8, float, i32, float>);
static_assert(computes_in<i8, i8, double, i32, double>);
static_assert(computes_in<i16, i8, float, i64, double>);

static_assert(computes_in<Complex<Half>, float, Complex<float>, Complex<float>>);
static_assert(computes_in<float2, double, double2, Complex<double>>);
static_assert(computes_in<float, float, Complex<double>, double, Complex<double>>);

static_assert(divisor_of<Int<24>> == 8 && divisor_of<int> == 1 && divisor_of<Int<0>> == max_divisor);
static_assert(divisor_of<decltype(multiple_of<12>(24))> == 4);
static_assert(divisor_of<decltype(multiple_of<2>(multiple_of<8>(24)))> == 8);
static_assert(divisor_of<decltype(times(multiple_of<4>(8), Int<6>{}))> == 8);
static_assert(std::is_same_v<decltype(multiple_of<4>(Int<8>{})), Int<8>>);

TEST(Integers, KeepTheirValues) {
  EXPECT_EQ(static_cast<i64>(stored(4'000'000'000U)), 4'000'000'000LL);
  EXPECT_EQ(static_cast<i64>(multiple_of<8>(-24)), -24);
  EXPECT_EQ(static_cast<i64>(times(1 << 20, 1 << 20)), 1LL << 40);
  EXPECT_EQ(static_cast<i64>(times(Int<1 << 20>{}, Int<1 << 20>{})), 1LL << 40);
}

TEST(Convert, IntegersWrap) {
  EXPECT_EQ(convert<i8>(200), -56);
  EXPECT_EQ(convert<u16>(-1), 65535);
  EXPECT_EQ(convert<i32>((1LL << 32) + 7), 7);
}

TEST(Convert, SaturatesExactlyAt64Bits) {
  EXPECT_EQ(convert<i64>(1e30), INT64_MAX);
  EXPECT_EQ(convert<i64>(-1e30F), INT64_MIN);
  EXPECT_EQ(convert<u64>(0x1p64), UINT64_MAX);
}

TEST(Convert, ComplexPartByPart) {
  EXPECT_EQ(convert<Complex<int>>(Complex<float>{2.5F, -3.5F}), (Complex<int>{2, -4}));
  EXPECT_EQ(convert<Complex<double>>(Half(1.5F)), (Complex<double>{1.5, 0}));
}

TEST(Convert, ForeignScalars) {
  EXPECT_EQ(convert<ForeignHalf>(-2.0).bits, 0xc000);
  EXPECT_EQ(convert<float>(ForeignHalf{0x3e00}), 1.5F);
}

}  // namespace
}  // namespace inlay::detail
