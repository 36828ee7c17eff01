// What workers are told, and how they share out tasks.
#include "cpu/team.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

namespace inlay::detail::cpu {
namespace {

/// Each task reports the message that its thread sees.
template <std::size_t Bytes>
struct Echo {
  using Message = std::array<unsigned char, Bytes>;
  Message* seen;
  Message message{};
  void run(i64 task, Slice /*slice*/, std::byte* /*workspace*/) const noexcept { seen[task] = message; }
};

template <std::size_t Bytes>
void expect_every_change_seen() {
  for (std::vector<typename Echo<Bytes>::Message> seen(3); seen.size() < 5; seen.emplace_back()) {
    Echo<Bytes> job{seen.data()};
    for (unsigned char& changed : job.message) {
      ++changed;
      run_tasks(job, std::ssize(seen), {2, 2, 0});
      for (const auto& message : seen) ASSERT_EQ(message, job.message);
    }
  }
}

TEST(Workers, SeeEveryByteThatChangesBetweenJobs) {
  expect_every_change_seen<200>();
  expect_every_change_seen<13>();
  expect_every_change_seen<120>();
}

constexpr int workers = 4;

struct Ledger {
  std::array<std::array<std::atomic<int>, Slice::whole>, workers> runs{};
  std::atomic<int> started = 0;
  std::atomic<int> helped = 0;      ///< Slices of the slow task that another thread ran.
  std::atomic<bool> moved = false;  ///< Whether another thread ran a slice of any task.

  bool has_each_once() const {
    return std::ranges::all_of(
        runs, [](const auto& task) { return std::count(task.begin(), task.end(), 1) == Slice::whole; });
  }
};

/// Counts the runs of each slice. The slow task waits for help with so many of them.
struct Tally {
  Ledger* ledger;
  i64 slow = -1;
  int awaited = 0;

  void run(i64 task, Slice slice, std::byte* /*workspace*/) const noexcept {
    if (task == slow && slice.first == 0) {
      ++ledger->started;
      await(ledger->helped, awaited);
    } else if (slow >= 0) {
      await(ledger->started, 1);
    }
    for (int i = slice.first; i < slice.end; ++i) ++ledger->runs[task][i];
    if (omp_get_thread_num() == task) return;
    ledger->moved = true;
    if (task == slow) ledger->helped += slice.end - slice.first;
  }

  static void await(const std::atomic<int>& counter, int least) {
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(10);
    for (; counter < least; std::this_thread::yield()) ASSERT_LT(std::chrono::steady_clock::now(), limit);
  }
};

class Helpers : public testing::Test {
  void SetUp() override {
    if (omp_get_dynamic() != 0 || omp_get_thread_limit() < 65)
      GTEST_SKIP() << "OpenMP may give too few threads";
  }
};

TEST_F(Helpers, TakeTheLastQuarterOfASlowWorkersTask) {
  for (i64 slow = 0; slow < workers; ++slow) {
    Ledger ledger;
    Tally job{&ledger, slow, Slice::whole / 4};
    EXPECT_TRUE(run_tasks(job, workers, {workers, workers, 0, true})) << slow;
    EXPECT_EQ(ledger.helped, Slice::whole / 4) << slow;
    EXPECT_TRUE(ledger.has_each_once()) << slow;
  }
}

TEST_F(Helpers, RunEverySliceOnceHoweverTheyRace) {
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    Ledger ledger;
    Tally job{&ledger, round % (workers + 1) - 1, round % 3};
    const bool was_helped = run_tasks(job, workers, {workers + round % 2, workers, 0, true});
    ASSERT_TRUE(ledger.has_each_once()) << round;
    ASSERT_EQ(was_helped, ledger.moved) << round;
  }
}

struct WholeTasks {
  std::atomic<int>* count;
  void run(i64 /*task*/, Slice slice, std::byte* /*workspace*/) const noexcept {
    if (slice.end - slice.first == Slice::whole) ++*count;
  }
};

TEST_F(Helpers, AreAtMostSixtyFour) {
  for (const int size : {64, 65}) {
    std::atomic<int> count = 0;
    WholeTasks job{&count};
    run_tasks(job, size, {size, size, 0, true});
    EXPECT_EQ(count, size == 64 ? 0 : size);
  }
}

TEST(HelpPolicy, HelpsWhileItIsNeededAndTriesAgainLater) {
  HelpPolicy policy;
  for (int round = 0; round < 3; ++round) {
    for (int job = 0; job < round; ++job) policy.record(true);
    for (unsigned job = 0; job < HelpPolicy::period; ++job) {
      EXPECT_EQ(policy.helps(), job == 0) << round << ", " << job;
      policy.record(false);
    }
  }
}

TEST(Workers, RunEveryTaskWhenOpenMpGivesFewerThreads) {
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);
  Ledger ledger;
  Tally job{&ledger};
  run_tasks(job, workers, {workers, workers, 0, true});
  omp_set_max_active_levels(levels);
  EXPECT_TRUE(ledger.has_each_once());
}

}  // namespace
}  // namespace inlay::detail::cpu
