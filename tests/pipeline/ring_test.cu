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

/// Adds K to C a step at a time, with one Aim for every item.
template <class P>
__global__ void __launch_bounds__(P::threads)
    step_by_step(const __grid_constant__ P pipeline, int items, int steps) {
  auto ring = pipeline.open(dynamic_shared());
  Aim aim;
  aim.steps = 1;
  for (aim.item = 0; aim.item < items; ++aim.item) {
    for (aim.first_step = 0; aim.first_step < steps; ++aim.first_step) {
      auto sums = ring.accumulator();
      ring.accumulate(sums, aim);
      ring.tile(aim).store(1.F, sums, aim.first_step == 0 ? 0.F : 1.F);
    }
  }
  ring.close();
}

TEST_F(Hopper, ATileIsStoredAgainAndAnAimFollowsItsItem) {
  check_batches<Half, Half, float, rows_of_a>(Case(64, 32, 192, 2), [](auto... operands) {
    const auto pipeline = make_pipeline<Small, 90>(operands...);
    using P = detail::Bare<decltype(pipeline)>;
    launch(step_by_step<P>, {1, P::threads, P::shared_bytes}, pipeline, 2, 3);
  });
}

template <class P, class A, class B>
__global__ void __launch_bounds__(P::threads)
    with_another_product(const __grid_constant__ P pipeline, A a, B b) {
  pipeline.for_each_tile(dynamic_shared(), [&](const auto& place, const auto& /*sums*/) {
    const auto left = submatrix(a, 0, 0, Int<P::rows>{}, Int<16>{});
    const auto right = submatrix(b, 0, 0, Int<16>{}, Int<P::cols>{});
    place.store(product(this_block<P::threads>(), converted<float>(left), converted<float>(right)));
  });
}

TEST_F(Hopper, AnEpilogueStoresAProductThatLiesOtherwise) {
  check_batches<Half, Half, float, rows_of_a>(Case(64, 32, 16), [](auto a, auto b, auto c) {
    const auto pipeline = make_pipeline<Fixed, 90>(a, b, c);
    using P = detail::Bare<decltype(pipeline)>;
    launch(with_another_product<P, decltype(a[0]), decltype(b[0])>, launch_for(pipeline), pipeline, a[0],
           b[0]);
  });
}

TEST_F(Hopper, EightColumnsOfBytesLeaveWithoutTma) {
  using Int8 = signed char;
  check_batches<Int8, Int8, Int8, rows_of_a | rows_of_c>(Case(64, 48, 16), [](auto... operands) {
    const auto pipeline = make_pipeline<PipelineShape<64, 8>, 90>(operands...);
    launch(multiply<detail::Bare<decltype(pipeline)>>, launch_for(pipeline), pipeline);
  });
}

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
