// Emulated pipelines, under the kernel that a user would write for a native one.
#include <algorithm>
#include <cmath>
#include <inlay/emulation.cuh>
#include <numeric>
#include <random>

#include "pipeline/harness.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

using Emulated = Hopper;
using Shape = PipelineShape<128, 64>;

__global__ void keep(const detail::Verdict* from, detail::Verdict* to) { *to = *from; }

/// Like many an epilogue, it reduces over a warp, and takes sums outside the product to be zeros.
template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks)
    multiply_and_count(const __grid_constant__ P pipeline, int* positives) {
  pipeline.for_each_tile(dynamic_shared(), [&](const auto& tile, const auto& sums) {
    tile.store(sums);
    int count = 0;
    sums.map([&](typename P::Sum sum) { return count += sum > 0 ? 1 : 0; });
    for (int distance = 1; distance < 32; distance *= 2) count += __shfl_xor_sync(~0U, count, distance);
    if (threadIdx.x % 32 == 0) positives[blockIdx.x * 32 + threadIdx.x / 32] += count;
  });
}

/// A's rows are contiguous, and so are B's: K runs along one input and across the other. In fp64 the output
/// is column-major. Lines are padded with NaN to a multiple of `padding`, and 4 is what TMA takes.
template <class T, int Bits>
class Trial {
 public:
  Trial(int m, int n, int k, int padding = 4)
      : m_(m),
        n_(n),
        k_(k),
        padding_(padding),
        a_(std::size_t{1} * m * padded(k), nan),
        b_(std::size_t{1} * k * padded(n), nan) {
    std::mt19937 random(k);
    std::normal_distribution<T> normal;
    fill([&](int, int) { return normal(random); }, [&](int, int) { return normal(random); });
  }

  T& a(int i, int k) { return a_[std::size_t{1} * i * padded(k_) + k]; }
  T& b(int k, int j) { return b_[std::size_t{1} * k * padded(n_) + j]; }

  void fill(const std::function<T(int, int)>& left, const std::function<T(int, int)>& right) {
    for (int k = 0; k < k_; ++k) {
      for (int i = 0; i < m_; ++i) a(i, k) = left(i, k);
      for (int j = 0; j < n_; ++j) b(k, j) = right(k, j);
    }
  }

  /// Checks every element against the documented bound, and returns whether the guard chose the native
  /// product.
  bool run(double scale_of_bound = 1) {
    const DeviceArray<T> left(a_);
    const DeviceArray<T> right(b_);
    const DeviceArray<T> out(std::vector<T>(std::size_t{1} * m_ * n_, nan));
    const DeviceArray<detail::Verdict> verdict(std::vector<detail::Verdict>(1));
    const int tiles = detail::ceil_div(m_, Shape::rows) * detail::ceil_div(n_, Shape::cols);
    const DeviceArray<int> positives(std::vector<int>(std::size_t{32} * tiles));
    const auto x = matrix(left.data(), row_major(m_, k_, padded(k_)));
    const auto y = matrix(right.data(), row_major(k_, n_, padded(n_)));
    const auto use = [&](auto pipeline) {
      launch(multiply_and_count<decltype(pipeline)>, launch_for(pipeline), pipeline, positives.data());
      launch(keep, {}, pipeline.rescaling.verdict, verdict.data());
    };
    using How = detail::Emulation<Shape, Bits, detail::Bare<decltype(x)>, detail::Bare<decltype(y)>,
                                  decltype(output(nullptr))>;
    EXPECT_TRUE(How::run(nullptr, use, x, y, output(out.data())));
    std::vector<T> c = out.to_host();
    const std::vector<int> counts = positives.to_host();
    EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0),
              std::count_if(c.begin(), c.end(), [](T sum) { return sum > 0; }));
    const bool is_native = verdict.to_host()[0].wants_native();
    const long double bound =
        is_native ? k_ * std::numeric_limits<T>::epsilon() : scale_of_bound * emulated_bound();
    int wrong = 0;
    for (int e = 0; e < m_ * n_; ++e)
      wrong += is_within(output(c.data())(e / n_, e % n_), e / n_, e % n_, bound) ? 0 : 1;
    EXPECT_EQ(wrong, 0) << "of " << m_ << " x " << n_ << " x " << k_
                        << (is_native ? ", native" : ", emulated");
    return is_native;
  }

 private:
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  int padded(int length) const { return detail::round_up(length, padding_); }

  auto output(T* data) const {
    if constexpr (sizeof(T) == 8) {
      return matrix(data, m_, n_);
    } else {
      return matrix(data, row_major(m_, n_));
    }
  }

  double emulated_bound() const {
    if (sizeof(T) == 8) return std::ldexp(std::sqrt(k_) + 4, -Bits - 1);
    return Bits > 10 ? (56 + k_ / 32.) * 0x1p-24 : 0x1p-9 + k_ * 0x1p-29;
  }

  bool is_within(T result, int i, int j, long double bound) {
    long double exact = 0;
    long double sizes = 0;
    for (int k = 0; k < k_; ++k) {
      const long double term = static_cast<long double>(a(i, k)) * b(k, j);
      exact += term;
      sizes += std::abs(term);
    }
    if (!std::isfinite(exact)) return std::isnan(exact) ? std::isnan(result) : result == exact;
    return std::abs(result - exact) <= bound * sizes + (bound > 0 ? std::numeric_limits<T>::denorm_min() : 0);
  }

  int m_;
  int n_;
  int k_;
  int padding_;
  std::vector<T> a_;
  std::vector<T> b_;
};

template <class T, int Bits>
void check_benign() {
  EXPECT_FALSE((Trial<T, Bits>(133, 70, 150).run()));
  // Lines far apart in size, and some of zeros.
  Trial<T, Bits> graded(7, 9, 300);
  graded.fill(
      [&](int i, int k) { return graded.a(i, k) * std::ldexp(T{1}, 15 * i - 50) * (i == 2 ? 0 : 1); },
      [&](int k, int j) { return graded.b(k, j) * std::ldexp(T{1}, 60 - 14 * j) * (j == 4 ? 0 : 1); });
  EXPECT_FALSE(graded.run());
  // Norms prove nothing here, and the product of the magnitudes does.
  Trial<T, Bits> sparse(9, 7, 500);
  sparse.fill([&](int i, int k) { return std::max<T>(sparse.a(i, k), 0); },
              [&](int k, int j) { return sparse.b(k, j); });
  EXPECT_FALSE(sparse.run());
}

template <class T, int Bits>
void check_guard() {
  using Limits = std::numeric_limits<T>;
  for (const T special : {Limits::infinity(), Limits::quiet_NaN(), Limits::denorm_min()}) {
    Trial<T, Bits> trial(3, 5, 40);
    (special > 1 ? trial.a(2, 39) : trial.b(0, 4)) = special;
    trial.b(39, 1) = 0;
    EXPECT_TRUE(trial.run());
  }
  // Large entries meet zeros, or tiny ones, in one result alone.
  for (const T partner : {T{0}, T(1e-30)}) {
    Trial<T, Bits> trial(3, 5, 40);
    trial.a(1, 7) = T(1e30);
    trial.b(7, 3) = partner;
    EXPECT_TRUE(trial.run());
  }
  // The native product of inputs that TMA cannot take.
  Trial<T, Bits> odd(131, 67, 41, 1);
  odd.a(130, 40) = Limits::denorm_min();
  EXPECT_TRUE(odd.run());
}

/// A and B are graded along K in opposite ways, more and more, so that the guard's threshold is crossed.
template <class T, int Bits>
void check_threshold(std::initializer_list<int> spans) {
  std::vector<bool> verdicts;
  for (const int span : spans) {
    Trial<T, Bits> trial(4, 4, 128);
    trial.fill([&](int i, int k) { return trial.a(i, k) * std::exp2(T(-span * k) / 128); },
               [&](int k, int j) { return trial.b(k, j) * std::exp2(T(span * k) / 128); });
    verdicts.push_back(trial.run());
  }
  EXPECT_FALSE(verdicts.front());
  EXPECT_TRUE(verdicts.back());
}

TEST_F(Emulated, Fp32) { check_benign<float, 23>(); }
TEST_F(Emulated, Fp64) { check_benign<double, 52>(); }
TEST_F(Emulated, GuardInFp32) { check_guard<float, 23>(); }
TEST_F(Emulated, GuardInFp64) { check_guard<double, 52>(); }
TEST_F(Emulated, ThresholdInFp32) { check_threshold<float, 23>({8, 12, 16, 20, 30}); }
TEST_F(Emulated, ThresholdInFp64) { check_threshold<double, 52>({2, 4, 6, 8, 14}); }

/// All of A's elements but one are scaled to just under a half, and so are lost. That error is as large as
/// the guard supposes, and B's first element decides how much of the result it is.
TEST_F(Emulated, TheGuardIsRightWhereEveryRoundingIsTheWorst) {
  std::vector<bool> verdicts;
  for (const double first : {0.5, 0.25, 0.125, 0.0625, 0.03125}) {
    Trial<double, 52> trial(1, 1, 128);
    trial.fill([](int, int k) { return k == 0 ? 1 : 0.499 * 0x1p-58; },
               [&](int k, int) { return k == 0 ? first : 1; });
    verdicts.push_back(trial.run());
  }
  EXPECT_FALSE(verdicts.front());
  EXPECT_TRUE(verdicts.back());
}

TEST_F(Emulated, IntegersAreExactInFp64) {
  Trial<double, 52> trial(5, 6, 200);
  trial.fill([&](int i, int k) { return std::round(trial.a(i, k) * 1e6); },
             [&](int k, int j) { return std::round(trial.b(k, j) * 1e6); });
  EXPECT_FALSE(trial.run(0));
}

/// Parallel lines reach the largest product that their lengths allow.
TEST_F(Emulated, TheResiduesDetermineTheLargestProduct) {
  for (int step = 0; step < 4; ++step) {
    const double size = std::sqrt(detail::product_of_moduli(15) / 2 / 128) * (0.9985 + 0.0006 * step);
    Trial<double, 52> trial(2, 1, 128);
    trial.fill([&](int i, int) { return i == 0 ? size : -size; }, [&](int, int) { return size; });
    EXPECT_FALSE(trial.run());
  }
}

TEST_F(Emulated, SmallProductsRunNativelyAndSaySo) {
  const DeviceArray<float> data({1024.5F, 0, 0, 0, 1, 0, 0, 0, 0});
  const auto one = [&](int first) { return matrix(data.data() + first, row_major(1, 1, 4)); };
  const Report report = with_pipeline<Shape>(
      MantissaBits<23>{},
      [](auto pipeline) { launch(multiply<decltype(pipeline)>, launch_for(pipeline), pipeline); }, one(0),
      one(4), one(8));
  EXPECT_FALSE(report.is_emulated);
  EXPECT_STREQ(report.reason, "emulation would be slower at this shape");
  EXPECT_EQ(data.to_host()[8], 1024.5F);
}

}  // namespace
}  // namespace inlay::test
