// A thread remembers its last product. That must never show in the next one's result.
#include <omp.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <future>
#include <numeric>
#include <set>
#include <vector>

#include "cpu/environment.hpp"
#include "cpu/harness.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Repeats);

struct Call {
  GemmProblem problem;
  Precision precision = Precision::native;
};

using Change = std::function<void(Call&)>;

auto on_new_thread(const auto& function) { return std::async(std::launch::async, function).get(); }

/// Each change must alter the result. Neither call's may depend on whether the other came before it.
void expect_each_noticed(Isa isa, const Case& shape, const Change& prepare,
                         const std::vector<Change>& changes) {
  Trial trial(shape);
  Call first{trial.problem};
  prepare(first);
  const auto run = [&](const Call& call) {
    trial.problem = call.problem;
    return trial.run(isa, 1, call.precision);
  };
  for (std::size_t i = 0; i < changes.size(); ++i) {
    Call second = first;
    changes[i](second);
    const auto [first_fresh, second_later] = on_new_thread([&] {
      return std::array{run(first), run(second)};
    });
    const auto [second_fresh, first_later] = on_new_thread([&] {
      return std::array{run(second), run(first)};
    });
    EXPECT_FALSE(first_fresh == second_fresh) << "change " << i;
    EXPECT_TRUE(first_later == first_fresh) << "change " << i;
    EXPECT_TRUE(second_later == second_fresh) << "change " << i;
  }
}

void leave(Call& /*call*/) {}

/// With room in memory for every change.
constexpr Case roomy{.m = 24, .n = 12, .k = 12, .batch = 4, .alpha = {0.3}, .beta = {0.7}};

void shrink(Call& call) {
  for (Operand* x : {&call.problem.a, &call.problem.b, &call.problem.c}) {
    x->rows = x->cols = 5;
    x->batch = 2;
  }
}

TEST_P(Repeats, NoticeAnotherShapeOrScale) {
  expect_each_noticed(isa(), roomy, shrink,
                      {[](Call& x) { x.problem.a.rows = x.problem.c.rows = 6; },
                       [](Call& x) { x.problem.b.cols = x.problem.c.cols = 6; },
                       [](Call& x) { x.problem.a.cols = x.problem.b.rows = 6; },
                       [](Call& x) { x.problem.a.batch = x.problem.b.batch = x.problem.c.batch = 3; },
                       [](Call& x) { x.problem.a.batch = 1; }, [](Call& x) { x.problem.b.batch = 1; },
                       [](Call& x) { x.problem.alpha = {0.4}; }, [](Call& x) { x.problem.beta = {0}; },
                       [](Call& x) { x.precision = Precision::bf16; }});
}

TEST_P(Repeats, NoticeAnotherLayoutOrType) {
  for (Operand GemmProblem::*operand : {&GemmProblem::a, &GemmProblem::b, &GemmProblem::c}) {
    expect_each_noticed(isa(), roomy, shrink,
                        {[=](Call& x) { (x.problem.*operand).row_stride = 2; },
                         [=](Call& x) { (x.problem.*operand).col_stride *= 2; },
                         [=](Call& x) { (x.problem.*operand).batch_stride *= 2; },
                         [=](Call& x) { (x.problem.*operand).type = bf16; }});
  }
}

TEST_P(Repeats, NoticeInputsThatMove) {
  for (Operand GemmProblem::*input : {&GemmProblem::a, &GemmProblem::b}) {
    std::array<void*, 2> items{};
    const auto move = [=](Call& x) {
      (x.problem.*input).data = reference::address_of(x.problem.*input, {.item = 2});
    };
    const auto point = [&](Call& x) {
      Operand& operand = x.problem.*input;
      items = {reference::address_of(operand, {.item = 3}), operand.data};
      operand.data = static_cast<void*>(items.data());
      operand.indirect = true;
    };
    expect_each_noticed(isa(), roomy, shrink, {move, point});
  }
}

TEST_P(Repeats, NoticeConjugatesAndImaginaryParts) {
  expect_each_noticed(
      isa(), {.a = complex_of(fp32), .m = 5, .n = 6, .k = 7, .beta = {1}}, leave,
      {[](Call& x) { x.problem.a.conjugated = true; }, [](Call& x) { x.problem.b.conjugated = true; },
       [](Call& x) { x.problem.c.conjugated = true; }, [](Call& x) { x.problem.alpha.imag = 1; },
       [](Call& x) { x.problem.beta.imag = 1; }});
}

TEST_P(Repeats, NoticeIntegersThatOneDoubleStandsFor) {
  constexpr i64 large = i64{1} << 60;
  expect_each_noticed(isa(), {.a = int64, .m = 5, .n = 6, .k = 7, .alpha = erase_scalar(large)}, leave,
                      {[](Call& x) { x.problem.alpha = erase_scalar(large + 1); }});
}

#if defined(__x86_64__)
TEST_P(Repeats, NoticeThatSubnormalsAreNoLongerFlushed) {
  Trial trial({.m = 5, .n = 5, .k = 5, .beta = {1e-40}});
  std::vector<float> zeros(25);
  trial.problem.a.data = zeros.data();
  trial.problem.a.col_stride = 5;
  const Guarded fresh = on_new_thread([&] { return trial.run(isa()); });
  const Environment usual = get_environment();
  set_environment(usual | _MM_FLUSH_ZERO_ON);
  const Guarded flushed = trial.run(isa());
  set_environment(usual);
  EXPECT_FALSE(flushed == fresh);
  EXPECT_TRUE(trial.run(isa()) == fresh);
}
#endif

TEST_P(Repeats, NoticeAnotherBiasOrActivation) {
  std::array<float, 10> values{};
  std::iota(values.begin(), values.end(), -4.0F);
  const auto add_bias = [&](Call& x) {
    x.problem.bias = {.type = fp32, .data = values.data(), .rows = 5, .cols = 5};
  };
  expect_each_noticed(
      isa(), {.m = 5, .n = 5, .k = 5}, add_bias,
      {[](Call& x) { x.problem.bias.data = nullptr; }, [&](Call& x) { x.problem.bias.data = &values[5]; },
       [](Call& x) { std::swap(x.problem.bias.row_stride, x.problem.bias.col_stride); },
       [](Call& x) { x.problem.activation = Activation::relu; }});
}

TEST_P(Repeats, FindTheirBiasWhereverItWasConverted) {
  std::array<float, 5> values{1, 2, 3, 4, 5};
  Trial trial({.m = 5, .n = 5, .k = 5});
  trial.problem.bias = {.type = fp32, .data = values.data(), .rows = 5, .cols = 5};
  const Guarded first = trial.run(isa());
  // These take the memory that the conversion has freed.
  std::vector<std::vector<float>> others(64);
  for (auto& other : others) other.resize(values.size());
  EXPECT_TRUE(trial.run(isa()) == first);
}

TEST_P(Repeats, NoticeMoreThreads) {
  if (omp_get_dynamic() != 0 || omp_get_thread_limit() < 2) GTEST_SKIP() << "OpenMP may give one thread";
  const Trial trial({.m = 190, .n = 170, .k = 150});
  const auto living_threads = [] {
    return std::set<std::filesystem::path>(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  // OpenMP starts threads for each new caller that asks for them.
  on_new_thread([&] {
    const Guarded alone = trial.run(isa(), 1);
    const auto before = living_threads();
    EXPECT_TRUE(trial.run(isa(), 2) == alone);
    EXPECT_FALSE(std::ranges::includes(before, living_threads()));
  });
}

TEST_P(Repeats, OfAShortBatchOnManyThreadsKeepTheirBits) {
  const Trial trial({.m = 32, .n = 32, .k = 32, .batch = 70, .beta = {0.7}, .samples = 2000});
  const Guarded alone = trial.run(isa(), 1);
  ASSERT_TRUE(trial.judge(alone));
  for (int call = 0; call < 40; ++call) ASSERT_TRUE(trial.run(isa(), 4) == alone) << call;
}

}  // namespace
}  // namespace inlay::detail::cpu
