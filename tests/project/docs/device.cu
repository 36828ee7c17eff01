// What the docs' device code assumes. A block's own #include does nothing here, so it may stand anywhere.
#include <cuda_fp16.h>

#include <glass.cuh>
#include <inlay/dx.cuh>
#include <inlay/emulation.cuh>
#include <inlay/inlay.cuh>
#include <inlay/interop/mdspan.cuh>
#include <inlay/launch.cuh>
#include <inlay/ptx/shared.cuh>
#include <memory>
#include <vector>

using Half = __half;

namespace whole_kernels {
#include "fft_1.inc"
#include "glass_1.inc"
#include "interop_1.inc"
#include "readme_1.inc"
#include "simulator_1.inc"
#include "solvers_1.inc"
}  // namespace whole_kernels

__global__ void blas(const float* jacobian, const float* weights, float* mass, int constraints) {
#include "blas_1.inc"

  const auto x = d;
#include "blas_2.inc"
}

namespace device_api {
constexpr int residuals = 64, unknowns = 27, jacobian_size = 64 * 27, normal_size = 27 * 27;
#include "device_1.inc"

struct Layer {
  const float* bias;
};

__global__ void mlp(const Half* x, Layer one, Layer two, Layer three, float* y, int samples) {
  constexpr int block_rows = 64, inputs = 16, outputs = 16;
  const auto block = inlay::this_block<128>();
  const auto all_x = inlay::matrix(x, inlay::row_major(samples, inlay::Int<inputs>{}));
  const auto all_y = inlay::matrix(y, inlay::row_major(samples, inlay::Int<outputs>{}));
#include "device_3.inc"

  const auto activation = [](const float* bias) {
    return [bias](float sum, int /*row*/, int col) { return Half(sum + bias[col]); };
  };
  const auto w1 = inlay::matrix<16, 16>(x), w2 = w1, w3 = w1;
#include "device_2.inc"
}
}  // namespace device_api

namespace descriptors {
#include "descriptors_1.inc"
#include "descriptors_2.inc"

void launch_tiles(const Half* inputs, float* output, dim3 grid) {
  const auto a = make_gmem_tensor<row_major>(inputs, 128, 128);
  const auto b = make_gmem_tensor<col_major>(inputs, 128, 128);
  const auto c = make_gmem_tensor<col_major>(output, 128, 128);
#include "descriptors_3.inc"
}
}  // namespace descriptors

namespace pipelines {
#include "pipeline_1.inc"
#include "pipeline_3.inc"

template <class P, class C>
__global__ void own_order(const __grid_constant__ P pipeline, C c, int row, int col) {
#include "pipeline_4.inc"
}

void launch_layer(Half* data, const std::unique_ptr<float>& bias, int outputs) {
  const auto x = inlay::matrix(data, inlay::row_major(outputs, outputs)), w = x, y = x;
#include "pipeline_2.inc"

  const auto made = inlay::make_pipeline<inlay::PipelineShape<64, 64>, 80>(x, transposed(w), y);
  own_order<<<1, 1>>>(made, y, 0, 0);
}
}  // namespace pipelines

template <class P>
__global__ void layer(const __grid_constant__ P /*pipeline*/) {}

void emulate(float* data, int n, cudaStream_t stream) {
  const auto a = inlay::matrix(data, n, n), b = a, c = a;
#include "emulation_2.inc"
}
