// The same bits from any number of threads, and from any caller.
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <thread>
#include <vector>

#include "cpu/harness.hpp"
#include "cpu/schedule.hpp"
#include "cpu/team.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Threads);

using enum Arrangement;

/// Enough work for several threads on every instruction set.
constexpr Case medium{.m = 190, .n = 170, .k = 150, .alpha = {0.3}, .beta = {0.7}, .samples = 2000};

TEST_P(Threads, TheirNumberChangesNoBit) {
  constexpr std::array<std::array<i64, 4>, 7> sizes{{{150, 131, 530, 1},
                                                     {129, 110, 120, 1},
                                                     {70, 60, 100, 5},
                                                     {9, 7, 8, 4001},
                                                     {1500, 1, 400, 1},
                                                     {5, 1200, 200, 1},
                                                     {1200, 3, 200, 1}}};
  for (const Type type : {fp32, complex_of(fp64), bf16}) {
    for (const auto [m, n, k, batch] : sizes) {
      for (const Arrangement input : {columns, rows}) {
        const Case shape{.a = type,
                         .m = m,
                         .n = n,
                         .k = k,
                         .batch = batch,
                         .arrangement = {input, input, columns},
                         .alpha = {0.3},
                         .beta = {0.7},
                         .samples = 300};
        const Trial trial(shape);
        const Guarded alone = trial.run(isa(), 1);
        ASSERT_TRUE(trial.judge(alone));
        for (const int threads : {2, 3, 16}) {
          ASSERT_TRUE(trial.run(isa(), threads) == alone) << threads << " threads, " << describe(shape);
        }
      }
    }
  }
}

TEST_P(Threads, AnItemHasTheBitsOfASingleProduct) {
  for (const i64 side : {5, 70}) {
    Trial trial({.m = side, .n = side, .k = side, .batch = 40, .alpha = {0.3}});
    const Guarded batched = trial.run(isa(), 3);
    const Guarded singly(fp32, {side, side, 40}, columns);
    for (i64 item = 0; item < 40; ++item) {
      GemmProblem single = trial.problem;
      single.c = singly.operand();
      for (Operand* x : {&single.a, &single.b, &single.c}) {
        x->data = reference::address_of(*x, {.item = item});
        x->batch = 1;
      }
      gemm(single, Precision::native, isa(), 1);
    }
    EXPECT_TRUE(batched == singly);
  }
}

TEST_P(Threads, InsideAParallelRegion) {
  const Trial trial(medium);
  const Guarded alone = trial.run(isa());
  const int levels = omp_get_max_active_levels();
  for (const int allowed : {1, 2}) {
    omp_set_max_active_levels(allowed);
    int wrong = 0;
#pragma omp parallel for num_threads(2) reduction(+ : wrong)
    for (int call = 0; call < 4; ++call) wrong += trial.run(isa(), 3) == alone ? 0 : 1;
    EXPECT_EQ(wrong, 0) << allowed << " active levels";
  }
  omp_set_max_active_levels(levels);
}

TEST_P(Threads, FromManyCallersAtOnce) {
  const Trial trial(medium);
  const Guarded alone = trial.run(isa());
  std::vector<std::jthread> callers;
  callers.reserve(6);
  for (int caller = 0; caller < 6; ++caller) {
    callers.emplace_back([&, caller] {
      for (int call = 0; call < 3; ++call) EXPECT_TRUE(trial.run(isa(), 1 + caller % 3) == alone);
    });
  }
}

TEST_P(Threads, FollowTheCallersRoundingMode) {
  const Trial trial(medium);
  const Guarded nearest = trial.run(isa(), 3);
  std::fesetround(FE_UPWARD);
  const Guarded alone = trial.run(isa(), 1);
  const Guarded together = trial.run(isa(), 3);
  std::fesetround(FE_TONEAREST);
  EXPECT_FALSE(alone == nearest);
  EXPECT_TRUE(together == alone);
  EXPECT_TRUE(trial.run(isa(), 3) == nearest);
}

TEST_P(Threads, InAProcessForkedAfterTheProgramsOwnRegion) {
  const Trial trial(medium);
  const Guarded before = trial.run(isa(), 1);
  int threads = 0;
#pragma omp parallel num_threads(2) reduction(+ : threads)
  ++threads;
  ASSERT_EQ(threads, 2);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);
    _exit(trial.run(isa(), 2) == before ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

Plan plan_for(Isa isa, i64 side, int threads, i64 batch = 1) {
  const Operand square{fp32, nullptr, side, side, 1, side, batch, side * side};
  const auto& families = std::get<Families<float>>(*kernels_of(isa));
  return make_plan({{1}, square, square, {0}, square}, Precision::native, fp32,
                   families.outer_products.geometry, families.dot_products.geometry, threads);
}

TEST_P(Threads, LittleWorkGetsOne) {
  EXPECT_EQ(make_schedule(plan_for(isa(), 24, 16), 1, 16).threads, 1);
  EXPECT_EQ(make_schedule(plan_for(isa(), 64, 16), 1, 16).threads, 1);
  EXPECT_EQ(make_schedule(plan_for(isa(), 3, 16), 20, 16).threads, 1);
  EXPECT_EQ(make_schedule(plan_for(isa(), 3, 16), 100000, 16).threads, 16);
}

TEST_P(Threads, OnlyAFewPrefetchABatchThatFitsTheirCaches) {
  const auto prefetched = [&](i64 side, i64 batch, int threads) {
    const Plan plan = plan_for(isa(), side, threads, batch);
    return plan.items_ahead > 0 && prefetches(plan, make_schedule(plan, batch, threads));
  };
  EXPECT_TRUE(prefetched(24, 8, 1));
  EXPECT_TRUE(prefetched(24, 3, 16));  // too little work for a team
  EXPECT_FALSE(prefetched(24, 256, 16));
  EXPECT_FALSE(prefetched(8, 64, 1));
  EXPECT_TRUE(prefetched(8, 1 << 20, 16));
}

TEST_P(Threads, ShareALargeProductEvenly) {
  for (const i64 side : {1000, 1024, 3000}) {
    for (const int threads : {2, 6, 16}) {
      const Schedule schedule = make_schedule(plan_for(isa(), side, threads), 1, threads);
      const i64 busiest =
          ceil_div<i64>(schedule.tasks(), threads) * schedule.rows.longest() * schedule.cols.longest();
      EXPECT_EQ(schedule.threads, threads);
      EXPECT_LE(busiest * threads, side * side * 11 / 10) << side << " on " << threads << " threads";
    }
  }
}

TEST_P(Threads, SixteenShareEverySizeFairly) {
  for (i64 side = 192; side <= 4096; side += side / 16) {
    const Schedule schedule = make_schedule(plan_for(isa(), side, 16), 1, 16);
    const i64 busiest =
        ceil_div<i64>(schedule.tasks(), schedule.threads) * schedule.rows.longest() * schedule.cols.longest();
    EXPECT_LE(busiest * 16, side * side * (side < 1000 ? 13 : 11) / 10) << side;
  }
}

TEST_P(Threads, EachKeepsItsOwnItemsOfAShortBatch) {
  const Schedule brief = make_schedule(plan_for(isa(), 16, 16), 2048, 16);
  EXPECT_EQ(brief.threads, 16);
  EXPECT_EQ(brief.tasks(), 16);
  EXPECT_GT(make_schedule(plan_for(isa(), 16, 16), 1 << 20, 16).tasks(), 16);
}

TEST_P(Threads, TheSlicesOfABatchHoldEachItemOnce) {
  for (const i64 batch : {48, 70, 101, 127, 256, 359, 1001}) {
    const i64 side = batch < 256 ? 32 : 12;  // little enough work for one task a thread
    const Schedule schedule = make_schedule(plan_for(isa(), side, 4), batch, 4);
    ASSERT_TRUE(schedule.helps()) << batch;
    i64 next = 0;
    for (i64 task = 0; task < schedule.tasks(); ++task) {
      for (int at = 0; at < Slice::whole; ++at) {
        const Span items = schedule.task(task, {at, at + 1}).items;
        ASSERT_EQ(items.first, next) << batch;
        next += items.count;
      }
    }
    EXPECT_EQ(next, batch);
  }
  EXPECT_FALSE(make_schedule(plan_for(isa(), 500, 4), 1, 4).helps());  // rectangles have no slices
  EXPECT_FALSE(make_schedule(plan_for(isa(), 96, 4), 8, 4).helps());
  EXPECT_FALSE(make_schedule(plan_for(isa(), 32, 4), 1 << 20, 4).helps());  // it has tasks to spare
}

}  // namespace
}  // namespace inlay::detail::cpu
