// Emulated products on data that the guard lets through: every form of the problem, and the public calls.
#include <array>
#include <cmath>
#include <cstring>

#include "host/emulated_harness.hpp"
#include "host/own_emulated.hpp"
#include "host/runtime_stream.hpp"
#include "reference/judge.hpp"

namespace inlay::test {
namespace {

/// Lines an odd distance apart, from an odd start.
Storage misaligned(Order order, i64 rows, i64 cols) {
  return {order, ((order == Order::row_major ? cols : rows) + 2) | 1, 0, 1, 64};
}

/// With c in each order, which is one kernel's work: the second is the transpose of the first.
std::vector<Case> ragged_cases(Order a, Order b) {
  const auto other = [](Order order) {
    return order == Order::row_major ? Order::column_major : Order::row_major;
  };
  std::vector<Case> cases;
  for (const auto& [m, n, k] : {std::array<i64, 3>{261, 133, 203}, {2, 3, 5}, {31, 257, 129}}) {
    for (const bool flips : {false, true}) {
      Case& given = cases.emplace_back(Case{.m = m, .n = n, .k = k});
      given.a.storage = misaligned(flips ? other(b) : a, m, k);
      given.b.storage = misaligned(flips ? other(a) : b, k, n);
      given.c.storage = misaligned(flips ? Order::row_major : Order::column_major, m, n);
    }
  }
  return cases;
}

/// It shares the kernels of Factors. c starts as NaN.
Case plain(i64 m, i64 n, i64 k) {
  return {.m = m,
          .n = n,
          .k = k,
          .a = {.storage = {Order::row_major}},
          .c = {.storage = {.tail = 64}},
          .beta = {0}};
}

std::size_t bytes_for(Real real, int bits, i64 m, i64 n, i64 k) {
  return detail::emulation_bytes(
      {{1}, {{real}, nullptr, m, k}, {{real}, nullptr, k, n}, {0}, {{real}, nullptr, m, n}}, bits);
}

TEST_P(Emulated, RaggedColumnsByColumns) {
  for (const Case& given : ragged_cases(Order::column_major, Order::column_major)) check(given);
}
TEST_P(Emulated, RaggedColumnsByRows) {
  for (const Case& given : ragged_cases(Order::column_major, Order::row_major)) check(given);
}
TEST_P(Emulated, RaggedRowsByColumns) {
  for (const Case& given : ragged_cases(Order::row_major, Order::column_major)) check(given);
}
TEST_P(Emulated, RaggedRowsByRows) {
  for (const Case& given : ragged_cases(Order::row_major, Order::row_major)) check(given);
}

TEST_P(Emulated, BetaZeroDoesNotReadC) {
  check(plain(256, 256, 128));
  check(plain(132, 70, 1028));
}

TEST_P(Emulated, RunsOnBenignDataAndRepeatsItsBits) {
  const Factors factors(GetParam(), 260, 150, 516);
  expect_path(Path::emulated, factors);
  const Matrix first = emulated(factors);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(differences(emulated(factors), first), 0);
  ++bits;  // 24 and 53 mean the same
  EXPECT_EQ(differences(emulated(factors), first), 0);

  for (const Matrix* x : {&factors.a, &factors.b}) change(*x, [](double v, i64, i64) { return std::abs(v); });
  expect_path(Path::emulated, factors);
}

TEST_P(Emulated, RowsAndColumnsOfZeros) {
  const Factors factors(GetParam(), 132, 70, 200);
  change(factors.a, [](double x, i64 i, i64) { return i % 7 == 0 || i == 131 ? 0 : x; });
  change(factors.b, [](double x, i64, i64 j) { return j < 33 ? 0 : x; });
  expect_path(Path::emulated, factors);
  change(factors.a, [](double, i64, i64) { return 0; });
  expect_path(Path::either, factors);
}

TEST_P(Emulated, IntegersAreExact) {
  // All terms but the last two cancel. In fp64 the native product would round each of them.
  const Factors factors(GetParam(), 132, 70, 204);
  const double size = is_fp64() ? 0x1p40 : 0x1p7;
  change(factors.a, [&](double x, i64 i, i64 k) {
    return k >= 202 ? std::round(100 * x) : k >= 101 ? at(factors.a, i, k - 101) : std::round(size * x);
  });
  change(factors.b, [&](double x, i64 k, i64 j) {
    return k >= 202 ? std::round(100 * x) : k >= 101 ? -at(factors.b, k - 101, j) : std::round(size * x);
  });
  const Matrix expected({GetParam()}, {132, 70});
  change(expected, [&](double, i64 i, i64 j) {
    return at(factors.a, i, 202) * at(factors.b, 202, j) + at(factors.a, i, 203) * at(factors.b, 203, j);
  });
  EXPECT_EQ(differences(emulated(factors), expected), 0);
}

TEST_P(Emulated, TenBits) {
  const Factors factors(GetParam(), 132, 70, 300);
  const Matrix full = emulated(factors);
  bits = 10;
  expect_path(Path::emulated, factors);
  EXPECT_GT(differences(emulated(factors), full), 132 * 70 / 2);
  bits = 1;
  expect_path(Path::emulated, factors);
}

TEST_P(Emulated, SomeOfTheBits) {
  bits = is_fp64() ? 37 : 11;
  expect_path(Path::emulated, Factors(GetParam(), 132, 70, 300));
}

TEST_P(Emulated, ALayerFindsItsBiasInEachPanel) {
  Case given = Case{.m = 300, .n = 600, .k = 72}.as_layer(Activation::gelu);
  check(given);
  given.workspace_limit = bytes_for(GetParam(), bits, 128, 256, 72);
  check(given);
}

TEST_P(Emulated, ABatch) {
  Case given = plain(132, 70, 200);
  given.batch = 3;
  check(given);
  given.b.shared = true;
  check(given);
}

TEST_P(Emulated, PanelsUnderALimit) {
  Factors factors(GetParam(), 600, 300, 100);
  const std::size_t whole = bytes_for(GetParam(), bits, 600, 300, 100);
  const std::size_t least = bytes_for(GetParam(), bits, 128, 256, 100);
  const auto within = [&](std::size_t limit) {
    factors.limit = limit;
    expect_path(Path::emulated, factors);
    return emulated(factors);
  };
  const Matrix even = within(whole);
  EXPECT_EQ(differences(within(whole - 1), even), 0);
  EXPECT_EQ(differences(within(least), even), 0);

  // Only the last panels are uneven, so the guard needs the magnitudes of lines that it has split before.
  change(factors.a, [](double x, i64 i, i64) { return i >= 590 && x < 0 ? 0 : x; });
  const Matrix expected = within(whole);
  EXPECT_EQ(differences(within(least), expected), 0);

  // Some panels go native, and the others must not inherit their verdict or their planes.
  put(factors.a, 300, 7, NAN);
  put(factors.b, 9, 140, INFINITY);
  const Matrix all_native = native(factors);
  change(expected,
         [&](double x, i64 i, i64 j) { return i / 256 == 1 || j / 128 == 1 ? at(all_native, i, j) : x; });
  EXPECT_EQ(differences(within(least), expected), 0);

  const Matrix untouched =
      result_of(factors, [&](const GemmProblem& problem) { EXPECT_FALSE(enqueue(problem, least - 1)); });
  EXPECT_EQ(differences(untouched, Matrix({GetParam()}, {600, 300})), 0);
}

TEST_P(Emulated, AWarmCallCanBeCapturedAndTheGuardRunsInTheGraph) {
  const RuntimeStream stream;
  context = stream.context();
  const Factors factors(GetParam(), 132, 70, 200);
  for (const double corner : {0.5, double{INFINITY}}) {
    put(factors.a, 0, 0, corner);
    const Matrix direct = emulated(factors);
    const Matrix replayed = result_of(factors, [&](const GemmProblem& problem) {
      stream.replay(2, [&] { EXPECT_TRUE(enqueue(problem)); });
    });
    EXPECT_EQ(differences(replayed, direct), 0);
  }
}

TEST_P(Emulated, ThePublicCallChoosesIt) {
  const RuntimeStream stream;
  context = stream.context();
  const i64 size = is_fp64() ? 4096 : 2048;
  const Factors factors(GetParam(), size, size, size);
  const Options options{.mantissa_bits = bits};
  const auto multiply = [&](const GemmProblem& problem) {
    context.set_workspace_limit(detail::gemm_workspace(context, problem.a, problem.b, problem.c, options));
    const Report report = detail::gemm(context, problem, options);
    EXPECT_TRUE(report.is_emulated) << report.reason;
    EXPECT_EQ(report.backend, Backend::inlay);
  };
  const Matrix result = result_of(factors, multiply);
  const Matrix staged({GetParam()}, {size, size});
  const GemmProblem on_host{{1}, factors.a.operand(), factors.b.operand(), {0}, staged.operand()};
  const reference::Verdict verdict =
      reference::judge(on_host, result.operand(), {.samples = 500, .mantissa_bits = bits});
  EXPECT_TRUE(verdict.passed()) << verdict.worst;

  const auto has_the_same_bits = [&](const Matrix& other) {
    return std::memcmp(other.allocation(), result.allocation(), result.allocation_bytes()) == 0;
  };
  multiply(on_host);
  EXPECT_TRUE(has_the_same_bits(staged));
  EXPECT_TRUE(has_the_same_bits(emulated(factors)));
  EXPECT_TRUE(has_the_same_bits(
      result_of(factors, [&](const GemmProblem& problem) { stream.replay(1, [&] { multiply(problem); }); })));
}

TEST_P(Emulated, ThePublicCallSaysWhyNot) {
  Case given{.m = 100, .n = 90, .k = 80, .mantissa_bits = bits};
  given.of({GetParam()}, {GetParam()}).in(Memory::device);
  EXPECT_STREQ(expect_right(context, Backend::automatic, given).reason,
               "emulation would be slower at this shape");
  given.of({GetParam(), true}, {GetParam(), true});
  const Report report = expect_right(context, Backend::automatic, given);
  EXPECT_FALSE(report.is_emulated);
  EXPECT_TRUE(std::string(report.reason).starts_with("emulation takes only real")) << report.reason;
}

}  // namespace
}  // namespace inlay::test
