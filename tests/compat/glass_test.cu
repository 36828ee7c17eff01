// glass::gemm, gemv and axpy: the quickstart's calls, then every overload, flag and scope.
#include <gtest/gtest.h>

#include <cmath>
#include <inlay/launch.cuh>
#include <limits>
#include <random>
#include <vector>

#include "glass_calls.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

template <class T>
std::vector<T> fractions(int count, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(generator);
  return values;
}

template <class T>
std::vector<T> nans(int count) {
  return std::vector<T>(count, std::numeric_limits<T>::quiet_NaN());
}

/// C is m × n, and a flag says that its operand is row-major.
struct Shape {
  int m;
  int n;
  int k;
  bool a = false;
  bool b = false;
  bool c = false;
};

template <class T>
std::vector<long double> reference(const Shape& s, T alpha, const T* a, const T* b, T beta, const T* c) {
  std::vector<long double> result(static_cast<size_t>(s.m) * s.n);
  for (int i = 0; i < s.m; ++i) {
    for (int j = 0; j < s.n; ++j) {
      long double sum = 0;
      for (int l = 0; l < s.k; ++l) {
        sum +=
            static_cast<long double>(a[s.a ? i * s.k + l : i + l * s.m]) * b[s.b ? l * s.n + j : l + j * s.k];
      }
      const int at = s.c ? i * s.n + j : i + j * s.m;
      result[at] = alpha * sum + (beta == 0 ? 0 : static_cast<long double>(beta) * c[at]);
    }
  }
  return result;
}

/// For sums of `terms` products, each at most 2 in magnitude.
template <class T>
void expect_close(const T* actual, const std::vector<long double>& expected, int terms) {
  const long double bound = (terms + 2) * (terms + 2) * std::numeric_limits<T>::epsilon();
  for (size_t i = 0; i < expected.size(); ++i)
    ASSERT_LE(std::abs(actual[i] - expected[i]), bound) << "at " << i;
}

TEST(GlassQuickstart, RunTimeGemmGivesTheSameBitsInAnyBlock) {
  for (const Shape s :
       {Shape{1, 1, 1}, Shape{5, 3, 7}, Shape{27, 19, 9}, Shape{32, 32, 32}, Shape{4, 6, 0}}) {
    const auto a = fractions<float>(s.m * s.k, 1);
    const auto b = fractions<float>(s.k * s.n, 2);
    std::vector<float> first;
    for (const dim3 block : {dim3(256), dim3(1), dim3(5, 3, 3)}) {
      const DeviceArray da(a), db(b), dc(nans<float>(s.m * s.n));
      launch(quickstart::multiply<float>, {1, block}, da.data(), db.data(), dc.data(), s.m, s.n, s.k);
      const auto c = dc.to_host();
      expect_close(c.data(), reference<float>(s, 1, a.data(), b.data(), 0, nullptr), s.k);
      if (first.empty()) first = c;
      EXPECT_EQ(c, first);
    }
  }
}

TEST(GlassQuickstart, CompileTimeSizes) {
  const auto a = fractions<float>(36, 1);
  const auto b = fractions<float>(36, 2);
  std::vector<long double> sum(36);
  for (int i = 0; i < 36; ++i) sum[i] = 1.5L * a[i] + b[i];
  for (const unsigned threads : {256, 32, 7}) {
    const DeviceArray da(a), db(b), dc(nans<float>(36));
    launch(quickstart::six_by_six<float>, {1, threads}, da.data(), db.data(), dc.data());
    // The gemv writes the product's first column again.
    expect_close(dc.to_host().data(), reference<float>({6, 6, 6}, 1, a.data(), b.data(), 0, nullptr), 6);
    expect_close(db.to_host().data(), sum, 1);
  }
}

TEST(GlassQuickstart, RunTimeVectors) {
  for (const Shape s : {Shape{6, 1, 6}, Shape{13, 1, 5}, Shape{300, 1, 20}}) {
    const auto a = fractions<float>(s.m * s.k, 1);
    const auto x = fractions<float>(s.k, 2);
    auto expected = reference<float>(s, 1, a.data(), x.data(), 0, nullptr);
    for (int i = 0; i < s.k; ++i) expected[i] += 1.5L * x[i];
    const DeviceArray da(a), dx(x), dy(nans<float>(s.m));
    launch(quickstart::vectors<float>, {1, 256}, da.data(), dx.data(), dy.data(), s.m, s.k);
    expect_close(dy.to_host().data(), expected, s.k + 1);
  }
}

/// Items that lie end to end. A kernel calls the overload without beta if `overwrites`.
template <class T>
struct Call {
  Shape shape;
  T alpha;
  T beta;
  const T* a;
  const T* b;
  T* c;
  bool overwrites;

  __device__ Call item(unsigned number) const {
    const int i = static_cast<int>(number);
    const Shape& s = shape;
    return {s, alpha, beta, a + i * s.m * s.k, b + i * s.k * s.n, c + i * s.m * s.n, overwrites};
  }
};

template <class T>
void check(void (*kernel)(Call<T>), const Shape& s, unsigned threads, int items = 1) {
  const int results = s.m * s.n;
  const auto a = fractions<T>(items * s.m * s.k, 1);
  const auto b = fractions<T>(items * s.k * s.n, 2);
  for (const bool overwrites : {false, true}) {
    SCOPED_TRACE(overwrites ? "without beta" : "with beta");
    const auto c = overwrites ? nans<T>(items * results) : fractions<T>(items * results, 3);
    const DeviceArray da(a), db(b), dc(c);
    const Call<T> call{s, T(1.25), T(-0.75), da.data(), db.data(), dc.data(), overwrites};
    launch(kernel, {1, threads}, call);
    const auto actual = dc.to_host();
    for (size_t i = 0; i < static_cast<size_t>(items); ++i) {
      const T beta = overwrites ? 0 : call.beta;
      expect_close(&actual[i * results],
                   reference(s, call.alpha, &a[i * s.m * s.k], &b[i * s.k * s.n], beta, &c[i * results]),
                   s.k);
    }
  }
}

/// A kernel in which each run of `threads` calls `function` on its own item, after any run-time sizes.
#define KERNEL(name, T, threads, function, ...)       \
  __global__ void name(Call<T> all) {                 \
    const auto p = all.item(threadIdx.x / (threads)); \
    if (p.overwrites) {                               \
      function(__VA_ARGS__, p.a, p.b, p.c);           \
    } else {                                          \
      function(__VA_ARGS__, p.a, p.b, p.beta, p.c);   \
    }                                                 \
  }

KERNEL(any_gemm, double, 1024, (glass::block::gemm<double, true, false, true>), p.shape.m, p.shape.n,
       p.shape.k, p.alpha)
KERNEL(block_gemm, float, 1024, (glass::gemm<float, 5, 3, 4, true>), p.alpha)
KERNEL(warp_gemm, double, 32, (glass::warp::gemm<double, 9, 7, 5, false, true>), p.alpha)
KERNEL(thread_gemm, float, 1, (glass::thread::gemm<float, 2, 3, 4, false, false, true>), p.alpha)

TEST(GlassGemm, RunTimeFlags) {
  check(any_gemm, {3, 5, 4, true, false, true}, 64);
  check(any_gemm, {19, 12, 7, true, false, true}, 80);
}
TEST(GlassGemm, TransposedA) { check(block_gemm, {5, 3, 4, true}, 40); }
TEST(GlassGemm, TransposedBInWarps) { check(warp_gemm, {9, 7, 5, false, true}, 96, 3); }
TEST(GlassGemm, RowMajorCInThreads) { check(thread_gemm, {2, 3, 4, false, false, true}, 5, 5); }

// gemv's sizes are A's before it is transposed.
KERNEL(any_gemv, float, 1024, (glass::gemv<float, true>), p.shape.k, p.shape.m, p.alpha)
KERNEL(block_gemv, float, 1024, (glass::block::gemv<float, 5, 3, false, true>), p.alpha)
KERNEL(warp_gemv, double, 32, (glass::warp::gemv<double, 4, 37, true, true>), p.alpha)
KERNEL(thread_gemv, float, 1, (glass::thread::gemv<float, 3, 2>), p.alpha)

TEST(GlassGemv, RunTimeTranspose) { check(any_gemv, {11, 1, 6, true}, 48); }
TEST(GlassGemv, RowMajor) { check(block_gemv, {5, 1, 3, true}, 3); }
TEST(GlassGemv, TransposedRowMajorInWarps) { check(warp_gemv, {37, 1, 4}, 64, 2); }
TEST(GlassGemv, InThreads) { check(thread_gemv, {3, 1, 2}, 5, 5); }

constexpr unsigned length = 37;
constexpr size_t forms = 8;

/// Form f works on the f-th vector of y. Those with a z write it there too, and read `other` as their y.
__global__ void every_axpy(float* x, float* other, float* y) {
  const auto out = [&](size_t form) { return y + form * length; };
  glass::axpy(length, 1.5f, x, out(0));
  glass::block::axpy<float, length>(1.5f, x, out(1));
  glass::axpy(length, 1.5f, x, other, out(2));
  glass::axpy<float, length>(1.5f, x, other, out(3));
  if (threadIdx.x >= 32) {
    glass::warp::axpy(length, 1.5f, x, out(4));
    glass::warp::axpy<float, length>(1.5f, x, out(5));
  } else if (threadIdx.x == 3) {
    glass::thread::axpy(length, 1.5f, x, out(6));
    glass::thread::axpy<float, length>(1.5f, x, out(7));
  }
}

TEST(GlassAxpy, EveryOverload) {
  const auto x = fractions<float>(length, 1);
  const auto other = fractions<float>(length, 2);
  const auto y = fractions<float>(forms * length, 3);
  std::vector<long double> expected(y.size());
  for (size_t i = 0; i < y.size(); ++i) {
    const bool has_z = i / length == 2 || i / length == 3;
    expected[i] = 1.5L * x[i % length] + (has_z ? other[i % length] : y[i]);
  }
  const DeviceArray dx(x), dother(other), dy(y);
  launch(every_axpy, {1, 64}, dx.data(), dother.data(), dy.data());
  expect_close(dy.to_host().data(), expected, 1);
  EXPECT_EQ(dother.to_host(), other);
}

/// The product goes to shared memory, whence the first and the last thread take it at once.
__global__ void with_trailing_sync(Call<float> p) {
  __shared__ float staged[15];
  glass::gemm<float, 5, 3, 4, true>(p.alpha, p.a, p.b, staged);
  if (threadIdx.x + 1 < blockDim.x && threadIdx.x > 0) return;
  for (unsigned i = threadIdx.x == 0 ? 0 : 1; i < 15; i += 2) {
    p.c[i] = staged[i] + (p.overwrites ? 0 : p.beta * p.c[i]);
  }
}

/// One warp makes its calls only after the other has returned from them, so a barrier would deadlock.
__global__ void without_trailing_sync(Call<float> p) {
  __shared__ float unused[2][5];
  if (threadIdx.x >= 32) __barrier_sync_count(1, 64);
  glass::gemm<float, 5, 3, 4, true, false, false, false>(p.alpha, p.a, p.b, p.overwrites ? 0 : p.beta, p.c);
  glass::gemv<float, 5, 3, false, true, false>(1.f, p.a, p.b, unused[0]);
  glass::axpy<float, false>(5, 1.f, p.a, p.b, unused[1]);
  if (threadIdx.x < 32) __barrier_sync_count(1, 64);
}

TEST(GlassTrailingSync, OnByDefault) { check(with_trailing_sync, {5, 3, 4, true}, 64); }
TEST(GlassTrailingSync, OffHoldsNoBarrier) { check(without_trailing_sync, {5, 3, 4, true}, 64); }

}  // namespace
}  // namespace inlay::test
