#include <limits>

#include "host/harness.hpp"

namespace inlay::test {
namespace {

class Validation : public testing::Test {
 protected:
  /// Expects a one-line refusal that holds `wanted`, with nothing written. Then puts the problem right again.
  void expect_refusal(const std::string& wanted) {
    const auto before = memory_;
    const std::string error = error_of([&] { detail::gemm(Context::cpu(), p, options); });
    EXPECT_TRUE(error.starts_with("gemm: ") && error.find(wanted) != std::string::npos) << error;
    EXPECT_EQ(error.find('\n'), std::string::npos);
    EXPECT_EQ(memory_, before);
    p = valid();
    options = {};
  }
  void expect_accepted() {
    EXPECT_EQ(error_of([&] { detail::gemm(Context::cpu(), p, options); }), "no error");
    p = valid();
  }

  float* at(int offset) { return memory_.data() + offset; }
  void point(Operand& x, std::vector<float*>& pointers) {
    x.data = pointers.data();
    x.indirect = true;
    x.batch = static_cast<i64>(pointers.size());
  }
  GemmProblem valid() {
    return {{1},
            detail::erase(matrix<2, 3>(at(0))),
            detail::erase(matrix<3, 4>(at(100))),
            {2},
            detail::erase(matrix<2, 4>(at(200)))};
  }

  std::vector<float> memory_ = std::vector<float>(400, 1);
  GemmProblem p = valid();
  Options options;
};

TEST_F(Validation, Shapes) {
  p.b.rows = 5;
  expect_refusal("a is 2x3 and b is 5x4: a's columns must equal b's rows");
  p.c.cols = 3;
  expect_refusal("c is 2x3, but the product of a and b is 2x4");
  p.a.rows = p.c.rows = -2;
  expect_refusal("a is -2x3, and a size cannot be negative");
  p.b.col_stride = std::numeric_limits<i64>::min();
  expect_refusal("b is larger than any memory");
}

TEST_F(Validation, Batches) {
  p.c.batch = -1;
  expect_refusal("c has a batch of -1");
  p.b.batch = 3;
  expect_refusal("b has a batch of 3 and c of 1");
  p.a.batch = 0;
  expect_refusal("a has a batch of 0 and c of 1");
}

TEST_F(Validation, Pointers) {
  p.b.data = nullptr;
  expect_refusal("b is a null pointer");
  p.c.data = static_cast<char*>(p.c.data) + 2;
  expect_refusal("which is not aligned to 4 bytes");
  p.a.cols = p.b.rows = 0;
  p.a.data = p.b.data = nullptr;
  expect_accepted();
}

TEST_F(Validation, Types) {
  p.b.type.complex = true;
  expect_refusal("b is complex-fp32, so c must be complex, not fp32");
  p.c.type = {Real::int32};
  expect_refusal("a is fp32, so c must be floating-point, not int32");
  p.a.type = {Real::int8, true};
  expect_refusal("a is complex-int8, and complex integers are not supported");
  p.beta.imag = 0.5;
  expect_refusal("beta has the imaginary part 0.5, but c is fp32");
  for (const double alpha : {0.5, 1e19, std::numeric_limits<double>::quiet_NaN()}) {
    p.a.type = p.b.type = p.c.type = {Real::int32};
    p.alpha = {alpha};
    expect_refusal("must be an integer as c is int32");
  }
}

TEST_F(Validation, Options) {
  options.precision = Precision::tf32;
  p.b.type = {Real::fp16};
  expect_refusal("precision tf32 is for fp32 inputs, and b is fp16");
  options.backend = static_cast<Backend>(9);
  expect_refusal("there is no backend 9");
  options.precision = static_cast<Precision>(-1);
  expect_refusal("there is no precision -1");
}

TEST_F(Validation, MantissaBits) {
  options.mantissa_bits = 24;
  expect_accepted();
  options.mantissa_bits = 25;
  expect_refusal("25 mantissa bits are required, but fp32 inputs have only 23");
  options.mantissa_bits = 25;
  p.a.type = p.b.type = {Real::fp16};
  expect_refusal("25 mantissa bits are required, but fp16 inputs have only 10");
  options.mantissa_bits = -1;
  expect_refusal("mantissa_bits is -1, and cannot be negative");
  options = {.precision = Precision::tf32, .mantissa_bits = 10};
  expect_refusal("10 mantissa bits cannot be combined with precision tf32");
}

TEST_F(Validation, StridedOverlap) {
  p.c.col_stride = 1;
  expect_refusal("c overlaps itself: it is 1 of 2x4 with row, column and batch strides 1, 1 and 0");
  p.c.batch = 2;
  expect_refusal("c overlaps itself");
  p.c.data = at(111);
  expect_refusal(") overlaps b (3x4 at 0x");
  p.c.data = at(112);
  expect_accepted();
  p.c = detail::erase(batched(matrix(at(200), strided(2, 4, 5, 10)), 5, 1));
  expect_accepted();
}

TEST_F(Validation, ArraysOfPointers) {
  std::vector<float*> outputs{at(200), nullptr, at(220)};
  point(p.c, outputs);
  expect_refusal("c[1] is a null pointer");
  outputs[1] = at(213);
  point(p.c, outputs);
  expect_refusal("c overlaps itself: it has 2x4 items at 0x");
  outputs[1] = at(5);
  point(p.c, outputs);
  expect_refusal(") overlaps a (");

  outputs[1] = at(212);
  for (const int offset : {195, 207, 227}) {
    std::vector<float*> inputs{at(0), at(0), at(offset)};
    point(p.a, inputs);
    point(p.c, outputs);
    expect_refusal(") overlaps a (");
  }
  std::vector<float*> inputs{at(194), at(228), at(194)};
  point(p.a, inputs);
  point(p.c, outputs);
  expect_accepted();
  inputs = {at(195)};
  point(p.a, inputs);
  expect_refusal(") overlaps a (");
}

TEST_F(Validation, ArraysMayNameTilesOfOneMatrix) {
  std::vector<float*> tiles{at(204), at(200), at(202)};
  point(p.c, tiles);
  p.c.col_stride = 6;
  expect_accepted();
  tiles[0] = at(205);
  point(p.c, tiles);
  p.c.col_stride = 6;
  expect_refusal("c overlaps itself");
}

class LayerValidation : public testing::Test {
 protected:
  /// Expects a refusal that starts with `start`, with nothing written. Then puts the layer right again.
  void expect_refusal(const std::string& start) {
    const auto before = memory_;
    const std::string error = error_of([&] { detail::linear(Context::cpu(), p, {}); });
    EXPECT_TRUE(error.starts_with("linear: " + start)) << error;
    EXPECT_EQ(memory_, before);
    p = valid();
  }

  float* at(int offset) { return memory_.data() + offset; }
  detail::LinearProblem valid() {
    bias = detail::erase(vector<4>(at(300)));
    return {detail::erase(matrix<2, 3>(at(0))), detail::erase(matrix<4, 3>(at(100))), &bias,
            detail::erase(matrix<2, 4>(at(200))), Activation::relu};
  }

  std::vector<float> memory_ = std::vector<float>(400, 1);
  Operand bias;
  detail::LinearProblem p = valid();
};

TEST_F(LayerValidation, Shapes) {
  p.w.cols = 5;
  expect_refusal("x is 2x3 and w is 4x5: x's columns must equal w's columns");
  p.y.cols = 3;
  expect_refusal("y is 2x3, but the product of x and w transposed is 2x4");
  bias.rows = 2;
  expect_refusal("bias is 2x1, but must be a vector of 4");
  bias.cols = 2;
  expect_refusal("bias is 4x2, but must be a vector of 4");
  p.x.batch = 2;
  expect_refusal("x has a batch of 2 and y of 1");
}

TEST_F(LayerValidation, Types) {
  p.y.type = {Real::int32};
  expect_refusal("y is int32, but must be real floating-point");
  p.y.type.complex = true;
  expect_refusal("y is complex-fp32, but must be real floating-point");
  p.w.type.complex = true;
  expect_refusal("w is complex-fp32, but must be real");
  bias.type.complex = true;
  expect_refusal("bias is complex-fp32, but must be real");
  p.activation = static_cast<Activation>(5);
  expect_refusal("there is no activation 5");
}

TEST_F(LayerValidation, Pointers) {
  bias.data = nullptr;
  expect_refusal("bias is a null pointer");
  p.y.data = at(303);
  expect_refusal("y (2x4 at 0x");
  p.y.data = at(303);
  p.x.cols = p.w.cols = 0;
  expect_refusal("y (2x4 at 0x");
  p.y.data = at(100);
  expect_refusal("y (2x4 at 0x");

  std::vector<float*> items{at(200), at(303)};
  p.y = detail::erase(batched(items.data(), col_major<2, 4>(), 2));
  expect_refusal("y (2x4 at 0x");
  items[1] = nullptr;
  p.y = detail::erase(batched(items.data(), col_major<2, 4>(), 2));
  expect_refusal("y[1] is a null pointer");
}

}  // namespace
}  // namespace inlay::test
