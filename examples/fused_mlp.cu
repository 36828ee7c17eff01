// Two layers in one kernel, y = relu(x·w1 + bias)·w2, on tensor cores. The hidden layer stays in registers.
#include <cmath>
#include <cstdio>
#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>
#include <random>

#include "managed.hpp"

using Half = inlay::Half;

constexpr int inputs = 32;
constexpr int hidden = 48;
constexpr int outputs = 16;
constexpr int block_rows = 64;
constexpr int threads = 128;

/// A row of x or y is a sample. Both are row-major, and the weights are column-major.
__global__ void mlp(const Half* x, const Half* w1, const float* bias, const Half* w2, float* y, int samples) {
  const auto block = inlay::this_block<threads>();
  const auto all_x = inlay::matrix(x, inlay::row_major(samples, inlay::Int<inputs>{}));
  const auto all_y = inlay::matrix(y, inlay::row_major(samples, inlay::Int<outputs>{}));

  // The last block's tiles are clipped: the copy fills the rest with zeros, and the store leaves it out.
  constexpr auto layout = inlay::swizzled_row_major<Half, block_rows, inputs>();
  alignas(16) __shared__ Half storage[inlay::storage_size(layout)];
  const auto staged = in_shared(inlay::aligned<16>(inlay::matrix(storage, layout)));
  inlay::copy_async(block, inlay::tile<block_rows, inputs>(all_x, blockIdx.x, 0), staged);
  inlay::copy_wait(block);

  const auto first = inlay::product(block, staged, inlay::matrix<inputs, hidden>(w1), inlay::WholeRows{});
  const auto active = first.map([&](float sum, int /*row*/, int col) { return fmaxf(sum + bias[col], 0.f); });
  const auto second =
      inlay::product(block, inlay::converted<Half>(active), inlay::matrix<hidden, outputs>(w2));
  inlay::store(second, inlay::tile<block_rows, outputs>(all_y, blockIdx.x, 0));
}

template <class T>
auto random_array(int count, std::mt19937& generator) {
  auto values = managed_array<T>(count);
  for (int i = 0; i < count; ++i) values[i] = T(std::uniform_real_distribution<float>(-1, 1)(generator));
  return values;
}

int main() {
  constexpr int samples = 150;
  std::mt19937 generator;
  const auto x = random_array<Half>(samples * inputs, generator);
  const auto w1 = random_array<Half>(inputs * hidden, generator);
  const auto bias = random_array<float>(hidden, generator);
  const auto w2 = random_array<Half>(hidden * outputs, generator);
  const auto y = random_array<float>(samples * outputs, generator);

  constexpr int blocks = (samples + block_rows - 1) / block_rows;
  inlay::launch(mlp, {blocks, threads}, x.get(), w1.get(), bias.get(), w2.get(), y.get(), samples);
  wait_for_kernels();

  int wrong = 0;
  for (int sample = 0; sample < samples; ++sample) {
    for (int output = 0; output < outputs; ++output) {
      double expected = 0;
      double magnitude = 0;
      for (int unit = 0; unit < hidden; ++unit) {
        double sum = bias[unit];
        for (int i = 0; i < inputs; ++i) sum += x[sample * inputs + i] * w1[unit * inputs + i];
        const double term = std::fmax(sum, 0.0) * w2[output * hidden + unit];
        expected += term;
        magnitude += std::abs(term);
      }
      // Rounding the hidden layer to fp16 moves each term by up to 2⁻¹¹ of itself.
      if (!(std::abs(y[sample * outputs + output] - expected) <= magnitude * 0x1p-10)) ++wrong;
    }
  }
  std::printf("%d of %d elements are wrong\n", wrong, samples * outputs);
  return wrong == 0 ? 0 : 1;
}
