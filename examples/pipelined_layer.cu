// y = relu(x·Wᵀ + bias) on a pipeline. The kernel is the same for every GPU, shape and alignment.
#include <cmath>
#include <cstdio>
#include <inlay/pipeline.cuh>

#include "managed.hpp"

using Half = inlay::Half;

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks)
    layer(const __grid_constant__ P pipeline, const float* bias, int outputs) {
  pipeline.for_each_tile(inlay::dynamic_shared(), [&](const auto& tile, const auto& sums) {
    tile.store(sums.map([&](float sum, int /*row*/, int col) {
      const long long j = tile.first_col() + col;
      return inlay::activate(inlay::Activation::relu, sum + (j < outputs ? bias[j] : 0));
    }));
  });
}

int main() {
  constexpr int rows = 300;
  constexpr int inputs = 200;
  constexpr int outputs = 136;
  const auto x_data = managed_array<Half>(size_t{rows} * inputs);
  const auto w_data = managed_array<Half>(size_t{outputs} * inputs);
  const auto y_data = managed_array<Half>(size_t{rows} * outputs);
  const auto bias = managed_array<float>(outputs);
  for (int i = 0; i < rows * inputs; ++i) x_data[i] = Half(std::sin(i));
  for (int i = 0; i < outputs * inputs; ++i) w_data[i] = Half(std::cos(0.9 * i));
  for (int i = 0; i < outputs; ++i) bias[i] = static_cast<float>(i % 5) / 4;

  const auto x = inlay::matrix(x_data.get(), inlay::row_major(rows, inputs));
  const auto w = inlay::matrix(w_data.get(), inlay::row_major(outputs, inputs));
  const auto y = inlay::matrix(y_data.get(), inlay::row_major(rows, outputs));
  inlay::with_pipeline<inlay::PipelineShape<128, 128>>(
      [&](auto pipeline) {
        inlay::launch(layer<decltype(pipeline)>, inlay::launch_for(pipeline), pipeline, bias.get(), outputs);
      },
      x, transposed(w), y);
  wait_for_kernels();

  int wrong = 0;
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < outputs; ++j) {
      double expected = bias[j];
      for (int k = 0; k < inputs; ++k) expected += static_cast<double>(x(i, k)) * w(j, k);
      expected = std::fmax(expected, 0);
      if (!(std::abs(y(i, j) - expected) <= expected * 0x1p-11 + 1e-4)) ++wrong;
    }
  }
  std::printf("%d of %d elements are wrong\n", wrong, rows * outputs);
  return wrong == 0 ? 0 : 1;
}
