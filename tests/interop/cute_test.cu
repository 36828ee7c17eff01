// CuTe's tensors and layouts in the native API.
#include <inlay/host.hpp>

#include "interop/cute.cuh"
#include "pipeline/harness.cuh"

namespace inlay::test {
namespace {

template <class Layout>
using CuteView = decltype(matrix(static_cast<half_t*>(nullptr), Layout{}));

static_assert(
    has_layout<CuteView<cute::Layout<Shape<_8, int>, Stride<_1, _16>>>, Int<8>, int, Int<1>, Int<16>>);
static_assert(has_layout<CuteView<cute::Layout<Shape<Shape<_2, _4>, _4>>>, Int<8>, Int<4>, Int<1>, Int<8>>);
static_assert(has_layout<CuteView<cute::Layout<int, _2>>, int, Int<1>, Int<2>, Int<0>>);

/// The view has the tensor's elements, and its layout keeps the promise of its runs.
template <int RowRun, int ColRun, class Tensor>
void check_places(const Tensor& tensor) {
  const auto view = matrix(tensor);
  using Layout = typename decltype(view)::LayoutType;
  EXPECT_EQ(detail::row_run_of<Layout>, RowRun);
  EXPECT_EQ(detail::col_run_of<Layout>, ColRun);
  ASSERT_EQ(view.rows() * view.cols(), cute::size(tensor));
  for (int index = 0; index < view.rows() * view.cols(); ++index) {
    const int i = index % view.rows();
    const int j = index / view.rows();
    ASSERT_EQ(&view(i, j), &tensor(index)) << i << ", " << j;
    ASSERT_EQ(view.layout()(i, j), view.layout()(i - i % RowRun, j) / RowRun * RowRun + i % RowRun);
    ASSERT_EQ(view.layout()(i, j), view.layout()(i, j - j % ColRun) / ColRun * ColRun + j % ColRun);
  }
}

TEST(Cute, ViewsHaveTheElementsAndTheRunsOfTheirTensors) {
  using cute::make_layout, cute::make_shape, cute::make_stride;
  std::vector<float> storage(4096);
  const auto in = [&](const auto& layout) { return cute::make_tensor(storage.data(), layout); };
  check_places<8, 1>(in(cute::Layout<Shape<_32, _4>, Stride<_1, cute::Int<40>>>{}));
  check_places<8, 1>(in(Blocked{}));
  check_places<1, 8>(in(cute::select<1, 0>(Blocked{})));
  check_places<1, 8>(in(SwizzledRows{}));
  check_places<1, 2>(in(cute::composition(cute::Swizzle<2, 1, -3>{}, SwizzledRows{}.layout_b())));
  check_places<1, 4>(
      in(cute::make_composed_layout(cute::Swizzle<2, 3, 3>{}, _4{}, SwizzledRows{}.layout_b())));
  check_places<1, 1>(in(cute::make_composed_layout(cute::Swizzle<2, 3, 3>{}, 3, SwizzledRows{}.layout_b())));
  check_places<1, 8>(cute::local_tile(in(SwizzledRows{}), Shape<_16, _16>{}, cute::make_coord(1, 1)));
  check_places<2, 1>(in(cute::Layout<Shape<Shape<cute::_6, _2>, _2>, Stride<Stride<_1, _8>, _16>>{}));
  check_places<2, 1>(in(cute::Layout<Shape<Shape<_8, _2>, _2>, Stride<Stride<_1, cute::_10>, _32>>{}));
  check_places<2, 1>(in(cute::Layout<Shape<Shape<_8, _2>, _2>, Stride<Stride<_1, _16>, cute::Int<34>>>{}));
  check_places<1, 1>(
      in(make_layout(make_shape(make_shape(3, 2), 4), make_stride(make_stride(_1{}, _8{}), _16{}))));
  check_places<4, 1>(in(cute::Layout<Shape<Shape<_4, _4>>, Stride<Stride<_1, _8>>>{}));
}

TEST(Cute, APointersTagIsAPromiseOfItsMemory) {
  using Items = cute::Layout<Shape<_2, _2, _2>>;
  float storage[8];
  EXPECT_EQ(matrix(cute::make_tensor(cute::make_smem_ptr(&storage[0]), Items{}))[0].space,
            detail::Space::shared);
  EXPECT_EQ(matrix(cute::make_tensor(cute::make_gmem_ptr(&storage[0]), _8{})).space, detail::Space::global);
  EXPECT_EQ(matrix(cute::make_tensor(&storage[0], _8{})).space, detail::Space::generic);
}

template <class T>
void check_element() {
  for (const T x : eighths<T>(32, 1)) {
    EXPECT_EQ(convert<float>(x), static_cast<float>(x));
    EXPECT_TRUE(convert<T>(static_cast<float>(x)) == x);
  }
}

TEST(Cute, CutlassElements) {
  check_element<half_t>();
  check_element<cutlass::bfloat16_t>();
  check_element<cutlass::float_e4m3_t>();
  check_element<cutlass::float_e5m2_t>();
}

TEST(Cute, GemmOnFlatTensorsOfRunTimeSize) {
  using Z = cutlass::complex<float>;
  check_update({9, 5, 7}, cute_twin<Z>(cute::make_layout(cute::make_shape(9, 7)), 1),
               cute_twin<Z>(cute::make_layout(cute::make_shape(7, 5), cute::LayoutRight{}), 2),
               cute_twin<Z>(cute::make_layout(cute::make_shape(9, 5), cute::make_stride(2, 19)), 3),
               InBlock<NativeGemm>{32});
}

TEST(Cute, GemmOnSwizzledAndHierarchicalTensorsAtAnyAlignment) {
  for (const std::size_t shift : {0, 4}) {
    check_update({32, 16, 32}, cute_twin<half_t>(SwizzledRows{}, 1, shift),
                 cute_twin<half_t>(Blocked{}, 2, shift), cute_twin<float>(Blocked{}, 3, shift),
                 InBlock<NativeGemm>{32});
  }
}

/// The inputs pass through shared memory, A in the second of two stages, and load by ldmatrix.
struct StagedUpdate {
  using Stages = decltype(cute::tile_to_shape(SwizzledRows{}, Shape<_32, _32, _2>{}));
  static constexpr int of_a = cute::cosize_v<Stages>;
  static constexpr std::size_t bytes =
      sizeof(half_t) * (of_a + storage_size(CuteView<Blocked>::LayoutType{}));

  template <class A, class B, class C>
  INLAY_DEVICE static void run(const A& a, const B& b, const C& c) {
    const auto block = this_block<32>();
    const auto shared = cute::make_smem_ptr(dynamic_shared<half_t>());
    const auto left = aligned<16>(matrix(cute::make_tensor(shared, Stages{})(_, _, 1)));
    const auto right = aligned<16>(matrix(cute::make_tensor(shared + int{of_a}, Blocked{})));
    static_assert(detail::width_across<decltype(left)> == 8 && detail::width_down<decltype(right)> == 8);
    copy_async(block, matrix(a), left);
    copy(block, matrix(b), right);
    copy_wait(block);
    store(2, product(block, left, right), -1, matrix(c));
  }
};

TEST(Cute, CopiesAndAnAccumulatorInSharedMemory) {
  check_update({32, 16, 32}, cute_twin<half_t>(cute::Layout<Shape<_32, _32>, Stride<_32, _1>>{}, 1),
               cute_twin<half_t>(cute::Layout<Shape<_32, _16>>{}, 2), cute_twin<float>(Blocked{}, 3),
               InBlock<StagedUpdate>{32, StagedUpdate::bytes});
}

TEST(Cute, TrsmOnSwizzledAndHierarchicalTensors) {
  auto a = cute_twin<float>(cute::composition(cute::Swizzle<1, 1, 2>{}, cute::Layout<Shape<_4, _4>>{}), 1);
  auto x = cute_twin<float>(cute::Layout<Shape<Shape<_2, _2>, _8>, Stride<Stride<_1, _16>, _2>>{}, 2);
  InBlock<NativeTrsm>{4}(a.on_device(), x.on_device());
  substitute_plainly(4, 8, a.on_host(), x.on_host());
  x.expect_alike();
}

/// `run` must leave c = a·b for each of two items.
template <class Run>
void check_rank_three(const Run& run) {
  using cute::make_layout, cute::make_shape, cute::make_stride;
  auto a = cute_twin<half_t>(make_layout(make_shape(70, 40, 2), make_stride(48, _1{}, 3400)), 1);
  auto b = cute_twin<half_t>(make_layout(make_shape(40, 24, 2)), 2);
  auto c = cute_twin<float>(make_layout(make_shape(70, 24, Shape<_1, _2>{})), 3);
  run(matrix(a.on_device()), matrix(b.on_device()), matrix(c.on_device()));
  for (int i = 0; i < 2; ++i)
    multiply_plainly({70, 24, 40}, 1.F, item_of(a.on_host(), i), item_of(b.on_host(), i), 0.F,
                     item_of(c.on_host(), i));
  c.expect_alike();
}

TEST(Cute, HostGemmOnTensorsOfRankThree) {
  check_rank_three(
      [](const auto& a, const auto& b, const auto& c) { inlay::gemm(Context(), 1, a, b, 0, c); });
}

TEST(Cute, APipelineOnTensorsOfRankThree) {
  check_rank_three([](const auto&... operands) {
    const auto pipeline = make_pipeline<PipelineShape<64, 32>, 75>(operands...);
    launch(multiply<detail::Bare<decltype(pipeline)>>, launch_for(pipeline), pipeline);
  });
}

}  // namespace
}  // namespace inlay::test
