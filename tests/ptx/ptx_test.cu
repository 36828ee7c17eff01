// Each wrapper against plain loops. The simulator and a GPU must both pass.

#include <gtest/gtest.h>

#include <cmath>
#include <inlay/launch.cuh>
#include <limits>
#include <numeric>
#include <random>

#include "kernels.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

__global__ void report_target(int* sm) { *sm = INLAY_SM; }

int target() {
  const DeviceArray<int> sm({0});
  launch(report_target, {}, sm.data());
  return sm.to_host()[0];
}

/// Fractions in (-1, 1), or integers of T's whole range.
template <class T>
std::vector<T> random_values(size_t count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(generator());
    } else {
      value = static_cast<T>(std::uniform_real_distribution<double>(-1, 1)(generator));
    }
  }
  return values;
}

template <class A, class B, class Sum>
std::vector<Sum> run_mma(const std::vector<A>& a, const std::vector<B>& b, const std::vector<Sum>& c) {
  const DeviceArray<A> device_a(a);
  const DeviceArray<B> device_b(b);
  const DeviceArray<Sum> d(c);
  launch(mma_kernel<A, B, Sum>, {1, static_cast<unsigned>(c.size() / 4)}, device_a.data(), device_b.data(),
         d.data());
  return d.to_host();
}

template <class A, class B, class Sum>
void check_mma() {
  if (target() < oldest_sm<A>) GTEST_SKIP() << "This form of mma needs sm_80.";
  constexpr size_t warps = 3;
  constexpr size_t depth = mma_depth<A>;
  const auto a = random_values<A>(warps * 16 * depth, 1);
  const auto b = random_values<B>(warps * 8 * depth, 2);
  const auto c = random_values<Sum>(warps * 128, 3);
  const auto d = run_mma(a, b, c);
  for (size_t i = 0; i < d.size(); ++i) {
    long double sum = c[i];
    long double magnitude = std::abs(sum);
    for (size_t k = 0; k < depth; ++k) {
      const long double product =
          static_cast<long double>(a[i / 8 * depth + k]) * b[(i / 128 * 8 + i % 8) * depth + k];
      sum += product;
      magnitude += std::abs(product);
    }
    if constexpr (std::is_integral_v<Sum>) {
      ASSERT_EQ(d[i], static_cast<int>(static_cast<long long>(sum))) << "element " << i;
    } else {
      ASSERT_LE(std::abs(d[i] - sum), depth * std::numeric_limits<Sum>::epsilon() * magnitude)
          << "element " << i;
    }
  }
}

TEST(Mma, Half) { check_mma<Half, Half, float>(); }
TEST(Mma, BFloat16) { check_mma<BFloat16, BFloat16, float>(); }
TEST(Mma, TFloat32) { check_mma<TFloat32, TFloat32, float>(); }
TEST(Mma, Double) { check_mma<double, double, double>(); }
TEST(Mma, SignedBySigned) { check_mma<i8, i8, int>(); }
TEST(Mma, SignedByUnsigned) { check_mma<i8, u8, int>(); }
TEST(Mma, UnsignedBySigned) { check_mma<u8, i8, int>(); }
TEST(Mma, UnsignedByUnsigned) { check_mma<u8, u8, int>(); }

TEST(Mma, IntegerSumsWrapAround) {
  const auto d = run_mma(std::vector<u8>(512, 255), std::vector<u8>(256, 255), std::vector(128, 0x7fffffff));
  EXPECT_EQ(d, std::vector(128, std::numeric_limits<int>::min() + 32 * 255 * 255 - 1));
}

TEST(Mma, TFloat32DropsTheLow13Bits) {
  if (target() < 80) GTEST_SKIP() << "This form of mma needs sm_80.";
  const auto above_one = detail::bit_cast<TFloat32>(0x3f801fffU);  // rounding would give 1 + 2⁻¹⁰
  const auto d = run_mma(std::vector(128, above_one), std::vector(64, above_one), std::vector(128, 0.f));
  EXPECT_EQ(d, std::vector(128, 8.f));
}

TEST(Mma, FloatSumsRoundTowardZero) {
  std::vector a(256, Half(0.f));
  for (size_t row = 0; row < 16; ++row) a[row * 16] = Half(0x1.8p-12f);
  // The product is three quarters of the last place of 1.
  const auto d = run_mma(a, std::vector(128, Half(0x1p-12f)), std::vector(128, 1.f));
  EXPECT_EQ(d, std::vector(128, 1.f));
}

TEST(Mma, InfinityAndNanStayInTheirRows) {
  std::vector a(256, Half(1.f));
  a[size_t{2} * 16 + 5] = Half(std::numeric_limits<float>::infinity());
  a[size_t{9} * 16 + 14] = Half(std::numeric_limits<float>::quiet_NaN());
  const auto d = run_mma(a, std::vector(128, Half(1.f)), std::vector(128, 0.f));
  for (size_t i = 0; i < d.size(); ++i) {
    if (i / 8 == 9) {
      EXPECT_TRUE(std::isnan(d[i])) << "element " << i;
    } else {
      EXPECT_EQ(d[i], i / 8 == 2 ? std::numeric_limits<float>::infinity() : 16.f) << "element " << i;
    }
  }
}

template <bool Transpose, int Count>
void check_ldmatrix() {
  std::vector<u16> rows(size_t{64} * 8);
  std::iota(rows.begin(), rows.end(), u16{1000});
  const DeviceArray<u16> in(rows);
  const DeviceArray<u32> out(std::vector<u32>(size_t{64} * Count));
  launch(ldmatrix_kernel<Transpose, Count>, {1, 32}, in.data(), out.data());

  std::vector<u32> expected;
  for (size_t slot = 0; slot < 64; ++slot) {
    const size_t g = slot % 32 / 4;
    const size_t t = slot % 4;
    for (size_t matrix = 0; matrix < Count; ++matrix) {
      const auto at = [&](size_t row, size_t column) -> u32 {
        if (Transpose) std::swap(row, column);
        return rows[(slot / 32 * 32 + row_of_lane(8 * matrix + row)) * 8 + column];
      };
      expected.push_back(at(g, 2 * t) | at(g, 2 * t + 1) << 16);
    }
  }
  EXPECT_EQ(out.to_host(), expected) << Count << " matrices";
}

TEST(Ldmatrix, Plain) {
  check_ldmatrix<false, 1>();
  check_ldmatrix<false, 2>();
  check_ldmatrix<false, 4>();
}

TEST(Ldmatrix, Transposed) {
  check_ldmatrix<true, 1>();
  check_ldmatrix<true, 2>();
  check_ldmatrix<true, 4>();
}

/// Unless `all_valid`, every third copy is not, and its source is null or a misaligned wild address.
template <int Bytes>
void check_cp_async(bool all_valid) {
  constexpr size_t threads = 70;
  auto expected = random_values<u8>(threads * Bytes, 4);
  const DeviceArray<u8> in(expected);
  std::vector<const u8*> sources(threads);
  std::vector<u8> valid(threads);
  for (size_t i = 0; i < threads; ++i) {
    valid[i] = all_valid || i % 3 != 0 ? 1 : 0;
    sources[i] = valid[i] != 0 ? in.data() + i * Bytes : reinterpret_cast<const u8*>(i);
    if (valid[i] == 0) std::fill_n(&expected[i * Bytes], Bytes, 0);
  }
  const DeviceArray<const u8*> device_sources(sources);
  const DeviceArray<u8> device_valid(valid);
  const DeviceArray<u8> out(std::vector<u8>(threads * Bytes, 1));
  launch(cp_async_kernel<Bytes>, {1, threads, threads * Bytes}, device_sources.data(), device_valid.data(),
         out.data());
  EXPECT_EQ(out.to_host(), expected) << Bytes << " bytes";
}

TEST(CpAsync, CopiesEachSize) {
  check_cp_async<4>(true);
  check_cp_async<8>(true);
  check_cp_async<16>(true);
}

TEST(CpAsync, FeedsARingOfStages) {
  for (const size_t steps : {1, 2, 3, 10}) {
    auto rows = random_values<u32>(steps * 64, 5);
    const DeviceArray<u32> in(rows);
    const DeviceArray<u32> out(std::vector<u32>(rows.size()));
    launch(ring_kernel<3>, {1, 64}, in.data(), out.data(), steps);
    for (auto row = rows.begin(); row != rows.end(); row += 64) std::reverse(row, row + 64);
    EXPECT_EQ(out.to_host(), rows) << steps << " steps";
  }
}

TEST(CpAsync, AnInvalidCopyWritesZerosAndReadsNothing) {
  check_cp_async<4>(false);
  check_cp_async<8>(false);
  check_cp_async<16>(false);
}

}  // namespace
}  // namespace inlay::test
