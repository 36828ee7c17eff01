// A description's pipelines, on each target, and the reasons that one cannot be made.
#include <random>

#include "dx/harness.cuh"
#include "pipeline/harness.cuh"

namespace inlay::test {

using Halves = dx::Precision<Half, Half, float>;
using Sm90a = dx::SM<900, dx::arch_specific>;
using Unbuilt = BlockGemm<64, 8, 64, Halves, Sm90a, dx::MaxAlignment>;
using Unloadable = BlockGemm<64, 16, 64, Halves, Sm90a, dx::MaxAlignment>;

}  // namespace inlay::test

// For these two, the program seems to lack code for sm_90a, and code for any GPU.
template <>
bool inlay::detail::runs_sm90a_code<inlay::test::Unbuilt::Operators>() {
  return false;
}
template <>
bool inlay::detail::runs_sm90a_code<inlay::test::Unloadable::Operators>() {
  throw CudaFailure("cannot find code", 209);
}

namespace inlay::test {
namespace {

using Code = dx::pipeline_error_code;
using ByWgmma = BlockGemm<64, 32, 64, Halves, Sm90a, dx::MaxAlignment, dx::WithPipeline, dx::BlockDim<128>>;
using ByCopies = BlockGemm<32, 16, 16, Halves, dx::SM<800>, dx::WithPipeline, dx::BlockDim<96>>;

/// A block takes its tile of each item in turn, and aims past the last.
template <class G, class Handle, class C>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    each_item(const __grid_constant__ Handle handle, C c) {
  static_assert(handle.buffer_alignment() == 128);
  auto tile = handle.get_tile(dynamic_shared(), blockIdx.x, blockIdx.y);
  for (int item = 0; item < c.size(); ++item) {
    const auto part = dx::get_tile(c[item], G::c_shape, blockIdx.x, blockIdx.y);
    tile.execute([&](auto& sums) { sums.partition_and_store(part); });
    handle.reset_tile(tile, dx::make_coord(blockIdx.x, item + 1), dx::make_coord(blockIdx.y, item + 1));
  }
}

template <class G, class Made, class C>
void launch_tiles(const Made& made, const C& c, cudaStream_t stream = nullptr) {
  ASSERT_TRUE(made) << made.error().message;
  const auto tiles = [](long long extent, int size) { return static_cast<unsigned>(extent / size + 1); };
  const dim3 grid(tiles(c.first.rows(), dx::size_of_v_m<G>), tiles(c.first.cols(), dx::size_of_v_n<G>));
  launch(each_item<G, decltype(made->get_device_handle()), C>,
         {grid, made->get_block_dim(), made->buffer_size(), stream}, made->get_device_handle(), c);
}

template <class G, int Depth, dx::blocksize_strategy Threads, class T = typename G::a_value_type>
void check_pipeline(const std::vector<Case>& cases) {
  for (const Case& given : cases) {
    check_batches<T, T, typename G::c_value_type, row_major_mask<G>>(given, [](auto a, auto b, auto c) {
      const auto made = dx::suggest_pipeline<Depth, G, dx::internal_accumulator, Threads>(a, b);
      if (Threads == dx::fixed_blocksize) {
        EXPECT_EQ(made->get_block_dim().x, G::max_threads_per_block);
      }
      launch_tiles<G>(made, c);
    });
  }
}

/// Lines are multiples of 16 bytes.
std::vector<Case> pipeline_cases() {
  return {Case(77, 45, 93, 2).padded(3), Case(16, 16, 400), Case(32, 16, 0), Case(0, 16, 16)};
}

TEST_F(Hopper, APipelineByWgmma) { check_pipeline<ByWgmma, 2, dx::suggested_blocksize>(pipeline_cases()); }

TEST_F(Hopper, APipelineOfAFixedBlock) { check_pipeline<ByWgmma, 3, dx::fixed_blocksize>(pipeline_cases()); }

TEST_F(Hopper, AComplexPipelineByTma) {
  using Modes = dx::TransposeMode<dx::transpose_mode::conj_transposed, dx::transpose_mode::non_transposed>;
  Case given = Case(21, 19, 37, 2).padded(1);
  given.seen_a = [](std::complex<double> x, long long, long long) { return conj(x); };
  using G = BlockGemm<16, 16, 8, dx::Type<dx::type::complex>, Modes, Sm90a, dx::MaxAlignment>;
  check_pipeline<G, 0, dx::suggested_blocksize>({given});
}

TEST(Pipelines, ByAsynchronousCopies) {
  check_pipeline<ByCopies, 3, dx::fixed_blocksize>(pipeline_cases());
  check_pipeline<ByCopies, 3, dx::fixed_blocksize>(sweep(4, 50, 1));
}

TEST(Pipelines, OfTheOldestTargetConvertTheirInputs) {
  Case given = Case(35, 21, 70).padded(1, 1);
  given.precision = Precision::fp16;
  check_pipeline<BlockGemm<32, 32, 16, Halves, dx::SM<750>>, 0, dx::suggested_blocksize, float>({given});
}

/// c = a₀·b₁ + a₁·b₀ + a₁·b₁: the first term, a₀·b₀, is cleared.
template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    crosswise(const __grid_constant__ Handle handle, float* c, int* callers) {
  auto tile = handle.get_tile(dynamic_shared(), dx::make_coord(0, 0), dx::make_coord(0, 0));
  auto sums = tile.get_accumulator();
  for (int term = 0; term < 4; ++term) {
    handle.reset_tile(tile, dx::make_coord(0, term / 2), dx::make_coord(0, term % 2));
    tile.execute(sums);
    if (term == 0) sums.clear();
  }
  tile.epilogue(sums, [&](auto& /*finished*/) { callers[threadIdx.x] = 1; });
  sums.partition_and_store(dx::make_gmem_tensor<dx::col_major>(c, 9, 5));  // in every thread
}

template <class G, int Depth, dx::blocksize_strategy Threads>
void check_crosswise(int consumers) {
  constexpr int k = 200;
  std::vector<Half> values(std::size_t{2} * 9 * k);
  for (int i = 0; i < 2 * 9 * k; ++i) values[i] = Half(static_cast<float>(i * i % 61) / 8);  // sums are exact
  const auto a = dx::make_gmem_tensor_batched<dx::row_major>(values.data(), 9, k, 2);
  const auto b = dx::make_gmem_tensor_batched<dx::col_major>(values.data(), k, 5, 2);
  std::vector<float> expected(45);
  for (int i = 0; i < 9 * 5 * k; ++i) {
    for (int term = 1; term < 4; ++term)
      expected[i / k] += a(i / k % 9, i % k, term / 2) * b(i % k, i / k / 9, term % 2);
  }
  const DeviceArray<Half> inputs(values);
  const DeviceArray<float> c(std::vector<float>(expected.size()));
  const DeviceArray<int> callers(std::vector<int>(1024));
  const auto made = dx::make_pipeline<Depth, G, dx::reusable_accumulator, Threads>(
      dx::make_tensor(inputs.data(), a.layout()), G::suggest_layout_smem_a(),
      dx::make_tensor(inputs.data(), b.layout()), G::suggest_layout_smem_b());
  const auto handle = made->get_device_handle();
  const auto kernel = crosswise<std::remove_const_t<decltype(handle)>>;
  launch(kernel, {1, made->get_block_dim(), made->buffer_size()}, handle, c.data(), callers.data());
  EXPECT_EQ(c.to_host(), expected);
  const std::vector<int> called = callers.to_host();
  EXPECT_EQ(std::count(called.begin(), called.end(), 1), consumers);
#if defined(INLAY_SIMULATED)
  const auto beyond = [](decltype(handle) own) {
    own.get_tile(dynamic_shared(), 0, dx::make_coord(0, 2)).execute([](auto& /*sums*/) {});
  };
  EXPECT_ERROR("an item that its tensor lacks",
               launch(+beyond, {1, made->get_block_dim(), made->buffer_size()}, handle));
  EXPECT_ERROR("launched with its get_block_dim()",
               launch(kernel, {1, 32, made->buffer_size()}, handle, c.data(), callers.data()));
#endif
}

TEST_F(Hopper, AnAccumulatorSumsOverSeparateItems) {
  check_crosswise<ByWgmma, 2, dx::suggested_blocksize>(128);
}

TEST(Pipelines, AnAccumulatorSumsOverSeparateItems) { check_crosswise<ByCopies, 3, dx::fixed_blocksize>(96); }

/// Whether a pipeline of that depth fits what programs reckon for it, and the GPU.
template <class G, int Depth>
constexpr bool keeps_its_budget() {
  using A = decltype(matrix(static_cast<typename G::a_value_type*>(nullptr), row_major(1, 1)));
  using Choice = detail::desc::ChoosePipeline<typename G::Operators, Depth, false, A,
                                              decltype(transposed(std::declval<A>()))>;
  constexpr unsigned stage = dx::get_shared_storage_size_ab<G>() + sizeof(dx::pipeline_stage_scratch_t);
  return Choice::type::shared_bytes <=
         std::min(Depth * stage + 32, dx::device_info<dx::sm_of_v<G>>::shared_memory());
}

/// The depth that programs ask for is the most that they reckon to fit.
template <class G>
constexpr bool keeps_budgets() {
  constexpr int stage = dx::get_shared_storage_size_ab<G>() + sizeof(dx::pipeline_stage_scratch_t);
  constexpr int deepest = std::min<int>(16, (dx::device_info<dx::sm_of_v<G>>::shared_memory() - 32) / stage);
  return keeps_its_budget<G, deepest>() && keeps_its_budget<G, std::min(deepest, 4)>() &&
         keeps_its_budget<G, 16>();
}
template <class... Target>
constexpr bool keep_budgets() {
  return keeps_budgets<BlockGemm<128, 128, 32, Halves, Target...>>() &&
         keeps_budgets<BlockGemm<128, 64, 64, Halves, Target...>>() &&
         keeps_budgets<BlockGemm<64, 64, 16, dx::Precision<double>, Target...>>() &&
         keeps_budgets<BlockGemm<128, 128, 64, dx::Precision<signed char, signed char, int>, Target...>>();
}
static_assert(keep_budgets<Sm90a, dx::MaxAlignment>() && keep_budgets<dx::SM<860>>() &&
              keep_budgets<dx::SM<750>>());

/// A is m × k with that leading dimension, and B is `depth` × m.
template <class G>
auto try_to_make(Half* data, long long m, int k, int leading, int depth, int items_of_b = 2) {
  return dx::suggest_pipeline<G>(batched(matrix(data, row_major(m, k, leading)), 2),
                                 dx::make_gmem_tensor_batched<dx::col_major>(data, depth, m, items_of_b));
}

TEST(Pipelines, CreationSaysWhatIsWrong) {
  const DeviceArray<Half> data(std::vector<Half>(1024));
  EXPECT_TRUE(try_to_make<ByCopies>(data.data() + 1, 8, 16, 17, 16, 1).has_value());
  EXPECT_EQ(try_to_make<ByCopies>(data.data(), 8, 16, 16, 16, 3).error().code, Code::invalid_shape);
  EXPECT_EQ(try_to_make<ByCopies>(data.data(), 1 << 24, 16, 16, 16).error().code, Code::invalid_shape);
  const auto refused = try_to_make<ByCopies>(data.data(), 8, 16, 16, 24);
  EXPECT_FALSE(refused);
  EXPECT_ERROR("A's columns differ from B's rows; A is 2 of 8 x 16, B is 2 of 24 x 8",
               refused->buffer_size());

  const bool has_tma = detail::runs_sm90a_code<void>();
  EXPECT_EQ(try_to_make<ByWgmma>(data.data(), 8, 16, 16, 16).error().code,
            has_tma ? Code::none : Code::wrong_architecture);
  for (const auto& made : {try_to_make<ByWgmma>(data.data() + 1, 8, 16, 16, 16),
                           try_to_make<ByWgmma>(data.data(), 8, 16, 17, 16)}) {
    EXPECT_EQ(made.error().code, has_tma ? Code::misaligned_input : Code::wrong_architecture);
    EXPECT_EQ(made.error().message, dx::pipeline_error_string(made.error().code));
  }
}

TEST_F(Hopper, CreationSaysThatCodeIsMissing) {
  EXPECT_EQ(try_to_make<Unbuilt>(nullptr, 8, 16, 16, 16).error().code, Code::wrong_architecture);
  const dx::pipeline_error error = try_to_make<Unloadable>(nullptr, 8, 16, 16, 16).error();
  EXPECT_EQ(error.code, Code::cuda_error);
  EXPECT_EQ(error.message, "cannot find code");
  EXPECT_EQ(error.status, 209);
}

using Emulating = BlockGemm<32, 64, 16, Sm90a, dx::WithPipeline, dx::RequiredMantissaBits<23>>;

/// The pipeline is destroyed as soon as its kernel is launched.
template <class A, class B, class C, class... Stream>
Report emulate(const A& a, const B& b, const C& c, Stream... stream) {
  const auto made = dx::suggest_pipeline<Emulating, dx::reusable_accumulator>(a[0], b[0], stream...);
  launch_tiles<Emulating>(made, c, stream...);
  return made->report;
}

TEST(MantissaBits, ASmallProductRunsNativelyAndSaysSo) {
  for (const Case& given : {Case(45, 70, 21).padded(1, 1), Case(5, 3, 0), Case(0, 3, 4)}) {
    check_batches<float, float, float, rows_of_a>(
        given, [](auto a, auto b, auto c) { EXPECT_FALSE(emulate(a, b, c).is_emulated); });
    check_batches<float, float, float, rows_of_a>(given,
                                                  [](auto a, auto b, auto c) { emulate(a, b, c, nullptr); });
  }
}

// The simulator would take hours over a product that is worth emulating.
#if !defined(INLAY_SIMULATED)

auto square(float* data, long long n) { return batched(matrix(data, col_major(n, n, n)), 1, 0LL); }

TEST_F(Hopper, ALargeProductIsEmulatedInItsStream) {
  constexpr int n = 4100;
  std::vector<float> values(n * n);
  std::mt19937 random(1);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  const DeviceArray<float> input(values);
  const DeviceArray<float> output(values);
  const auto b = square(input.data(), n);
  const auto constant = batched(matrix(static_cast<const float*>(input.data()), b.first.layout()), 1, 0LL);
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  EXPECT_TRUE(emulate(transposed(constant), constant, square(output.data(), n), stream).is_emulated);
  const std::vector<float> c = output.to_host();
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
  for (int i = c.size() - 1; i >= 0; i -= 9973) {
    double sum = 0;
    double size = 0;
    for (int k = 0; k < n; ++k) {
      const double term = double{values[i % n * n + k]} * values[i / n * n + k];
      sum += term;
      size += std::abs(term);
    }
    ASSERT_NEAR(c[i], sum, (56 + n / 32.0) * 0x1p-24 * size) << i;
  }
}

TEST(MantissaBits, AProductTooLargeForMemoryIsRefused) {
  const DeviceArray<float> data(std::vector<float>(1 << 20));
  const long long n = data.size();
  const float* line = data.data();
  const auto made = dx::suggest_pipeline<Emulating>(matrix(line, row_major(n, 1LL, 1LL)),
                                                    matrix(line, col_major(1LL, n, 1LL)));
  EXPECT_EQ(made.error().code, Code::out_of_memory);
}

#endif

}  // namespace
}  // namespace inlay::test
