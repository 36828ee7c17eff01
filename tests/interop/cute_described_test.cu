// CuTe's tensors given straight to descriptions, and the tensors that cublasdx.hpp makes beside CuTe.
#include <inlay/compat/cublasdx.hpp>

#include "interop/cute.cuh"

namespace inlay::test {
namespace {

using HalfTile = decltype(dx::Size<32, 16, 32>() + dx::Precision<half_t, half_t, float>() + dx::Block() +
                          dx::Function<dx::function::MM>() + dx::BlockDim<32>() + dx::SM<800>());

struct InSharedC {
  template <class A, class B, class C>
  INLAY_DEVICE static void run(const A& a, const B& b, const C& c) {
    const auto [left, sums] =
        dx::shared_memory::slice<half_t, float>(dynamic_shared(), 16, SwizzledRows{}, 16, Blocked{});
    dx::copy<HalfTile, 16>(a, left);
    dx::copy<HalfTile, 16>(c, sums);
    dx::copy_wait();
    HalfTile().execute(2, left, b, -1, sums, cute::identity{});
    __syncthreads();
    dx::copy<HalfTile, 16>(sums, c);
  }
};

TEST(CuteDescribed, CopiesAndAProductInCustomLayouts) {
  constexpr unsigned bytes =
      dx::get_shared_storage_size<HalfTile>(SwizzledRows{}, cute::Layout<Shape<_1, _1>>{}, Blocked{});
  check_update({32, 16, 32}, cute_twin<half_t>(cute::Layout<Shape<_32, _32>, Stride<_32, _1>>{}, 1),
               cute_twin<half_t>(Blocked{}, 2), cute_twin<float>(cute::Layout<Shape<_32, _16>>{}, 3),
               InBlock<InSharedC>{32, bytes});
}

/// Goes along K in tiles. Those at the edges are clipped.
struct OverTiles {
  template <class A, class B, class C>
  INLAY_DEVICE static void run(const A& a, const B& b, const C& c) {
    const auto left = dx::get_tile_row(a, Shape<_32, _32>{}, 0);
    const auto right = dx::get_tile_col(b, HalfTile::b_shape, cute::_0{});
    auto sums = HalfTile::get_accumulator();
    for (int step = 0; step < cute::size<2>(left); ++step)
      HalfTile().execute(left(_, _, step), right(cublasdx::slice, cublasdx::slice, step), sums);
    sums.axpby(2, -1, c);
  }
};

template <class T, dx::arrangement Order>
auto global_twin(int rows, int cols, unsigned seed) {
  return twin<T>(rows * cols, seed,
                 [=](T* data) { return cublasdx::make_gmem_tensor<Order>(data, rows, cols); });
}

TEST(CuteDescribed, AnAccumulatorOverTheTilesOfGlobalTensors) {
  auto a = global_twin<half_t, dx::row_major>(30, 70, 1);
  auto b = global_twin<half_t, dx::col_major>(70, 13, 2);
  static_assert(cute::is_tensor<decltype(a.on_host())>::value);
  EXPECT_EQ(a.on_host().stride(), cute::make_stride(70, 1));
  EXPECT_EQ(b.on_host().stride(), cute::make_stride(1, 70));
  check_update({30, 13, 70}, a, b, global_twin<float, dx::col_major>(30, 13, 3), InBlock<OverTiles>{32});
}

struct SolveItems {
  using D = decltype(dx::Size<4, 3>() + dx::Precision<float>() + dx::Function<dx::function::TRSM>() +
                     dx::Side<dx::side::left>() + dx::FillMode<dx::fill_mode::lower>() +
                     dx::Diag<dx::diag::unit>() + dx::BatchesPerBlock<2>() + dx::Block() + dx::BlockDim<8>());

  template <class A, class X>
  INLAY_DEVICE static void run(const A& a, const X& x) {
    D().execute(a, x);
  }
};

TEST(CuteDescribed, TrsmOnTensorsOfRankThree) {
  auto a = cute_twin<float>(cute::Layout<Shape<Shape<_2, _2>, _4, _2>, Stride<Stride<_1, _8>, _2, _16>>{}, 1);
  auto x = twin<float>(
      24, 2, [](float* data) { return cublasdx::make_gmem_tensor_batched<dx::row_major>(data, _4{}, 3, 2); });
  EXPECT_EQ(x.on_host().stride(), cute::make_stride(3, 1, 12));
  InBlock<SolveItems>{8}(a.on_device(), x.on_device());
  for (int i = 0; i < 2; ++i) substitute_plainly(4, 3, item_of(a.on_host(), i), item_of(x.on_host(), i));
  x.expect_alike();
}

template <class Handle, class C>
__global__ void update_by_pipeline(const __grid_constant__ Handle handle, C c) {
  auto tile = handle.get_tile(dynamic_shared(), blockIdx.x, 0);
  tile.execute([&](auto& sums) { sums.axpby(2, -1, dx::get_tile(c, HalfTile::c_shape, blockIdx.x, 0)); });
}

TEST(CuteDescribed, APipeline) {
  using D = decltype(HalfTile() + dx::Arrangement<dx::row_major>() + dx::WithPipeline());
  const auto run = [](const auto& a, const auto& b, auto c) {
    const auto pipeline = dx::suggest_pipeline<2, D>(a, b);
    auto handle = pipeline->get_device_handle();
    launch(update_by_pipeline<decltype(handle), decltype(c)>,
           {2, pipeline->get_block_dim(), pipeline->buffer_size()}, handle, c);
  };
  check_update({50, 16, 72}, global_twin<half_t, dx::row_major>(50, 72, 1),
               global_twin<half_t, dx::col_major>(72, 16, 2), global_twin<float, dx::col_major>(50, 16, 3),
               run);
}

}  // namespace
}  // namespace inlay::test
