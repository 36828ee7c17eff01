// Both forms of a user's kernel, which must compile for every target and keep their sums in registers.
#include <inlay/pipeline.cuh>

using namespace inlay;

using Matrix = decltype(aligned<16>(matrix(static_cast<Half*>(nullptr), 1, 1, multiple_of<8>(1))));
using Fastest = PipelineFor<PipelineShape<128, 256>, 90, Matrix, Matrix, Matrix>;
using Floats = decltype(aligned<16>(matrix(static_cast<TFloat32*>(nullptr), 1, 1, multiple_of<4>(1))));
using ThroughRegisters = PipelineFor<PipelineShape<128, 256>, 90, Floats, Floats, Matrix>;
static_assert(ThroughRegisters::uses_wgmma);
using Portable = PipelineFor<PipelineShape<128, 128>, 75, Matrix, Matrix, Matrix>;

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks) owning(const __grid_constant__ P pipeline) {
  pipeline.for_each_tile(dynamic_shared(), [](const auto& tile, const auto& sums) {
    tile.store(sums.map([](float x) { return activate(Activation::silu, x); }));
  });
}
template __global__ void owning(const __grid_constant__ Fastest);
template __global__ void owning(const __grid_constant__ Portable);

#if INLAY_HAS_SM90A
template <class P>
__global__ void __launch_bounds__(P::threads, 1) returning(const __grid_constant__ P pipeline, int items) {
  auto ring = pipeline.open(dynamic_shared());
  auto sums = ring.accumulator();
  Aim aim{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
  for (; aim.item < items; ++aim.item) ring.accumulate(sums, aim);
  ring.tile(aim).store(sums);
  ring.close();
}
template __global__ void returning(const __grid_constant__ Fastest, int);
template __global__ void returning(const __grid_constant__ ThroughRegisters, int);

struct WithoutALoader : PipelineShape<128, 128> {
  static constexpr int threads = 256, depth = 3;
};
__global__ void __launch_bounds__(256, 1)
    from_zeros(const __grid_constant__ PipelineFor<WithoutALoader, 90, Matrix, Matrix> pipeline, Matrix c) {
  auto ring = pipeline.open(dynamic_shared());
  auto sums = ring.accumulator();
  const Aim aim{static_cast<int>(blockIdx.x), static_cast<int>(blockIdx.y)};
  ring.accumulate(sums, aim);
  store(sums, ring.tile(aim).of(c));
  ring.close();
}

__global__ void __launch_bounds__(256) block_product(Matrix c) {
  const auto a = matrix(dynamic_shared<Half>(), swizzled_row_major<Half, 128, 64>());
  gemm(this_block<256>(), 1, a, transposed(a), 1,
       tile<128, 128>(submatrix(c, 0, 0, Int<128>{}, Int<128>{}), 0, 0));
}
#endif
