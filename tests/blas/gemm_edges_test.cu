// Inputs on which products are often wrong.
#include <cmath>
#include <random>

#include "blas/kernels.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

/// A shape for each path: single results, narrow accesses with edges, and wide ones without.
template <class P>
void check_every_path(std::complex<double> alpha, std::complex<double> beta, int depth) {
  for (const Case& given : {Case(2, 4, 3 * depth), Case(19, 21, 7 * depth), Case(32, 16, 16 * depth)}) {
    check(in_any_block<P>, 64, given.scaled(alpha, beta));
  }
}

void check_every_engine(std::complex<double> alpha, std::complex<double> beta, int depth = 1) {
  check_every_path<Product<float>>(alpha, beta, depth);
  check_every_path<Product<Half>>(alpha, beta, depth);
  check_every_path<Product<Complex<double>>>(alpha, beta, depth);
}

TEST(GemmEdges, AZeroBetaIgnoresNanInTheOutput) { check_every_engine(3, 0); }
TEST(GemmEdges, AZeroAlphaIgnoresNanInTheInputs) { check_every_engine(0, -2); }
TEST(GemmEdges, BothZeroGiveZeros) { check_every_engine(0, 0); }
TEST(GemmEdges, NoDepthScalesTheOutput) { check_every_engine(3, -2, 0); }
TEST(GemmEdges, NoDepthClearsADirtyOutput) { check_every_engine(3, 0, 0); }

TEST(GemmEdges, AnEmptyOutputIsLeftAlone) {
  for (const Case& given : {Case(0, 40, 4), Case(40, 0, 4), Case(0, 0, 0)}) {
    check(in_any_block<Product<float>>, 64, given.padded(1, 2));
    check(in_any_block<Product<Half>>, 64, given.padded(1, 2));
  }
}

TEST(GemmEdges, TheLeftHalfOfARowMajorTile) {
  check(in_a_warp<Product<Half, Half, Half, rows_of_a>>, 32, Case(16, 16, 16).padded(16));
}

/// The m × n product of tight inputs, on a block of `threads`.
template <class T>
std::vector<T> multiply(int m, int n, const std::vector<T>& a, const std::vector<T>& b,
                        unsigned threads = 64) {
  const int k = static_cast<int>(a.size()) / m;
  const DeviceArray<T> left(a);
  const DeviceArray<T> right(b);
  const DeviceArray<T> c{std::vector<T>(static_cast<std::size_t>(m) * n)};
  launch(in_any_block<Product<T>>, {1, threads},
         {{left.data(), m, k, m, 0}, {right.data(), k, n, k, 0}, {c.data(), m, n, m, 0}, 1, 0, 1});
  return c.to_host();
}

TEST(GemmEdges, Fp32KeepsEveryBit) {
  const std::vector<float> values(32, 1024.5F);
  EXPECT_EQ(multiply<float>(32, 16, values, std::vector<float>(16, 1)), std::vector<float>(512, 1024.5F));
}

TEST(GemmEdges, Bf16SumsInFp32) {
  for (const int n : {1, 16}) {
    const std::vector<BFloat16> ones(static_cast<std::size_t>(n) * 512, BFloat16(1));
    for (const float sum : multiply(n, n, ones, ones)) EXPECT_EQ(sum, 512);
  }
}

TEST(GemmEdges, AnInfinityStaysInItsRow) {
  constexpr std::size_t m = 19;
  std::vector<Half> a(m * 5, Half(1));
  a.back() = Half(INFINITY);
  const std::vector<Half> c = multiply(m, 9, a, std::vector<Half>(45, Half(1)));
  for (std::size_t i = 0; i < c.size(); ++i) EXPECT_EQ(c[i], i % m == m - 1 ? INFINITY : 5) << i;
}

std::vector<float> fractions(std::size_t count, float high) {
  std::mt19937 random(count);
  std::vector<float> values(count);
  for (float& x : values) x = std::uniform_real_distribution<float>(0, high)(random);
  return values;
}

TEST(GemmEdges, Fp32BitsDoNotDependOnTheBlock) {
  for (const std::size_t m : {5, 27, 32}) {
    const auto a = fractions(m * 24, 1);
    const auto b = fractions(std::size_t{24} * 20, 1);
    for (const unsigned threads : {1, 33, 512})
      EXPECT_EQ(multiply(m, 20, a, b, threads), multiply(m, 20, a, b));
  }
}

__global__ void as_tf32(const float* a, const float* b, float* c) {
  gemm(this_warp(), 1, converted<TFloat32>(matrix<32, 32>(a)), converted<TFloat32>(matrix<32, 32>(b)), 0,
       matrix<32, 32>(c));
}

TEST(GemmEdges, Tf32HasNoBias) {
  const auto values = fractions(2048, 10);
  const DeviceArray<float> inputs(values);
  const DeviceArray<float> c{std::vector<float>(1024)};
  launch(as_tf32, {1, 32}, inputs.data(), inputs.data() + 1024, c.data());
  const auto rounded = c.to_host();
  const auto exact =
      multiply<float>(32, 32, {values.begin(), values.begin() + 1024}, {values.begin() + 1024, values.end()});
  double mean = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) mean += (rounded[i] - exact[i]) / exact[i] / 1024;
  EXPECT_NE(rounded, exact);
  EXPECT_LT(std::abs(mean), 5e-5);  // truncation gives 7e-4
}

/// Every stride is 2³¹ or more once it is multiplied by an index.
__global__ void far_apart(signed char* memory, int* sums, int leading) {
  const auto a = matrix(memory, 16, 4, leading);
  if (threadIdx.x < 16) {
    for (int k = 0; k < 4; ++k) a(threadIdx.x, k) = static_cast<signed char>(threadIdx.x + k);
  }
  __syncthreads();
  gemm(this_block(), 1, a, transposed(a), 0, matrix(sums, 16, 16));
  gemm(this_block(), 1, transposed(a), a, 0, matrix(sums + 256, 4, 4));
}

TEST(GemmEdges, OffsetsPastTwoToTheThirtyOne) {
  constexpr int leading = 0x30000000;
  const DeviceBytes memory(nullptr, std::size_t{3} * leading + 16);
  const DeviceArray<int> sums{std::vector<int>(256 + 16)};
  launch(far_apart, {1, 32}, static_cast<signed char*>(memory.data()), sums.data(), leading);
  std::vector<int> expected(256 + 16);
  for (int i = 0; i < 16; ++i) {
    for (int k = 0; k < 4; ++k) {
      for (int j = 0; j < 16; ++j) expected[i + 16 * j] += (i + k) * (j + k);
      for (int l = 0; l < 4; ++l) expected[256 + k + 4 * l] += (i + k) * (i + l);
    }
  }
  EXPECT_EQ(sums.to_host(), expected);
}

template <class P>
__global__ void matrix_by_vector(P p) {
  const auto x = vector(p.b.data, p.b.rows, p.b.leading);
  gemv(this_block(), p.alpha, p.a[0], x, p.beta, vector(p.c.data, p.c.rows));
}

TEST(Gemv, AnyShapeWithAStridedVector) {
  for (Case given : sweep(8, 200, 8)) {
    given.n = 1;
    check(matrix_by_vector<Product<float, float, float, rows_of_b>>, 33, given);
    check(matrix_by_vector<Product<Half, Half, Half, rows_of_a | rows_of_b>>, 64, given);
  }
}

__global__ void scaled_sums(double alpha, const float* x, double* y, double* z) {
  axpy(this_block(), alpha, vector<3>(x, 2), vector<3>(y), vector(z, 3));
  axpy(this_block(), alpha, vector<3>(x, 2), vector<3>(y));
}

TEST(Axpy, InPlaceAndIntoAThirdVector) {
  for (const double alpha : {0.0, 0.5}) {
    const DeviceArray<float> x({alpha == 0 ? NAN : 1, NAN, 2, NAN, 3});
    const DeviceArray<double> y({10, 20, 0x1p-40});
    const DeviceArray<double> z({NAN, NAN, NAN});
    launch(scaled_sums, {1, 2}, alpha, x.data(), y.data(), z.data());
    const std::vector<double> expected{10 + alpha, 20 + 2 * alpha, 0x1p-40 + 3 * alpha};
    EXPECT_EQ(y.to_host(), expected);
    EXPECT_EQ(z.to_host(), expected);
  }
}

}  // namespace
}  // namespace inlay::test
