// Inlay's fragment maps and swizzles against CuTe's, which were written apart from them.
#include <cute/atom/mma_traits_sm80.hpp>
#include <cute/atom/mma_traits_sm90.hpp>
#include <cute/atom/mma_traits_sm90_gmma.hpp>
#include <numeric>

#include "interop/cute.cuh"
#include "pipeline/harness.cuh"

namespace inlay::test {
namespace {

namespace gmma = cute::SM90::GMMA;

/// CuTe's atom, repeated over Lines × Length elements as TMA's boxes are: down all lines, then along them.
template <class Atom, int Lines, int Length>
auto boxes_of() {
  return cute::as_position_independent_swizzle_layout(
      cute::tile_to_shape(Atom{}, Shape<cute::Int<Lines>, cute::Int<Length>>{}));
}

template <class T, template <class> class AlongK, template <class> class AlongMn, int Bytes>
void check_swizzle() {
  constexpr int lines = 24;
  constexpr int length = Bytes / sizeof(T) * 3;
  const auto rows = swizzled_row_major<T, lines, length>();
  const auto columns = swizzled_col_major<T, length, lines>();
  const auto their_rows = boxes_of<AlongK<T>, lines, length>();
  const auto their_columns = cute::as_position_independent_swizzle_layout(
      cute::tile_to_shape(AlongMn<T>{}, Shape<cute::Int<length>, cute::Int<lines>>{}, cute::Step<_2, _1>{}));
  for (int line = 0; line < lines; ++line) {
    for (int i = 0; i < length; ++i) {
      ASSERT_EQ(rows(line, i), their_rows(line, i)) << Bytes << " bytes, at " << line << ", " << i;
      ASSERT_EQ(columns(i, line), their_columns(i, line)) << Bytes << " bytes, at " << i << ", " << line;
    }
  }
}

template <class T>
void check_swizzles() {
  check_swizzle<T, gmma::Layout_K_SW32_Atom, gmma::Layout_MN_SW32_Atom, 32>();
  check_swizzle<T, gmma::Layout_K_SW64_Atom, gmma::Layout_MN_SW64_Atom, 64>();
  check_swizzle<T, gmma::Layout_K_SW128_Atom, gmma::Layout_MN_SW128_Atom, 128>();
}

TEST(CuteMaps, Swizzles) {
  check_swizzles<signed char>();
  check_swizzles<half_t>();
  check_swizzles<float>();
}

/// Each thread's values in a row, where `map` takes (thread, value) to a column-major index.
template <class T, class Map>
std::vector<T> dealt(const std::vector<float>& elements, const Map& map) {
  std::vector<T> values;
  for (int thread = 0; thread < cute::size<0>(map); ++thread) {
    for (int i = 0; i < cute::size<1>(map); ++i) values.push_back(convert<T>(elements[map(thread, i)]));
  }
  return values;
}

/// Small integers, and a·bᵀ. All three are column-major.
struct Factors {
  explicit Factors(Sizes sizes)
      : a(eighths<float>(storage_size(col_major(sizes.m, sizes.k)), 1)),
        b(eighths<float>(storage_size(col_major(sizes.n, sizes.k)), 2)),
        c(storage_size(col_major(sizes.m, sizes.n))) {
    for (float& x : a) x *= 8;
    for (float& x : b) x *= 8;
    multiply_plainly(sizes, 1.F, matrix(a.data(), sizes.m, sizes.k),
                     transposed(matrix(b.data(), sizes.n, sizes.k)), 0.F, matrix(c.data(), sizes.m, sizes.n));
  }

  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};

template <class T, class Sum>
__global__ void one_mma([[maybe_unused]] const T* a, [[maybe_unused]] const T* b,
                        [[maybe_unused]] Sum* sums) {
#if INLAY_SM >= 80
  using Word = detail::Choose<sizeof(T) == 8, double, unsigned>;
  const auto& left = reinterpret_cast<const Word(*)[16 / sizeof(Word)]>(a)[threadIdx.x];
  const auto& right = reinterpret_cast<const Word(*)[8 / sizeof(Word)]>(b)[threadIdx.x];
  Sum d[4] = {};
  if constexpr (sizeof(T) == 8) {
    detail::ptx::mma(d, left, right[0]);
  } else {
    detail::ptx::mma<T, T>(d, left, right);
  }
  for (int i = 0; i < 4; ++i) sums[4 * threadIdx.x + i] = d[i];
#endif
}

/// Registers that CuTe fills give the sums where CuTe looks for them.
template <class T, class Sum, class Instruction>
void check_mma() {
  using Traits = cute::MMA_Traits<Instruction>;
  const Factors factors({16, 8, cute::size<2>(typename Traits::Shape_MNK{})});
  const DeviceArray<T> a(dealt<T>(factors.a, typename Traits::ALayout{}));
  const DeviceArray<T> b(dealt<T>(factors.b, typename Traits::BLayout{}));
  const DeviceArray<Sum> sums{std::vector<Sum>(factors.c.size())};
  launch(one_mma<T, Sum>, {1, 32}, a.data(), b.data(), sums.data());
  EXPECT_EQ(sums.to_host(), dealt<Sum>(factors.c, typename Traits::CLayout{}));
}

TEST(CuteMaps, Mma) {
  if (detail::current_gpu().sm < 80) GTEST_SKIP() << "This needs a GPU of sm_80 or later.";
  check_mma<Half, float, cute::SM80_16x8x16_F32F16F16F32_TN>();
  check_mma<BFloat16, float, cute::SM80_16x8x16_F32BF16BF16F32_TN>();
  check_mma<TFloat32, float, cute::SM80_16x8x8_F32TF32TF32F32_TN>();
  check_mma<signed char, int, cute::SM80_16x8x32_S32S8S8S32_TN>();
  check_mma<double, double, cute::SM90_16x8x4_F64F64F64F64_TN>();
}

constexpr Sizes wgmma_sizes{64, 32, 64};

/// Multiplies images of shared memory, and says what each register holds and which element the tiling takes
/// it for.
__global__ void one_wgmma([[maybe_unused]] const Half* image, [[maybe_unused]] float* sums,
                          [[maybe_unused]] int* indices) {
#if INLAY_HAS_SM90A
  constexpr int m = wgmma_sizes.m;
  constexpr int n = wgmma_sizes.n;
  constexpr int k = wgmma_sizes.k;
  const auto block = this_block<128>();
  Half* shared = dynamic_shared<Half>();
  shared += -detail::ptx::shared_address(shared) % 1024 / sizeof(Half);
  copy(unsynced(block), vector<(m + n) * k>(image), vector<(m + n) * k>(shared));
  detail::ptx::async_proxy_fence();
  block.sync();
  auto held = detail::Tiling<true, 2, n / 4, 1, 2, 0>::zeros<float>(block.rank() / 32, 0, block.rank(),
                                                                    Int<m>{}, Int<n>{});
  detail::wgmma_accumulate(held, matrix(shared, swizzled_row_major<Half, m, k>()),
                           matrix(shared + std::size_t{m} * k, swizzled_row_major<Half, n, k>()));
  INLAY_UNROLL
  for (int r = 0; r < n / 2; ++r) {
    const int i = r / 2 % 2;
    const int j = r / 4 * 2 + r % 2;
    sums[block.rank() * n / 2 + r] = held.at[i][j];
    indices[block.rank() * n / 2 + r] = held.rows[i] + m * held.cols[j];
  }
#endif
}

using CuteMapsOnHopper = Hopper;

TEST_F(CuteMapsOnHopper, Wgmma) {
  constexpr int m = wgmma_sizes.m;
  constexpr int n = wgmma_sizes.n;
  constexpr int k = wgmma_sizes.k;
  using Atom = gmma::Layout_K_SW128_Atom<half_t>;
  const Factors factors(wgmma_sizes);
  std::vector<Half> image(factors.a.size() + factors.b.size());
  for (int i = 0; i < m * k; ++i) image[boxes_of<Atom, m, k>()(i)] = convert<Half>(factors.a[i]);
  for (int i = 0; i < n * k; ++i) image[m * k + boxes_of<Atom, n, k>()(i)] = convert<Half>(factors.b[i]);
  const DeviceArray<Half> inputs(image);
  const DeviceArray<float> sums{std::vector<float>(factors.c.size())};
  const DeviceArray<int> indices{std::vector<int>(factors.c.size())};
  launch(one_wgmma, {1, 128, sizeof(Half) * image.size() + 1024}, inputs.data(), sums.data(), indices.data());

  std::vector<float> counting(factors.c.size());
  std::iota(counting.begin(), counting.end(), 0.F);
  EXPECT_EQ(sums.to_host(), dealt<float>(factors.c, gmma::CLayout_64xN<n>{}));
  EXPECT_EQ(indices.to_host(), dealt<int>(counting, gmma::CLayout_64xN<n>{}));
}

}  // namespace
}  // namespace inlay::test
