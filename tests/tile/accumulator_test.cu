// Products that stay in registers: summed in steps, mapped, narrowed and multiplied again.
#include <cmath>
#include <random>

#include "support/device_array.hpp"
#include "support/product.hpp"

namespace inlay::test {
namespace {

/// A block takes one clipped tile, and K in pieces.
template <int Threads, class P>
__global__ void in_steps(P p) {
  const auto a = [&](int step) { return tile<32, 16>(p.a[0], blockIdx.x, step); };
  const auto b = [&](int step) { return tile<16, 24>(p.b[0], step, blockIdx.y); };
  auto sums = accumulator(this_block<Threads>(), a(0), b(0));
  for (int step = 0; step * 16 < p.a.cols; ++step) accumulate(sums, a(step), b(step));
  store(p.alpha, sums, p.beta, tile<32, 24>(p.c[0], blockIdx.x, blockIdx.y));
}

template <int Threads, class P>
void check_steps() {
  for (const Case& given : sweep(8, 70, 1)) {
    check(in_steps<Threads, P>, Launch{dim3((given.m + 31) / 32, (given.n + 23) / 24), Threads}, given);
  }
}

TEST(Accumulator, SumsInStepsOnTheFmaEngine) { check_steps<50, Product<float>>(); }
TEST(Accumulator, SumsInStepsOnTheMmaEngine) { check_steps<96, Product<Half, Half, float, rows_of_c>>(); }

TEST(Accumulator, NarrowSumsLeaveAWideOutputWhole) {
  check_steps<32, Product<signed char, signed char, long long>>();
}

constexpr int m = 27;
constexpr int hidden = 20;
constexpr int n = 11;
constexpr int k = 9;

/// Not zero at zero, so that padding would show, and different at every position.
struct Activation {
  INLAY_FN float operator()(float x, int row, int col) const {
    return (x > 0 ? x : 0) + static_cast<float>(1 + row % 3 + col % 4) / 8;
  }
};

template <class T, int Threads>
__global__ void two_layers(const T* x, const T* first, const T* second, float* between, float* y) {
  const auto scope = this_team<Threads>();
  const auto sums = product(scope, matrix<m, k>(x), matrix<k, hidden>(first), WholeRows{});
  const auto activated = converted<T>(sums.map(Activation{}));
  store(activated, matrix<m, hidden>(between));
  store(product(scope, activated, matrix<hidden, n>(second)), matrix(y, row_major<m, n>()));
}

template <class T>
std::vector<T> fractions(int count) {
  std::mt19937 random(count);
  std::vector<T> values(count);
  for (T& x : values) x = convert<T>(std::uniform_real_distribution<double>(-1, 1)(random));
  return values;
}

template <class A, class B>
double dot(const A& a, const B& b, int row, int col) {
  double sum = 0;
  for (int i = 0; i < a.cols(); ++i) sum += convert<double>(a(row, i)) * convert<double>(b(i, col));
  return sum;
}

template <class T, int Threads>
void check_two_layers() {
  const auto x = fractions<T>(m * k);
  const auto first = fractions<T>(k * hidden);
  const auto second = fractions<T>(hidden * n);
  const DeviceArray<T> inputs[] = {DeviceArray<T>(x), DeviceArray<T>(first), DeviceArray<T>(second)};
  const DeviceArray<float> device_between{std::vector<float>(std::size_t{m} * hidden, NAN)};
  const DeviceArray<float> device_y{std::vector<float>(std::size_t{m} * n, NAN)};
  launch(two_layers<T, Threads>, {1, Threads}, inputs[0].data(), inputs[1].data(), inputs[2].data(),
         device_between.data(), device_y.data());
  const auto between = device_between.to_host();
  const auto y = device_y.to_host();
  const auto activated = matrix<m, hidden>(between.data());
  const double roundoff = std::ldexp(1, -detail::type_of<T>().digits());
  for (int row = 0; row < m; ++row) {
    for (int col = 0; col < hidden; ++col) {
      const double sum = dot(matrix<m, k>(x.data()), matrix<k, hidden>(first.data()), row, col);
      const float expected = Activation{}(static_cast<float>(sum), row, col);
      EXPECT_NEAR(activated(row, col), expected, roundoff * expected + 2e-6) << row << ", " << col;
      EXPECT_EQ(activated(row, col), convert<float>(convert<T>(activated(row, col))));
    }
    for (int col = 0; col < n; ++col) {
      EXPECT_NEAR(y[row * n + col], dot(activated, matrix<hidden, n>(second.data()), row, col), 1e-5);
    }
  }
}

TEST(Accumulator, ChainsInFp16) { check_two_layers<Half, 64>(); }
TEST(Accumulator, ChainsInTf32) { check_two_layers<TFloat32, 32>(); }
TEST(Accumulator, ChainsInFp8) { check_two_layers<Float8E4M3, 128>(); }
TEST(Accumulator, ChainsInFp64) { check_two_layers<double, 32>(); }
TEST(Accumulator, ChainsInFp32) { check_two_layers<float, 64>(); }
TEST(Accumulator, ChainsInPartOfAWarp) { check_two_layers<Half, 16>(); }

__global__ void quantised(const signed char* a, int* visits, signed char* c) {
  const auto input = matrix<m, k>(a);
  const auto sums = product(this_block<128>(), input, transposed(input));
  const auto scaled = sums.map([&](int x, int row, int col) {
    ++visits[row + m * col];
    return static_cast<float>(x) / 64;
  });
  store(scaled, matrix<m, m>(c));
}

TEST(Accumulator, MapVisitsEachElementOnceAndAStoreSaturates) {
  std::vector<signed char> values(std::size_t{m} * k);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<signed char>(i * i % 151 - 75);
  const DeviceArray<signed char> a(values);
  const DeviceArray<int> visits{std::vector<int>(std::size_t{m} * m)};
  const DeviceArray<signed char> c{std::vector<signed char>(visits.size())};
  launch(quantised, {1, 128}, a.data(), visits.data(), c.data());
  EXPECT_EQ(visits.to_host(), std::vector<int>(visits.size(), 1));
  const auto result = c.to_host();
  const auto input = matrix<m, k>(values.data());
  for (int i = 0; i < m * m; ++i) {
    const double nearest = std::nearbyint(dot(input, transposed(input), i % m, i / m) / 64);
    EXPECT_EQ(result[i], std::fmin(std::fmax(nearest, -128), 127)) << i;
  }
}

}  // namespace
}  // namespace inlay::test
