#include <array>
#include <complex>

#include "host/harness.hpp"

namespace inlay::test {
namespace {

INSTANTIATE_TEST_SUITE_P(On, EveryBackend, testing::Values(Backend::cpu), backend_name);

TEST(CpuContext, RunsOnTheCpuAndRefusesGpuBackends) {
  const Context cpu = Context::cpu();
  EXPECT_FALSE(cpu.has_gpu());
  cpu.synchronize();
  const Report report = expect_right(cpu, Backend::automatic, {.m = 100, .n = 100, .k = 100});
  EXPECT_EQ(report.backend, Backend::cpu);
  EXPECT_STREQ(report.reason, "the context is the CPU's");
  for (const i64 m : {0, 3}) {
    EXPECT_EQ(error_of([&] { expect_right(cpu, Backend::inlay, {.m = m}); }),
              "gemm: the inlay backend cannot run: the context is the CPU's");
  }
}

TEST(CpuContext, DoesNotEmulateAndSaysSo) {
  const Context cpu = Context::cpu();
  const Case given = Case{.mantissa_bits = 53}.of({Real::fp64}, {Real::fp64});
  const Report report = expect_right(cpu, Backend::automatic, given);
  EXPECT_FALSE(report.is_emulated);
  EXPECT_STREQ(report.reason, "the context is the CPU's");
  EXPECT_STREQ(expect_right(cpu, Backend::cpu, given).reason,
               "the cpu backend was asked for, and does not emulate");

  std::array<double, 2> x{};
  const auto query = [&](int bits) {
    return gemm_workspace(cpu, vector<1>(x.data()), vector<1>(x.data()), vector<1>(&x[1]),
                          {.mantissa_bits = bits});
  };
  EXPECT_EQ(query(52), 0U);
  EXPECT_EQ(error_of([&] { query(54); }),
            "gemm_workspace: 54 mantissa bits are required, but fp64 inputs have only 52");
}

TEST(CpuContext, TakesStdComplexAtItsOwnAlignment) {
  struct alignas(16) {
    double padding = 0;
    std::array<std::complex<double>, 3> z{{{1, 2}, {3, -1}, {9, 9}}};
  } numbers;
  const auto at = [&](int i) { return vector<1>(&numbers.z[i]); };
  gemm(Context::cpu(), std::complex<double>(0, 1), conjugated(at(0)), at(1), 0, at(2));
  EXPECT_EQ(numbers.z[2], std::complex<double>(7, 1));
}

TEST(CpuContext, ALayerOfManyBlocksFindsItsBiasInEach) {
  Case given = Case{.m = 700, .n = 1100, .k = 9}.as_layer(Activation::silu);
  expect_right(Context::cpu(), Backend::cpu, given);
  given.c.storage.order = Order::column_major;
  expect_right(Context::cpu(), Backend::cpu, given);
  expect_right(Context::cpu(), Backend::cpu, Case{.m = 3, .n = 2000, .k = 1100}.as_layer(Activation::relu));
}

TEST(DefaultContext, RunsOnAnyMachine) {
  expect_right(Context(), Backend::automatic, {.m = 100, .n = 100, .k = 100});
  EXPECT_TRUE(error_of([] { Context(1000); }).starts_with("there is no GPU 1000: "));
}

}  // namespace
}  // namespace inlay::test
