// The form that returns to its caller, split K, and pipelines that a kernel builds.
#include "pipeline/harness.cuh"
#include "support/device_array.hpp"

namespace inlay::test {
namespace {

/// One block takes every tile, last first, and each in two calls that share their sums.
template <class P, class C>
__device__ void take_every_tile(const P& pipeline, const C& c) {
  auto ring = pipeline.open(dynamic_shared());
  const auto down = static_cast<int>((c.first.rows() + P::rows - 1) / P::rows);
  const auto across = static_cast<int>((c.first.cols() + P::cols - 1) / P::cols);
  for (int index = down * across * static_cast<int>(c.size()) - 1; index >= 0; --index) {
    Aim aim{index % down, index / down % across, index / down / across};
    auto sums = ring.accumulator();
    aim.first_step = 1;
    ring.accumulate(sums, aim);
    aim.first_step = 0;
    aim.steps = 1;
    ring.accumulate(sums, aim);
    store(sums, ring.tile(aim).of(c));
  }
  ring.close();
}

template <class P, class C>
__global__ void __launch_bounds__(P::threads) opened_twice(const __grid_constant__ P pipeline, C c) {
  for (int time = 0; time < 2; ++time) take_every_tile(pipeline, c);
}

template <class Shape, int Sm, class T>
void check_open() {
  for (const Case& given : {Case(144, 80, 16), Case(80, 48, 336, 2)}) {
    check_batches<T, T, float, rows_of_a>(given, [](const auto& a, const auto& b, const auto& c) {
      const auto pipeline = make_pipeline<Shape, Sm>(a, b);
      using P = detail::Bare<decltype(pipeline)>;
      launch(opened_twice<P, detail::Bare<decltype(c)>>, {1, P::threads, P::shared_bytes}, pipeline, c);
    });
  }
}

struct Small : PipelineShape<64, 32> {
  static constexpr int depth = 3;
};
struct Fixed : Small {
  static constexpr int threads = 128;
};

TEST_F(Hopper, ARingIsAimedAgainAndCarriesItsSums) { check_open<Small, 90, Half>(); }
TEST_F(Hopper, SoIsOneInAFixedBlock) { check_open<Fixed, 90, BFloat16>(); }
TEST(AnyGpu, ARingIsAimedAgainAndCarriesItsSums) { check_open<Fixed, 75, float>(); }

template <class P, class A, class B, class C>
__global__ void build(P* pipeline, A a, B b, C c, int* built) {
  *built = build_pipeline(pipeline, a, b, c) ? 1 : 0;
}

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks) multiply_built(const P* pipeline) {
  pipeline->for_each_tile(dynamic_shared(), [](const auto& tile, const auto& sums) { tile.store(sums); });
}

TEST_F(Hopper, AKernelBuildsAPipeline) {
  check_batches<Half, Half, float, rows_of_c>(Case(144, 80, 208, 2), [](auto a, auto b, auto c) {
    using P = PipelineFor<Small, 90, decltype(a), decltype(b), decltype(c)>;
    const DeviceBytes memory(nullptr, sizeof(P));
    const DeviceArray<int> built({-1, -1});
    auto* pipeline = static_cast<P*>(memory.data());
    const auto builder = build<P, decltype(a), decltype(b), decltype(c)>;
    auto odd = a;
    odd.stride += 1;
    launch(builder, {}, pipeline, odd, b, c, built.data());
    launch(builder, {}, pipeline, a, b, c, built.data() + 1);
    ASSERT_EQ(built.to_host(), (std::vector<int>{0, 1}));
    launch(multiply_built<P>, {3, P::threads, P::shared_bytes}, pipeline);
  });
}

struct InThreeParts : Small {
  static constexpr int splits = 3;
};

TEST_F(Hopper, EachSplitOfKHasItsOwnItemAndASharedInputServesAll) {
  constexpr int k = 200;  // four steps: two, two and none
  std::vector<Half> values(std::size_t{3} * k, Half(1));
  std::fill(values.begin() + k, values.end() - k, Half(2));
  const DeviceArray<Half> inputs(values);
  const DeviceArray<float> parts{std::vector<float>(6, -1)};
  const auto pipeline = make_pipeline<InThreeParts, 90>(batched(matrix(inputs.data(), row_major(1, k)), 2),
                                                        matrix(inputs.data() + values.size() - k, k, 1),
                                                        batched(matrix(parts.data(), 1, 1), 6));
  launch(multiply<detail::Bare<decltype(pipeline)>>, launch_for(pipeline), pipeline);
  EXPECT_EQ(parts.to_host(), (std::vector<float>{128, 72, 0, 256, 144, 0}));
}

}  // namespace
}  // namespace inlay::test
