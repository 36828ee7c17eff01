// The choice of instruction set and of threads.
#include <omp.h>

#include <cstdio>
#include <cstdlib>

#include "cpu/harness.hpp"

namespace inlay::detail::cpu {
namespace {

TEST(Machine, ACapGivesTheFastestSupportedSetUpToIt) {
  Isa expected = Isa::portable;
  ASSERT_TRUE(is_supported(expected));
  for (const Isa cap : all_isas) {
    if (is_supported(cap)) expected = cap;
    EXPECT_EQ(best_isa(name_of(cap)), expected);
  }
  EXPECT_EQ(best_isa(""), expected);
}

/// For a fresh process: multiplies with INLAY_CPU_ISA set, and prints the set that ran or the error.
[[noreturn]] void multiply_with(const char* cap) {
  setenv("INLAY_CPU_ISA", cap, 1);
  const Trial trial({.m = 4, .n = 4, .k = 4});
  const Guarded result(fp32, {4, 4}, Arrangement::columns);
  GemmProblem problem = trial.problem;
  problem.c = result.operand();
  try {
    gemm(problem, Precision::native);
    std::fprintf(stderr, "ran %s\n", name_of(chosen_isa()));
    std::_Exit(trial.judge(result) ? 0 : 1);
  } catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    std::_Exit(result == Guarded(fp32, {4, 4}, Arrangement::columns) ? 2 : 1);
  }
}

TEST(Machine, TheEnvironmentSetsTheCap) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(multiply_with("portable"), testing::ExitedWithCode(0), "ran portable");
}

TEST(Machine, ABadCapIsRefusedBeforeAnythingIsWritten) {
  testing::GTEST_FLAG(death_test_style) = "threadsafe";
  EXPECT_EXIT(multiply_with("sse9"), testing::ExitedWithCode(2),
              "INLAY_CPU_ISA is \"sse9\", but must be portable, avx2 or avx512");
}

TEST(Machine, ASetThatTheCpuLacksIsRefused) {
  if (is_supported(Isa::avx512)) GTEST_SKIP() << "this CPU has every instruction set";
  EXPECT_THROW(Trial({}).run(Isa::avx512), Error);
}

TEST(Machine, TheThreadCountIsOpenMps) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(5);
  EXPECT_EQ(thread_count(), min(5, omp_get_thread_limit()));
  omp_set_num_threads(before);
}

TEST(Machine, ARegionThatCannotNestHasOneThread) {
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(1);
  int most = 0;
#pragma omp parallel num_threads(2) reduction(max : most)
  most = thread_count();
  omp_set_max_active_levels(levels);
  EXPECT_EQ(most, 1);
}

}  // namespace
}  // namespace inlay::detail::cpu
