// Trains a network with one hidden layer to tell three spiral arms apart, through the CutlassAccel facade.
#include <CutlassAccel.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Matrix {
  int rows;
  int cols;
  std::vector<float> values = std::vector<float>(static_cast<std::size_t>(rows) * cols);

  float& operator()(int row, int col) { return values[row * cols + col]; }
  float operator()(int row, int col) const { return values[row * cols + col]; }
};

Matrix transposed(const Matrix& x) {
  Matrix result{x.cols, x.rows};
  for (int row = 0; row < x.rows; ++row) {
    for (int col = 0; col < x.cols; ++col) result(col, row) = x(row, col);
  }
  return result;
}

std::string detail;  // what the last call ran on

/// Asks the facade first, and keeps a plain loop for a call that fails.
Matrix MatMul(const Matrix& a, const Matrix& b) {  // NOLINT(readability-identifier-naming)
  Matrix c{a.rows, b.cols};
  if (_CutlassAccel::Gemm(a.values.data(), b.values.data(), c.values.data(), a.rows, b.cols, a.cols,
                          detail)) {
    return c;
  }
  std::fprintf(stderr, "%s\n", detail.c_str());
  for (int row = 0; row < c.rows; ++row) {
    for (int col = 0; col < c.cols; ++col) {
      c(row, col) = 0;
      for (int i = 0; i < a.cols; ++i) c(row, col) += a(row, i) * b(i, col);
    }
  }
  return c;
}

class Layer {
 public:
  Layer(int in, int out, bool relu, std::mt19937& random) : weights_{out, in}, bias_{1, out}, relu_(relu) {
    std::normal_distribution<float> normal(0, std::sqrt(2.f / in));
    for (float& weight : weights_.values) weight = normal(random);
    for (float& bias : bias_.values) bias = normal(random) / 2;
  }

  Matrix forward(const Matrix& x) const {
    Matrix y{x.rows, weights_.rows};
    if (!_CutlassAccel::LinearFused(weights_.values.data(), x.values.data(), bias_.values.data(),
                                    y.values.data(), x.rows, x.cols, y.cols, relu_, detail)) {
      throw std::runtime_error(detail);
    }
    return y;
  }

  /// Takes a step against `dy`, the loss's gradient at y = forward(x), and returns the gradient at x.
  Matrix backward(const Matrix& x, const Matrix& y, Matrix dy, float rate) {
    for (std::size_t i = 0; i < dy.values.size(); ++i) {
      if (relu_ && y.values[i] <= 0) dy.values[i] = 0;
      bias_.values[i % dy.cols] -= rate * dy.values[i];
    }
    Matrix dx = MatMul(dy, weights_);
    const Matrix dw = MatMul(transposed(dy), x);
    for (std::size_t i = 0; i < dw.values.size(); ++i) weights_.values[i] -= rate * dw.values[i];
    return dx;
  }

 private:
  Matrix weights_;
  Matrix bias_;
  bool relu_;
};

constexpr int arms = 3;

/// Point i lies on arm i % arms.
Matrix spirals(int count, std::mt19937& random) {
  std::uniform_real_distribution<float> radii(0.2f, 2);
  std::normal_distribution<float> noise(0, 0.15f);
  Matrix points{count, 2};
  for (int i = 0; i < count; ++i) {
    const float radius = radii(random);
    const float angle = 2 * radius + 6.2831853f * (i % arms) / arms + noise(random);
    points(i, 0) = radius * std::cos(angle);
    points(i, 1) = radius * std::sin(angle);
  }
  return points;
}

struct Score {
  Matrix gradient;
  double loss = 0;
  double accuracy = 0;
};

/// The mean cross-entropy of the softmax.
Score score(const Matrix& logits) {
  Score result{{logits.rows, arms}};
  for (int i = 0; i < logits.rows; ++i) {
    const float* row = &logits.values[static_cast<std::size_t>(i) * arms];
    const float* top = std::max_element(row, row + arms);
    float total = 0;
    for (int arm = 0; arm < arms; ++arm) total += std::exp(row[arm] - *top);
    for (int arm = 0; arm < arms; ++arm) {
      result.gradient(i, arm) = (std::exp(row[arm] - *top) / total - (arm == i % arms)) / logits.rows;
    }
    result.loss += (std::log(total) - (row[i % arms] - *top)) / logits.rows;
    result.accuracy += top - row == i % arms ? 1.0 / logits.rows : 0;
  }
  return result;
}

}  // namespace

int main() {
  _CutlassAccel::SetPrecision(Precision::Tf32);
  std::mt19937 random(1);
  Layer hidden(2, 64, true, random);
  Layer output(64, arms, false, random);

  constexpr float rate = 0.3f;
  for (int step = 0; step <= 600; ++step) {
    const Matrix x = spirals(96, random);
    const Matrix h = hidden.forward(x);
    const Matrix logits = output.forward(h);
    const Score now = score(logits);
    hidden.backward(x, h, output.backward(h, logits, now.gradient, rate), rate);
    if (step % 100 == 0) std::printf("step %3d  loss %.3f\n", step, now.loss);
  }

  const Score unseen = score(output.forward(hidden.forward(spirals(3000, random))));
  std::printf("%.1f%% of new points are right, on %s\n", 100 * unseen.accuracy, detail.c_str());
  return unseen.accuracy > 0.97 ? 0 : 1;
}
