// Transfers that overlap the product, on the fake machine. It counts a copy as overlapped if a product is
// then pending in another stream.
#include "host/fake/machine.hpp"
#include "host/harness.hpp"
#include "host/own_gemm.hpp"
#include "host/staging.hpp"
#include "host/validate.hpp"

namespace inlay::test {
namespace {

/// Runs the case with panels from 1 KiB up, and returns the products that it took.
int products_in_small_panels(Case given, std::size_t limit = 1 << 30) {
  int products = 0;
  given.instead = [&](const GemmProblem& asked) {
    cuda::Device& device = cuda::Device::get(0);
    const cuda::DeviceScope scope(device);
    const GemmProblem problem = detail::simplified(asked);
    const auto multiply = [&](const GemmProblem& tile, std::size_t spare) {
      detail::own_gemm(tile, Precision::native, device, nullptr, spare);
      return ++products > 0;
    };
    EXPECT_TRUE(stage_gemm(problem, locate(problem, {}, 0), {limit, 0, 1024}, device, nullptr, multiply));
  };
  fake::state().uploaded_bytes = fake::state().overlapped_bytes = fake::state().peak_bytes = 0;
  expect_right(Context(), Backend::inlay, given);
  return products;
}

TEST(Panels, ALargeProductOverlapsAllButItsFirstAndLastTransfers) {
  fake::State& state = fake::state();
  Case given{.m = 8192, .n = 1, .k = 1024, .beta = {0}};
  given.a.storage.order = Order::row_major;
  state.uploaded_bytes = state.overlapped_bytes = state.cublas_calls = 0;
  expect_right(Context(), Backend::cublas, given);
  EXPECT_EQ(state.cublas_calls, 4);
  EXPECT_EQ(state.uploaded_bytes, 4U * (8192 + 1) * 1024);
  EXPECT_EQ(state.overlapped_bytes, 4U * 8192 * (1024 + 1) * 3 / 4);

  given.m /= 4;
  state.cublas_calls = 0;
  expect_right(Context(), Backend::cublas, given);
  EXPECT_EQ(state.cublas_calls, 1);
}

TEST(Panels, EveryLayoutAndPlaceIsRight) {
  for (unsigned mix = 0; mix < 128; ++mix) {
    SCOPED_TRACE(mix);
    unsigned bit = 0;
    const auto next = [&] { return (mix >> bit++ & 1) != 0; };
    const bool is_tall = next();
    Case given{.m = is_tall ? 513 : 3, .n = is_tall ? 3 : 513, .k = 2};
    for (Side* side : {&given.a, &given.b, &given.c}) {
      side->storage = {next() ? Order::row_major : Order::column_major, mix % 3 == 0 ? 515 : 0, 0, 1, 1};
      side->memory = next() ? Memory::device : Memory::host;
    }
    const auto travels = [&](const Side& side) {
      return side.memory == Memory::host && (side.storage.order == Order::row_major) == is_tall;
    };
    const bool is_cut = travels(given.c) || travels(is_tall ? given.a : given.b);
    EXPECT_EQ(products_in_small_panels(given), is_cut ? 3 : 1);
    EXPECT_TRUE(!is_cut || fake::state().overlapped_bytes > 0);
  }
}

TEST(Panels, BatchesAndLayersAreCutToo) {
  Case given{.batch = 201};
  EXPECT_EQ(products_in_small_panels(given), 7);
  given.b.shared = true;
  given.batch = 9;
  EXPECT_EQ(products_in_small_panels(given), 3);
  EXPECT_EQ(products_in_small_panels(Case{.m = 600}.as_layer(Activation::relu)), 3);
  given = Case{.n = 600}.as_layer(Activation::gelu);  // the bias is cut with the columns
  given.c.storage.order = Order::column_major;
  EXPECT_EQ(products_in_small_panels(given), 3);
}

TEST(Panels, TilesOfASmallWorkspaceNeedNoMoreOfIt) {
  constexpr std::size_t limit = 64 << 10;
  Case given{.m = 2048, .n = 8, .k = 4, .beta = {0}};
  given.a.storage.order = given.c.storage.order = Order::row_major;
  EXPECT_EQ(products_in_small_panels(given, limit), 8);
  EXPECT_LE(fake::state().peak_bytes, limit);
  EXPECT_EQ(fake::state().uploaded_bytes, 4U * (2048 + 8) * 4);
}

}  // namespace
}  // namespace inlay::test
