// The choice of engine, and of each thread's share.
#include <gtest/gtest.h>

#include <inlay/tile/plan.hpp>

namespace inlay::detail {
namespace {

Plan plan_for(Real input, int m, int n, int threads, int sm = 90, Keep keep = Keep::briefly) {
  const Type type{input};
  return choose_plan({{type, m}, {type, n}, sum_type(type, type, type), threads, sm, keep});
}

TEST(Plan, TensorCoresFollowTheTypeAndTheTarget) {
  for (const int sm : {75, 80, 86, 89, 90, 100, 120}) {
    SCOPED_TRACE(sm);
    const auto by_warps = [&](Real input) { return plan_for(input, 32, 32, 128, sm).by_warps; };
    EXPECT_TRUE(by_warps(Real::fp16) && by_warps(Real::int8) && by_warps(Real::e5m2));
    EXPECT_EQ(by_warps(Real::bf16), sm >= 80);
    EXPECT_EQ(by_warps(Real::tf32), sm >= 80);
    EXPECT_EQ(by_warps(Real::fp64), sm == 80 || sm == 90 || sm == 100);
    EXPECT_FALSE(by_warps(Real::fp32) || by_warps(Real::int16));
  }
}

TEST(Plan, TensorCoresNeedWholeWarpsAndARealMatrix) {
  EXPECT_FALSE(plan_for(Real::fp16, 32, 32, 48).by_warps);
  EXPECT_FALSE(plan_for(Real::fp16, 256, 1, 32).by_warps);
  EXPECT_FALSE(plan_for(Real::fp16, 6, 6, 32).by_warps);
}

TEST(Plan, AKeptProductIsCoveredInOneRoundOrRefused) {
  for (const Real input : {Real::fp16, Real::fp32, Real::fp64}) {
    for (const int threads : {1, 8, 32, 96, 256}) {
      for (int m = 1; m < 140; m += 13) {
        for (int n = 1; n < 140; n += 11) {
          const Plan plan = plan_for(input, m, n, threads, 90, Keep::all);
          if (plan.rows == 0) {
            EXPECT_GT(m * n / threads, 24) << m << " x " << n << " in " << threads;
            continue;
          }
          const int down = ceil_div(m, plan.rows * (plan.by_warps ? 8 : 1));
          const int across = ceil_div(n, plan.cols * (plan.by_warps ? 4 : 1));
          EXPECT_LE(down * across * (plan.by_warps ? 32 : 1), threads) << m << " x " << n;
        }
      }
    }
  }
}

}  // namespace
}  // namespace inlay::detail
