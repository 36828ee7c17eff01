// wgmma against plain loops. The simulator and a GPU must both pass.

#include <cmath>
#include <cstring>
#include <limits>
#include <random>

#include "ring.cuh"

namespace inlay::test {
namespace {

using Wgmma = Sm90aTest;

constexpr size_t wgmma_steps = 4;

/// Where an input lies in shared memory.
struct Placement {
  u32 swizzle;
  u32 box_bytes;
  u32 starts[wgmma_steps];
};

/// One warpgroup copies `image` to shared memory, and multiplies into the row-major `sums`.
template <class A, class B, bool TransposedA, bool TransposedB, int N, class Sum>
__global__ void multiply_image([[maybe_unused]] Sum* sums, [[maybe_unused]] const u32* image,
                               [[maybe_unused]] size_t words, [[maybe_unused]] Placement a,
                               [[maybe_unused]] Placement b, [[maybe_unused]] bool accumulates) {
#if INLAY_HAS_SM90A
  u8* const shared = aligned_shared();
  for (size_t i = threadIdx.x; i < words; i += 128) reinterpret_cast<u32*>(shared)[i] = image[i];
  ptx::async_proxy_fence();
  __syncthreads();
  Sum d[2][N / 4];
  for_each_sum(d, threadIdx.x, [&](Sum& sum, size_t row, size_t column) { sum = sums[row * N + column]; });
  const ptx::SharedMatrix left(shared, a.swizzle, a.box_bytes);
  const ptx::SharedMatrix right(shared, b.swizzle, b.box_bytes);
  ptx::pin(d);
  ptx::wgmma_fence();
  INLAY_UNROLL
  for (size_t step = 0; step < wgmma_steps; ++step) {
    ptx::wgmma<A, B, TransposedA, TransposedB>(d, left + a.starts[step], right + b.starts[step],
                                               accumulates || step > 0);
  }
  ptx::wgmma_commit();
  ptx::wgmma_wait<0>();
  ptx::pin(d);
  for_each_sum(d, threadIdx.x, [&](Sum sum, size_t row, size_t column) { sums[row * N + column] = sum; });
#endif
}

/// Rows of A or columns of B, each with 128 bytes of K.
struct Input {
  const void* elements;
  size_t rows;
  size_t element_bytes;
  bool transposed;
};

/// Appends the input to the image, in boxes such as TMA would write.
Placement place(std::vector<u32>& image, const Input& input, u32 swizzle) {
  const size_t size = input.element_bytes;
  const size_t depth = 128 / size;
  const size_t box = (input.transposed ? depth : input.rows) * swizzle;
  const size_t start = 4 * image.size();
  const auto offset = [&](size_t row, size_t k) {
    const size_t along = (input.transposed ? row : k) * size;
    return start + along / swizzle * box + (input.transposed ? k : row) * swizzle + along % swizzle;
  };
  image.resize((offset(input.rows - 1, depth - 1) / 1024 + 1) * 256, ~0U);
  for (size_t i = 0; i < input.rows * depth; ++i) {
    std::memcpy(reinterpret_cast<u8*>(image.data()) + swizzled_offset(offset(i / depth, i % depth), swizzle),
                static_cast<const u8*>(input.elements) + i * size, size);
  }
  Placement placement{swizzle, static_cast<u32>(box), {}};
  for (size_t step = 0; step < wgmma_steps; ++step) placement.starts[step] = offset(0, step * 32 / size);
  return placement;
}

template <int N, bool TransposedA = false, bool TransposedB = false, class A, class B, class Sum>
std::vector<Sum> run_wgmma(const std::vector<A>& a, const std::vector<B>& b, const std::vector<Sum>& c,
                           u32 swizzle = 128, bool accumulates = true) {
  std::vector<u32> words;
  const Placement left = place(words, {a.data(), 64, sizeof(A), TransposedA}, swizzle);
  const Placement right = place(words, {b.data(), N, sizeof(B), TransposedB}, swizzle);
  const DeviceArray<u32> image(words);
  const DeviceArray<Sum> d(c);
  launch(multiply_image<A, B, TransposedA, TransposedB, N, Sum>, {1, 128, alignment_slack + 4 * words.size()},
         d.data(), image.data(), words.size(), left, right, accumulates);
  return d.to_host();
}

/// Integers of T's whole range; or fractions in [-1, 1], which are quarters if the sums must be exact.
template <class T>
std::vector<T> random_inputs(size_t count, unsigned seed, bool exact) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const double fraction = static_cast<double>(generator()) * 0x1p-31 - 1;
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(generator() >> (sizeof(T) == 4 ? 2 : 0));
    } else {
      value = static_cast<T>(exact ? std::round(4 * fraction) / 4 : fraction);
    }
  }
  return values;
}

using Doubles = std::vector<double>;

template <class T>
Doubles widened(const std::vector<T>& values) {
  return Doubles(values.begin(), values.end());
}

/// Checks d with c and without it.
void expect_products(const Doubles& a, const Doubles& b, const Doubles& c, const Doubles& with_c,
                     const Doubles& without_c, bool exact) {
  const size_t depth = a.size() / 64;
  const size_t n = b.size() / depth;
  for (size_t i = 0; i < c.size(); ++i) {
    const double* row = &a[i / n * depth];
    const double* column = &b[i % n * depth];
    double sum = 0;
    for (size_t k = 0; k < depth; ++k) sum += row[k] * column[k];
    const double bound = exact ? 0 : 0x1p-23 * depth * (depth + 1);  // no term is above 1
    ASSERT_NEAR(with_c[i], sum + c[i], bound) << "element " << i;
    ASSERT_NEAR(without_c[i], sum, bound) << "element " << i;
  }
}

template <class A, class B, int N, bool TransposedA = false, bool TransposedB = false>
void check_wgmma() {
  using Sum = detail::Choose<std::is_integral_v<A>, int, float>;
  constexpr size_t depth = 128 / sizeof(A);
  constexpr bool exact = sizeof(A) == 1;
  const auto a = random_inputs<A>(64 * depth, 1, exact);
  const auto b = random_inputs<B>(N * depth, 2, exact);
  const auto c = random_inputs<Sum>(size_t{64} * N, 3, exact);
  for (const u32 swizzle : {32, 64, 128}) {
    SCOPED_TRACE(swizzle);
    expect_products(widened(a), widened(b), widened(c),
                    widened(run_wgmma<N, TransposedA, TransposedB>(a, b, c, swizzle, true)),
                    widened(run_wgmma<N, TransposedA, TransposedB>(a, b, c, swizzle, false)), exact);
  }
}

TEST_F(Wgmma, Half) { check_wgmma<Half, Half, 8>(); }
TEST_F(Wgmma, HalfWithATransposed) { check_wgmma<Half, Half, 48, true, false>(); }
TEST_F(Wgmma, HalfWithBTransposed) { check_wgmma<Half, Half, 8, false, true>(); }
TEST_F(Wgmma, HalfWithBothTransposed) { check_wgmma<Half, Half, 144, true, true>(); }
TEST_F(Wgmma, BFloat16) { check_wgmma<BFloat16, BFloat16, 32>(); }
TEST_F(Wgmma, BFloat16WithBothTransposed) { check_wgmma<BFloat16, BFloat16, 80, true, true>(); }
TEST_F(Wgmma, TFloat32) { check_wgmma<TFloat32, TFloat32, 16>(); }
TEST_F(Wgmma, E4M3ByE4M3) { check_wgmma<Float8E4M3, Float8E4M3, 16>(); }
TEST_F(Wgmma, E4M3ByE5M2) { check_wgmma<Float8E4M3, Float8E5M2, 16>(); }
TEST_F(Wgmma, E5M2ByE4M3) { check_wgmma<Float8E5M2, Float8E4M3, 16>(); }
TEST_F(Wgmma, E5M2ByE5M2) { check_wgmma<Float8E5M2, Float8E5M2, 16>(); }
TEST_F(Wgmma, SignedBySigned) { check_wgmma<i8, i8, 16>(); }
TEST_F(Wgmma, SignedByUnsigned) { check_wgmma<i8, u8, 16>(); }
TEST_F(Wgmma, UnsignedBySigned) { check_wgmma<u8, i8, 16>(); }
TEST_F(Wgmma, UnsignedByUnsigned) { check_wgmma<u8, u8, 16>(); }

TEST_F(Wgmma, IntegerSumsWrapAround) {
  const auto d =
      run_wgmma<16>(std::vector<u8>(8192, 255), std::vector<u8>(2048, 255), std::vector(1024, 0x7fffffff));
  EXPECT_EQ(d, std::vector(1024, std::numeric_limits<int>::min() + 128 * 255 * 255 - 1));
}

TEST_F(Wgmma, TFloat32DropsTheLow13Bits) {
  const auto above_one = detail::bit_cast<TFloat32>(0x3f801fffU);  // rounding would give 1 + 2⁻¹⁰
  const auto d =
      run_wgmma<16>(std::vector(2048, above_one), std::vector(512, above_one), std::vector(1024, 0.f));
  EXPECT_EQ(d, std::vector(1024, 32.f));
}

/// What one instruction makes of c + a·b, where the rest of K is zeros.
template <class T, int N>
float dot(float c, const std::vector<float>& a, const std::vector<float>& b, bool accumulates = true) {
  constexpr size_t depth = 128 / sizeof(T);
  std::vector left(64 * depth, T(0.f));
  std::vector right(N * depth, T(0.f));
  for (size_t k = 0; k < a.size(); ++k) {
    left[k] = T(a[k]);
    right[k] = T(b[k]);
  }
  return run_wgmma<N>(left, right, std::vector(size_t{64} * N, c), 128, accumulates)[0];
}
constexpr auto half_dot = dot<Half, 8>;

float fp8_dot(float c, const std::vector<float>& a, const std::vector<float>& b) {
  return dot<Float8E5M2, 16>(c, a, b);
}

constexpr float infinity = std::numeric_limits<float>::infinity();

TEST_F(Wgmma, FloatSumsRoundTowardZero) {
  EXPECT_EQ(half_dot(1, {0x1.8p-12f}, {0x1p-12f}, true), 1);  // three quarters of the last place
}

TEST_F(Wgmma, OverwritingNeverReadsTheSums) { EXPECT_EQ(half_dot(std::nanf(""), {2}, {3}, false), 6); }

TEST_F(Wgmma, Fp8SumsKeep13FractionBits) {
  for (int bits = 11; bits <= 16; ++bits) {
    const float small = std::ldexp(1.f, -bits);
    const float expected = bits <= 13 ? small : 0;
    EXPECT_EQ(fp8_dot(1, {small}, {1}) - 1, expected) << "beside the old sum, bit " << bits;
    EXPECT_EQ(fp8_dot(0, {1, small}, {1, 1}) - 1, expected) << "beside a product, bit " << bits;
    EXPECT_EQ(fp8_dot(1 + small, {}, {}) - 1, expected) << "in the old sum, bit " << bits;
  }
}

TEST_F(Wgmma, Fp8TermsAreCutOneByOne) {
  const float small = 0x1p-14f;
  EXPECT_EQ(fp8_dot(1, {small, small, small, small}, {1, 1, 1, 1}) - 1, 0);
  EXPECT_EQ(fp8_dot(1, {-small}, {1}) - 1, 0) << "toward zero";
  EXPECT_EQ(fp8_dot(0, {1.5f, small, small}, {1.5f, 2, 2}) - 2.25f, 4 * small)
      << "products are not normalised";
  EXPECT_EQ(fp8_dot(1, {1, small}, {1, 2}) - 2, 0) << "the total is cut too";
}

TEST_F(Wgmma, Fp8SumsKeepInfinityAndNan) {
  EXPECT_EQ(fp8_dot(-infinity, {1}, {1}), -infinity);
  EXPECT_TRUE(std::isnan(fp8_dot(1, {std::nanf("")}, {0})));
}

TEST_F(Wgmma, DrainsARingThatTmaFills) {
  for (const u32 depth : {8, 128, 456})
    EXPECT_EQ((count_ring_errors<RingFlaw::none, 256>(depth)), 0) << depth;
}

}  // namespace
}  // namespace inlay::test
