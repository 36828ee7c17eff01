// Every tile that the pipelined kernel may be given, whichever shapes the cost model keeps it for.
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
  const detail::PipelineSide a{{real}, {real}, detail::Order::row_major};
  const detail::PipelineSide b{{real}, {real}, detail::Order::col_major};
  const detail::PipelineRequest request{a, b, a, true, device.facts().sm == 90 ? 90 : 75};
  const auto tiles = tiles_for(request, detail::Epilogue::plain);
  for (std::size_t i = share; i < tiles.size(); i += shares) {
    detail::TileChoice tile = tiles[i];
    if (runs_on_wgmma(request)) {
      tile.cluster = i % 2 == 0 && tile.blocks == 1 ? 2 : 1;
      tile.flipped = i % 3 == 0 ? 1 : 0;
    }
    tile.splits = i % 5 == 1 ? 2 : 1;
    SCOPED_TRACE(testing::Message() << tile.rows << " x " << tile.cols << ", number " << i);
    // Ragged, with more tiles than the GPU has room for.
    Case given{.m = 264, .n = 280, .k = tile.splits > 1 ? 616 : 72, .batch = tile.splits > 1 ? 3 : 36};
    given.of({real}, {real}).in(Memory::device).a.storage.order = Order::row_major;
    if (i % 7 != 6) given.beta = {0};
    given.instead = [&](const GemmProblem& problem) {
      pipelined_gemm(problem, Precision::native, device, nullptr, std::size_t{1} << 30, tile);
    };
    expect_right(Context(), Backend::inlay, given);
  }
}

INSTANTIATE_TEST_SUITE_P(Of, EveryTile,
                         testing::Combine(testing::Values(Real::bf16, Real::fp32, Real::fp64),
                                          testing::Range(0, shares)));

}  // namespace
}  // namespace inlay::test
