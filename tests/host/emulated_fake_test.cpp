// When a call is emulated and what it borrows, on the fake machine. Its emulation takes sides of 40 or more,
// needs 8 bytes for each element of a and b, and goes in panels down to an eighth of that.
#include "host/fake/machine.hpp"
#include "host/harness.hpp"

namespace inlay::test {
namespace {

class FakeEmulation : public testing::Test {
 protected:
  void SetUp() override {
    state.whole_emulations = state.emulations_in_panels = 0;
    state.peak_bytes = 0;
  }
  void TearDown() override { state.memory_bytes = memory_bytes; }

  /// "emulated", or the reason why not.
  std::string outcome(Backend backend = Backend::automatic) const {
    const Report report = expect_right(Context(), backend, given);
    EXPECT_EQ(report.is_emulated, state.whole_emulations + state.emulations_in_panels > 0);
    EXPECT_TRUE(!report.is_emulated || report.backend == Backend::inlay);
    state.whole_emulations = state.emulations_in_panels = 0;
    return report.is_emulated ? "emulated" : report.reason;
  }

  static constexpr std::size_t whole = std::size_t{8} * (128 + 96) * 80;
  static constexpr std::size_t operands = std::size_t{4} * ((128 + 96) * 80 + 128 * 96);
  fake::State& state = fake::state();
  std::size_t memory_bytes = state.memory_bytes;
  Case given = Case{.m = 128, .n = 96, .k = 80, .mantissa_bits = 23}.in(Memory::device);
};

TEST_F(FakeEmulation, RunsOnlyWhenAskedAndOtherwiseSaysWhy) {
  EXPECT_EQ(outcome(), "emulated");
  EXPECT_EQ(outcome(Backend::inlay), "emulated");
  EXPECT_EQ(outcome(Backend::cublas), "the cublas backend was asked for, and does not emulate");
  given.as_layer(Activation::gelu);
  EXPECT_EQ(outcome(), "emulated");
  given.workspace_limit = whole / 9;
  EXPECT_EQ(outcome(), "the limit is too low");
  given.k = 39;
  EXPECT_EQ(outcome(), "the shape is too small");
  given = Case{.m = 128, .n = 96, .k = 80}.in(Memory::device);
  EXPECT_EQ(outcome(), "cuBLAS is the default at this shape");
}

TEST_F(FakeEmulation, ScarceMemoryGivesPanelsAndThenTheNativeProduct) {
  state.memory_bytes = operands + whole / 3;
  EXPECT_EQ(outcome(), "emulated");
  state.memory_bytes = operands + whole / 9;
  EXPECT_EQ(outcome(), "the GPU has too little free memory for emulation");
}

TEST_F(FakeEmulation, TheQueryGivesTheLeastLimitForOnePiece) {
  for (const Memory memory : {Memory::device, Memory::host}) {
    Context context;
    context.set_workspace_limit(1);
    const auto data = allocate(context, memory, operands);
    const auto a = matrix(static_cast<float*>(data.get()), 128, 80);
    const auto b = matrix(a.data() + i64{128} * 80, 80, 96);
    const auto c = matrix(b.data() + i64{80} * 96, 128, 96);
    EXPECT_EQ(gemm_workspace(context, a, b, c, {}), 0U);
    EXPECT_EQ(gemm_workspace(context, a, b, c, {.backend = Backend::cublas, .mantissa_bits = 23}), 0U);
    const std::size_t bytes = gemm_workspace(context, a, b, c, {.mantissa_bits = 23});
    EXPECT_EQ(bytes, whole + (memory == Memory::host ? operands : 0));

    given.in(memory).batch = 3;
    for (const std::size_t limit : {bytes, bytes - 1}) {
      state.whole_emulations = state.emulations_in_panels = 0;
      given.workspace_limit = limit;
      EXPECT_TRUE(expect_right(context, Backend::automatic, given).is_emulated);
      EXPECT_EQ(state.emulations_in_panels > 0, limit < bytes);
    }
  }
}

TEST_F(FakeEmulation, StagingSharesTheLimit) {
  given.in(Memory::host);
  for (const i64 k : {80, 3000}) {  // the second is cut along K
    for (const std::size_t limit : {std::size_t{200'000}, std::size_t{120'000}}) {
      given.k = k;
      given.workspace_limit = limit * (k > 80 ? 7 : 1);
      state.peak_bytes = 0;
      EXPECT_EQ(outcome(), "emulated") << k << ", " << limit;
      EXPECT_LE(state.peak_bytes, given.workspace_limit);
    }
  }
  given.k = 80;
  given.workspace_limit = 30'000;
  EXPECT_EQ(outcome(), "emulation would be slower on the tiles that fit the workspace limit");
}

TEST_F(FakeEmulation, ASmallTileAtAnEdgeIsNative) {
  given = {.m = 70, .n = 60, .k = 40, .mantissa_bits = 23, .workspace_limit = 60'000};
  const int launches = state.launches;
  EXPECT_TRUE(expect_right(Context(), Backend::automatic, given).is_emulated);
  EXPECT_EQ(state.whole_emulations + state.emulations_in_panels, 1);
  EXPECT_EQ(state.launches - launches, 2);
}

TEST_F(FakeEmulation, ThePoolKeepsTheLargestWorkspace) {
  given.m = given.n = 40;
  given.k = 20'000;
  outcome();
  const std::size_t kept = state.pool_threshold;
  EXPECT_GE(kept, (std::size_t{32} << 20) + std::size_t{8} * 80 * 20'000);
  given.k = 40;
  outcome();
  EXPECT_EQ(state.pool_threshold, kept);
}

}  // namespace
}  // namespace inlay::test
