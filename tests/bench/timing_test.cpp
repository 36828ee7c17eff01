#include "cli/bench/timing.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "cli/bench/peer.hpp"

namespace inlay::cli::bench {
namespace {

/// Time passes only when the work says so.
struct MadeUpClock {
  double now = 0;

  Timer timer() {
    return [this](const std::vector<Work>& sequence) {
      std::vector<double> times;
      for (const Work& work : sequence) {
        const double start = now;
        work();
        times.push_back(now - start);
      }
      return times;
    };
  }
};

TEST(Median, IgnoresOrderAndOutliers) {
  EXPECT_EQ(median({7}), 7);
  EXPECT_EQ(median({900, 1, 2}), 2);
  EXPECT_EQ(median({4, 900, 1, 2}), 3);
}

TEST(Budget, GivesSlowWorkFewerRepeats) {
  const Budget budget{.milliseconds = 30, .least = 3, .most = 31};
  EXPECT_EQ(budget.repeats(0), 31);
  EXPECT_EQ(budget.repeats(0.25), 31);
  EXPECT_EQ(budget.repeats(4), 7);
  EXPECT_EQ(budget.repeats(500), 3);
}

TEST(Alternate, SpreadsFewTurnsAmongMany) {
  EXPECT_EQ(alternate({2, 2}), (std::vector{0, 1, 0, 1}));
  EXPECT_EQ(alternate({6, 2}), (std::vector{0, 1, 0, 0, 0, 1, 0, 0}));
  for (int few = 1; few <= 31; ++few) EXPECT_EQ(std::ranges::count(alternate({31, few}), 1), few);
}

TEST(Alternate, MayRunEverySecondRoundBackwards) {
  EXPECT_EQ(alternate({3, 3}, Rounds::mirrored), (std::vector{0, 1, 1, 0, 0, 1}));
}

TEST(TimeAlternately, LeavesOutTheFirstRoundAndOutliers) {
  MadeUpClock clock;
  const std::vector<double> costs{1000, 2, 90, 1};
  std::string order;
  const Work uneven = [&] { clock.now += costs.at(std::ranges::count(order += 'a', 'a') - 1); };
  const Work steady = [&] { order += 'b', clock.now += 5; };
  EXPECT_EQ(time_alternately(clock.timer(), {uneven, steady}, {.milliseconds = 1, .least = 3, .most = 9}),
            (std::vector{2.0, 5.0}));
  EXPECT_EQ(order, "abababab");
}

TEST(InChunks, CoversEachItemOnce) {
  std::vector<std::pair<i64, i64>> calls;
  const auto record = [&](i64 first, i64 count) { return calls.emplace_back(first, count), true; };
  const Variant variant = in_chunks("library", "way", 10, 4, record);
  variant.run(10);
  EXPECT_EQ(calls, (decltype(calls){{0, 4}, {4, 4}, {8, 2}}));
  EXPECT_EQ(variant.note, "way, chunks of 4");
  EXPECT_EQ(in_chunks("library", "way", 10, 10, record).note, "way");
  EXPECT_THROW(in_chunks("library", "way", 10, 4, [](i64 first, i64) { return first < 8; }).run(10), Error);
}

class BestVariant : public testing::Test {
 protected:
  static constexpr i64 batch = 10 * grid_items;

  /// Takes at most `takes` items, and really computes at most `computes`.
  Variant variant(const std::string& note, double cost, i64 takes = batch, i64 computes = batch) {
    return {"library", note, [=, this](i64 items) {
              if (items > takes) return false;
              clock_.now += cost * static_cast<double>(items);
              computed_ = std::max(computed_, std::min(items, computes));
              if (items == batch) whole_runs_.push_back(note);
              return true;
            }};
  }

  std::string winner(const std::vector<Variant>& variants) {
    const auto best = best_variant(
        variants, batch, clock_.timer(), [&] { computed_ = 0; }, [&] { return computed_ == batch; });
    return best ? best->note : "none";
  }

  MadeUpClock clock_;
  i64 computed_ = 0;
  std::vector<std::string> whole_runs_;
};

TEST_F(BestVariant, IsTheFastest) {
  EXPECT_EQ(winner({variant("slow", 12), variant("fast", 10), variant("middling", 11)}), "fast");
}

TEST_F(BestVariant, PassesOverOneThatRefusesOrSkipsItems) {
  const Variant refuses_all = variant("refuses all", 1, 0);
  const Variant refuses_many = variant("refuses many", 1, grid_items);
  const Variant skips = variant("skips", 1, batch, grid_items);
  EXPECT_EQ(winner({variant("right", 10), refuses_all, refuses_many, skips}), "right");
  EXPECT_EQ(winner({refuses_all, refuses_many, skips}), "none");
}

TEST_F(BestVariant, NeverRunsAHopelessOneOnTheWholeBatch) {
  EXPECT_EQ(winner({variant("good", 10), variant("hopeless", 16), variant("close", 14)}), "good");
  EXPECT_EQ(std::ranges::count(whole_runs_, "hopeless"), 0);
  EXPECT_GT(std::ranges::count(whole_runs_, "close"), 0);
}

TEST(Race, DropsTheHopelessAfterOneTryAndPassesOverTheWrong) {
  MadeUpClock clock;
  std::string order;
  const auto variant = [&](char name, double cost) {
    return Variant{
        "library", {name}, [=, &clock, &order](i64) { return order += name, clock.now += cost, cost > 0; }};
  };
  const auto winner = [&](const std::string& wrong) {
    const auto best = race(
        {variant('s', 13), variant('r', 0), variant('m', 11), variant('f', 10)}, clock.timer(),
        {.milliseconds = 1, .least = 2, .most = 2}, [] {},
        [&] { return wrong.find(order.back()) == std::string::npos; });
    return best ? best->note : "none";
  };
  EXPECT_EQ(winner(""), "f");
  EXPECT_EQ(order,
            "srmf"
            "smf"
            "mf"
            "mffm"
            "f");
  EXPECT_EQ(winner("f"), "m");
  EXPECT_EQ(winner("fms"), "none");
}

}  // namespace
}  // namespace inlay::cli::bench
