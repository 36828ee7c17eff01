// Every tile that the pipelined kernel may be given, whichever shapes the cost model keeps it for.
#include <cstring>

#include "host/harness.hpp"
#include "host/own/pipelined.hpp"

namespace inlay::test {
namespace {

class EveryTile : public testing::TestWithParam<std::tuple<Real, int>> {
  void SetUp() override { require_gpu(); }
};

constexpr int shares = 4;

TEST_P(EveryTile, Multiplies) {
  const auto [real, share] = GetParam();
  cuda::Device& device = cuda::Device::get(Context().device());
  const cuda::DeviceScope scope(device);
  const bool is_fp8 = real == Real::e4m3;
  if ((real == Real::tf32 || is_fp8) && device.facts().sm != 90) GTEST_SKIP() << "These tiles are for sm_90.";
  // In TF32, one input lies across K, and passes through registers.
  const bool along_k = real != Real::tf32;
  const detail::PipelineSide b{{real}, {real}, detail::Order::col_major};
  const detail::PipelineSide c{{real}, {real}, detail::Order::row_major};
  const detail::PipelineRequest request{{}, along_k ? c : b, b, c, true, device.facts().sm == 90 ? 90 : 75};
  const auto tiles = tiles_for(request, detail::Epilogue::plain);
  for (std::size_t i = share; i < tiles.size(); i += shares) {
    detail::TileChoice tile = tiles[i];
    const auto clusters = clusters_for(with_tile(request, tile));
    tile.cluster = clusters[(is_fp8 ? i + 2 : i) % clusters.size()];
    tile.flipped = runs_on_wgmma(request) && along_k && i % 3 == 0 ? 1 : 0;
    tile.splits = i % 5 == 1 ? 2 : 1;
    SCOPED_TRACE(testing::Message() << tile.rows << " x " << tile.cols << ", number " << i);
    // Ragged, with more tiles than the GPU has room for.
    const bool is_deep = tile.splits * tile.cluster.deep > 1;
    const int k = (is_deep ? 616 : 72) * (is_fp8 ? 2 : 1);
    Case given{.m = 264, .n = 280, .k = k, .batch = is_deep ? 3 : 36};
    given.of({real}, {along_k && !is_fp8 ? real : Real::fp32}).in(Memory::device);
    if (along_k) given.a.storage.order = Order::row_major;
    if (i % 7 != 6) given.beta = {0};
    given.instead = [&](const GemmProblem& problem) {
      pipelined_gemm(problem, Precision::native, device, nullptr, std::size_t{1} << 30, tile);
    };
    expect_right(Context(), Backend::inlay, given);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, EveryTile,
                         testing::Combine(testing::Values(Real::e4m3, Real::bf16, Real::tf32, Real::fp32,
                                                          Real::fp64),
                                          testing::Range(0, shares)));

class BusyRing : public testing::Test {
  void SetUp() override { require_gpu(); }
};

// While some warps store a tile, the others' reads of a stage queue behind them, and must still beat its
// refill.
TEST_F(BusyRing, IsNotRefilledUnderItsReaders) {
  cuda::Device& device = cuda::Device::get(Context().device());
  const cuda::DeviceScope scope(device);
  const auto a = Matrix::random({Real::fp64}, {1536, 192}, 1, {Order::row_major});
  const auto b = Matrix::random({Real::fp64}, {192, 2624}, 2);
  const Matrix c({Real::fp64}, {1536, 2624});
  const Context context;
  const Placed left(context, a, {.memory = Memory::device});
  const Placed right(context, b, {.memory = Memory::device});
  const Placed result(context, c, {.memory = Memory::device});
  const auto multiply = [&] {
    pipelined_gemm({{1}, left.operand(), right.operand(), {0}, result.operand()}, Precision::native, device,
                   nullptr, 0,
                   detail::TileChoice{{.rows = 32, .cols = 128, .step = device.facts().sm == 90 ? 32 : 0}});
    context.synchronize();
    return result.fetch();
  };
  const Matrix first = multiply();
  for (int round = 0; round < 20; ++round) {
    ASSERT_EQ(std::memcmp(multiply().operand().data, first.operand().data, sizeof(double) * 1536 * 2624), 0)
        << "round " << round;
  }
}

}  // namespace
}  // namespace inlay::test
