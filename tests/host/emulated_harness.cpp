#include "host/emulated_harness.hpp"

#include <cmath>

#include "host/own_emulated.hpp"
#include "host/type_names.hpp"
#include "host/validate.hpp"
#include "reference/judge.hpp"

namespace inlay::test {

Factors::Factors(Real real, i64 m, i64 n, i64 k)
    : a(Matrix::random({real}, {m, k}, 1, {Order::row_major})), b(Matrix::random({real}, {k, n}, 2)) {}

double at(const Matrix& x, i64 row, i64 col) { return reference::get(x.operand(), {row, col}).real(); }

void put(const Matrix& x, i64 row, i64 col, double value) { reference::set(x.operand(), {row, col}, value); }

void change(const Matrix& x, const std::function<double(double, i64, i64)>& f) {
  const Operand shape = x.operand();
  for (i64 col = 0; col < shape.cols; ++col) {
    for (i64 row = 0; row < shape.rows; ++row) put(x, row, col, f(at(x, row, col), row, col));
  }
}

i64 differences(const Matrix& x, const Matrix& y) {
  const Operand shape = x.operand();
  i64 count = 0;
  for (i64 col = 0; col < shape.cols; ++col) {
    for (i64 row = 0; row < shape.rows; ++row) {
      const double left = at(x, row, col);
      const double right = at(y, row, col);
      count += left == right || (std::isnan(left) && std::isnan(right)) ? 0 : 1;
    }
  }
  return count;
}

void Emulated::SetUp() {
  require_gpu();
  if (!context.has_gpu()) return;
  const int sm = cuda::Device::get(context.device()).facts().sm;
  if (sm != 90) GTEST_SKIP() << "emulation needs sm_90, and this GPU is sm_" << sm;
}

bool Emulated::enqueue(const GemmProblem& problem, std::size_t limit) const {
  cuda::Device& device = cuda::Device::get(context.device());
  const cuda::DeviceScope scope(device);
  return detail::emulated_gemm(detail::simplified(problem), bits, device, context.stream(), limit);
}

void Emulated::check(Case given) const {
  SCOPED_TRACE(testing::Message() << given.m << " x " << given.n << " x " << given.k);
  given.of({GetParam()}, {GetParam()}).in(Memory::device);
  if (given.bias) given.bias = Side{.type = {GetParam()}, .memory = Memory::device};
  given.mantissa_bits = bits;
  const std::size_t limit = given.workspace_limit > 0 ? given.workspace_limit : SIZE_MAX;
  given.instead = [&](const GemmProblem& problem) { EXPECT_TRUE(enqueue(problem, limit)); };
  expect_right(context, Backend::inlay, given);
}

Matrix Emulated::result_of(const Factors& factors,
                           const std::function<void(const GemmProblem&)>& multiply) const {
  const Side side{.memory = Memory::device};
  const Placed a(context, factors.a, side);
  const Placed b(context, factors.b, side);
  const Placed c(context, Matrix({GetParam()}, {a.operand().rows, b.operand().cols}), side);
  multiply({{1}, a.operand(), b.operand(), {0}, c.operand()});
  return c.fetch();
}

Matrix Emulated::emulated(const Factors& factors) const {
  return result_of(factors,
                   [&](const GemmProblem& problem) { EXPECT_TRUE(enqueue(problem, factors.limit)); });
}

Matrix Emulated::native(const Factors& factors) const {
  const auto with_nan_in = [&](i64 row) {
    Factors spoilt = factors;
    spoilt.limit = SIZE_MAX;
    put(spoilt.a, row, 0, NAN);
    return emulated(spoilt);
  };
  Matrix result = with_nan_in(0);
  const Matrix other = with_nan_in(1);
  change(result, [&](double x, i64 i, i64 j) { return i == 0 ? at(other, 0, j) : x; });
  return result;
}

void Emulated::expect_path(Path path, const Factors& factors) const {
  const Matrix result = emulated(factors);
  const i64 different = differences(result, native(factors));
  if (path == Path::emulated) {
    EXPECT_GT(different, 0) << "the result is the native one";
  } else if (path == Path::native) {
    EXPECT_EQ(different, 0) << "the result is not the native one";
  }
  const GemmProblem problem{{1}, factors.a.operand(), factors.b.operand(), {0}, result.operand()};
  const reference::Verdict verdict =
      reference::judge(problem, result.operand(), {.mantissa_bits = different > 0 ? bits : 0});
  EXPECT_TRUE(verdict.passed()) << verdict.worst << "; " << different << " elements are not native";
}

INSTANTIATE_TEST_SUITE_P(In, Emulated, testing::Values(Real::fp32, Real::fp64),
                         [](const auto& real) { return detail::name_of(Type{real.param}); });

}  // namespace inlay::test
