// Linear layers, on every backend.
#include <array>
#include <cmath>

#include "host/harness.hpp"

namespace inlay::test {
namespace {

constexpr std::array activations{Activation::none, Activation::relu, Activation::gelu, Activation::gelu_tanh,
                                 Activation::silu};

Case layer(Memory memory, Activation activation, Type type = fp32) {
  return Case{.m = 150, .n = 136, .k = 72}.in(memory).of(type, type).as_layer(activation);
}

TEST_P(EveryBackend, LayersOfEveryActivationRoundOnce) {
  for (const Activation activation : activations) {
    SCOPED_TRACE(static_cast<int>(activation));
    check(layer(home(), activation));
    check(layer(home(), activation, bf16));
  }
}

TEST_P(EveryBackend, LayersWithoutABias) {
  for (const Activation activation : {Activation::none, Activation::relu, Activation::silu}) {
    Case given = layer(home(), activation, fp16);
    given.bias.reset();
    check(given);
  }
}

TEST_P(EveryBackend, LayersOfOtherTypes) {
  check(layer(home(), Activation::gelu, {Real::fp64}));
  Case given = layer(home(), Activation::relu);
  given.precision = Precision::tf32;
  check(given);
  given = layer(home(), Activation::relu, fp16);
  given.bias->type = fp32;
  check(given);
  check_beyond_cublas(given.of({Real::int8}, fp32));
  check_beyond_cublas(given.of({Real::e4m3}, bf16));
}

TEST_P(EveryBackend, LayersInOtherLayouts) {
  Case given = layer(home(), Activation::relu);
  given.c.storage = {Order::column_major, 153, 0, 1, 3};
  check(given);
  given = layer(home(), Activation::relu);
  given.a.storage = {Order::column_major, 151, 0, 1, 3};
  given.b.storage = {Order::row_major, 139, 0, 1, 3};
  check(given);
  given.bias->storage = {Order::column_major, 3, 0, 1, 0};
  check(given);
}

TEST_P(EveryBackend, LayersOfEdgeShapes) {
  using Sizes = std::array<i64, 3>;
  for (const auto& [rows, in, out] :
       {Sizes{1, 72, 136}, {150, 72, 1}, {1, 1, 1}, {9, 0, 8}, {0, 8, 8}, {8, 8, 0}, {8, 8192, 16}}) {
    SCOPED_TRACE(testing::Message() << rows << " x " << in << " x " << out);
    check(Case{.m = rows, .n = out, .k = in}.in(home()).of(bf16, bf16).as_layer(Activation::relu));
  }
}

TEST_P(EveryBackend, OneBiasServesABatchOfLayers) {
  for (const Activation activation : {Activation::relu, Activation::gelu}) {
    Case given = Case{.batch = 37}.in(home()).as_layer(activation);
    check(given);
    given.b.shared = true;
    check(given);
    given.c.array = Array::host;
    if (activation == Activation::relu) check_beyond_cublas(given);
  }
}

TEST_P(EveryBackend, ALayerFromViewsWithNanAndAReversedBias) {
  const float nan = std::nanf("");
  // x is 3 × 2 and w is 2 × 2. The bias is (0.5, -20), backwards.
  std::vector<float> all{1, 2, -3, 4, nan, 0, 1, 1, 2, 5, -20, 0.5F, 9, 9, 9, 9, 9, 9};
  const auto memory = allocate(context(), home(), 4 * all.size());
  auto* data = static_cast<float*>(memory.get());
  write(context(), home(), data, all.data(), 4 * all.size());
  const auto x = matrix(data, row_major(3, 2));
  const auto w = matrix(data + 6, row_major(2, 2));
  const auto y = matrix(data + 12, row_major(3, 2));
  const auto rows = [&](std::size_t count) {
    read(context(), home(), all.data(), data, 4 * all.size());
    return std::vector<float>(&all[12], &all[12] + 2 * count);
  };
  linear(context(), x, w, vector(data + 11, 2, -1), y, Activation::relu, options());
  EXPECT_EQ(rows(2), (std::vector<float>{3.5F, 0, 1.5F, 0}));
  EXPECT_TRUE(std::isnan(all[16]) && std::isnan(all[17]));
  linear(context(), x, w, y, Activation::none, options());
  EXPECT_EQ(rows(2), (std::vector<float>{3, 12, 1, 14}));
}

}  // namespace
}  // namespace inlay::test
