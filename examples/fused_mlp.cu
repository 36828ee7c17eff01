// Three layers in one kernel, on tensor cores: y = relu(relu(x·w1 + b1)·w2 + b2)·w3 + b3. Both hidden layers
// stay in registers.
#include <cmath>
#include <inlay/inlay.cuh>

#include "support.cuh"

constexpr int inputs = 32;
constexpr int wide = 48;
constexpr int narrow = 32;
constexpr int outputs = 16;
constexpr int block_rows = 64;
constexpr int threads = 128;

/// The weights are column-major.
struct Layer {
  const Half* weights;
  const float* bias;
};

/// A row of x or y is a sample. Both are row-major.
__global__ void mlp(const Half* x, Layer one, Layer two, Layer three, float* y, int samples) {
  const auto block = inlay::this_block<threads>();
  const auto all_x = inlay::matrix(x, inlay::row_major(samples, inlay::Int<inputs>{}));
  const auto all_y = inlay::matrix(y, inlay::row_major(samples, inlay::Int<outputs>{}));

  // The last block's tiles are clipped: the copy fills the rest with zeros, and the store leaves it out.
  constexpr auto layout = inlay::swizzled_row_major<Half, block_rows, inputs>();
  alignas(16) __shared__ Half storage[inlay::storage_size(layout)];
  const auto staged = in_shared(inlay::aligned<16>(inlay::matrix(storage, layout)));
  inlay::copy_async(block, inlay::tile<block_rows, inputs>(all_x, blockIdx.x, 0), staged);
  inlay::copy_wait(block);

  const auto activation = [](const float* bias) {
    return [bias](float sum, int /*row*/, int col) { return Half(fmaxf(sum + bias[col], 0.f)); };
  };
  const auto w1 = inlay::matrix<inputs, wide>(one.weights);
  const auto w2 = inlay::matrix<wide, narrow>(two.weights);
  const auto w3 = inlay::matrix<narrow, outputs>(three.weights);
  const auto first = inlay::product(block, staged, w1, inlay::WholeRows{}).map(activation(one.bias));
  const auto second = inlay::product(block, first, w2).map(activation(two.bias));
  const auto third = inlay::product(block, second, w3);
  const auto result = third.map([&](float sum, int /*row*/, int col) { return sum + three.bias[col]; });
  inlay::store(result, inlay::tile<block_rows, outputs>(all_y, blockIdx.x, 0));
}

struct RandomLayer {
  RandomLayer(int from, int to) : weights(from, to), bias(1, to) {}

  Layer on_device() const { return {weights.data(), bias.data()}; }

  Reference affine(const Reference& x) const {
    const Reference row = bias.read();
    const Reference sums = product<float>(x, weights.read());
    return rounded(sums.map([&](Estimate& sum, int /*row*/, int col) { sum.real += row(0, col).real; }),
                   roundoff<float>);
  }

  Reference hidden(const Reference& x) const { return rounded(relu(affine(x)), roundoff<Half>); }

  Matrices<Half> weights;
  Matrices<float> bias;
};

bool three_layers() {
  constexpr int samples = 150;
  const Matrices<Half> x(samples, inputs, dx::row_major);
  const Matrices<float> y(samples, outputs, dx::row_major);
  const RandomLayer one(inputs, wide), two(wide, narrow), three(narrow, outputs);

  inlay::launch(mlp, {tiles(samples, block_rows), threads}, x.data(), one.on_device(), two.on_device(),
                three.on_device(), y.data(), samples);
  return check("three layers", y.read(), three.affine(two.hidden(one.hidden(x.read()))));
}

int main() { return run_example(three_layers); }
