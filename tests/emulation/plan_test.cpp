// The arithmetic of residues, and the choice of methods and panels.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "host/own/emulation_panels.hpp"

namespace inlay::detail {
namespace {

__extension__ using Wide128 = __int128;

TEST(Residues, ModuliAreCoprimeBytes) {
  for (int i = 0; i < most_moduli; ++i) {
    EXPECT_LE(modulus(i), 256U);
    for (int j = 0; j < i; ++j) EXPECT_EQ(std::gcd(modulus(i), modulus(j)), 1U) << i << ", " << j;
  }
}

template <int... I>
void check_round_trips(std::integer_sequence<int, I...> /*indices*/) {
  constexpr int count = sizeof...(I);
  const auto most = static_cast<i64>(0.999 * std::sqrt(product_of_moduli(count) / 2));
  std::mt19937_64 random(count);
  const auto draw = [&](int trial) {
    return trial < 4 ? (random() % 2 == 0 ? most : -most)
                     : (static_cast<i64>(random() % (2 * most)) - most) >> random() % 40;
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const i64 a = draw(trial);
    const i64 b = draw(trial);
    const u32 residues[] = {reduced(
        u32{residue_of<modulus(I)>(a)} * residue_of<modulus(I)>(b) + (~0U / modulus(I) - 300) * modulus(I),
        modulus(I), ~0U / modulus(I))...};
    const Wide128 exact = Wide128{a} * b;
    const auto nearest = static_cast<double>(exact);
    const double slack = static_cast<Wide128>(nearest) == exact ? 0 : 0x1p-52 * std::abs(nearest);
    ASSERT_NEAR(from_residues(residues), nearest, slack) << a << " x " << b;
  }
}

TEST(Residues, ProductsComeBack) {
  check_round_trips(std::make_integer_sequence<int, 5>{});
  check_round_trips(std::make_integer_sequence<int, 8>{});
  check_round_trips(std::make_integer_sequence<int, most_moduli>{});
}

TEST(Residues, PartsOfALongSumAddUp) {
  EXPECT_EQ(add_residues(0xff00c401, 0xff000002, 256), 0xfe00c403);
  EXPECT_EQ(add_residues(0xc400c401, 0xc4000102, 197), 0xc3000003);
  EXPECT_LT(longest_residue_sum * 255 * 255, i64{1} << 32);
  EXPECT_EQ(EmulationLayout(method_for(Real::fp64, 52), 1, 1, longest_residue_sum + 1).splits, 2);
}

TEST(EmulationPlan, FewerBitsTakeFewerProducts) {
  EXPECT_EQ(method_for(Real::fp64, 53).planes, most_moduli);
  EXPECT_EQ(method_for(Real::fp64, 23).planes, 8);
  EXPECT_EQ(method_for(Real::fp32, 11).planes, 2);
  EXPECT_EQ(method_for(Real::fp32, 10).planes, 1);
}

TEST(EmulationPlan, ThePaddingOfKIsPaidFor) {
  const auto pays = [](i64 k) {
    const auto panels = plan_panels(method_for(Real::fp32, 23), 16384, 16384, k, SIZE_MAX, 132);
    return panels && beats_native(panels->microseconds, 16384, 16384, k);
  };
  EXPECT_FALSE(pays(64));
  EXPECT_TRUE(pays(128));
}

TEST(EmulationPlan, PanelsFitTheirLimit) {
  const Method method = method_for(Real::fp64, 52);
  double before = 0;
  for (const int shift : {34, 30, 28, 26}) {
    const auto panels =
        plan_panels(method, 8000, 9000, 8192, std::size_t{1} << shift, 132).value_or(EmulationPanels{});
    EXPECT_LE(EmulationLayout(method, panels.rows, panels.cols, 8192).bytes, i64{1} << shift);
    EXPECT_TRUE(shift == 34 ? panels.rows == 8000 && panels.cols == 9000
                            : panels.rows < 8000 || panels.cols < 9000);
    EXPECT_GT(panels.microseconds, before);
    before = panels.microseconds;
  }
  EXPECT_FALSE(plan_panels(method, 8000, 9000, 8192, 1 << 20, 132));
}

}  // namespace
}  // namespace inlay::detail
