// Times a pipelined fp16 product through descriptors against the same tile through the native API.
#include <cuda_fp16.h>

#include <inlay/dx.cuh>
#include <random>

#include "race.cuh"

namespace dx = inlay::dx;

namespace {

constexpr int order = 8192;

template <int Rows, int Cols>
using Tile = decltype(dx::Size<Rows, Cols, 64>() + dx::Precision<__half, __half, float>() +
                      dx::Function<dx::function::MM>() + dx::MaxAlignment() + dx::Block() +
                      dx::WithPipeline() + dx::SM<900, dx::arch_specific>());

/// Blocks loop over the tiles, in bands of 2,048 rows as for_each_tile() does.
template <class Gemm, class Handle, class C>
__global__ void __launch_bounds__(Handle::max_threads_per_block, 1)
    described(const __grid_constant__ Handle handle, C c) {
  constexpr int band = 2048 / dx::size_of_v_m<Gemm>;
  constexpr int across = order / dx::size_of_v_n<Gemm>;
  auto tile = handle.get_tile(inlay::dynamic_shared(), 0, 0);
  for (int index = blockIdx.x; index < order / dx::size_of_v_m<Gemm> * across; index += gridDim.x) {
    const int row = index / (band * across) * band + index % band;
    const int col = index / band % across;
    handle.reset_tile(tile, row, col);
    tile.execute([&](auto& sums) { sums.partition_and_store(dx::get_tile(c, Gemm::c_shape, row, col)); });
  }
}

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks) native(const __grid_constant__ P pipeline) {
  pipeline.for_each_tile(inlay::dynamic_shared(),
                         [](const auto& tile, const auto& sums) { tile.store(sums); });
}

/// A and B repeat these lines along K, so a few dot products check every element of C.
class Inputs {
 public:
  static constexpr int distinct = 61;

  Inputs() : lines_(random_lines()), device_(lines_, std::size_t{order} * order) {}
  const __half* data() const { return device_.data(); }

  double error(const std::vector<float>& c) const {
    std::vector<double> exact(distinct * distinct);
    for (int i = 0; i < distinct * distinct; ++i) {
      for (int k = 0; k < order; ++k)
        exact[i] += double{__half2float(lines_[i / distinct * order + k])} *
                    __half2float(lines_[i % distinct * order + k]);
    }
    double worst = 0;
    for (std::size_t i = 0; i < c.size(); ++i) {
      const double error =
          std::abs(c[i] - exact[i / order % distinct * distinct + i % order % distinct]) / order;
      worst = error <= worst || worst != worst ? worst : error;
    }
    return worst;
  }

 private:
  static std::vector<__half> random_lines() {
    std::mt19937 engine(1);
    std::uniform_real_distribution<float> uniform(-1, 1);
    std::vector<__half> lines(std::size_t{distinct} * order);
    for (__half& x : lines) x = __float2half(uniform(engine));
    return lines;
  }

  std::vector<__half> lines_;
  DeviceVector<__half> device_;
};

template <int Rows, int Cols>
bool race_tile(const Inputs& inputs, const DeviceVector<float>& output) {
  const auto a = dx::make_gmem_tensor<dx::row_major>(inputs.data(), order, order);
  const auto b = dx::make_gmem_tensor<dx::col_major>(inputs.data(), order, order);
  const auto c = dx::make_gmem_tensor<dx::row_major>(output.data(), order, order);
  const auto left = inlay::matrix(inputs.data(), inlay::row_major(order, order));
  const auto own = inlay::make_pipeline<inlay::PipelineShape<Rows, Cols>, 90>(
      left, transposed(left), inlay::matrix(output.data(), inlay::row_major(order, order)));
  const auto made = dx::suggest_pipeline<Tile<Rows, Cols>>(a, b);
  const auto handle = made->get_device_handle();
  const auto with_blocks = [&](unsigned blocks) {
    return [&, blocks] {
      inlay::launch(described<Tile<Rows, Cols>, decltype(made->get_device_handle()), decltype(c)>,
                    {blocks, made->get_block_dim(), made->buffer_size()}, handle, c);
    };
  };
  const std::vector<Entrant> entrants{
      {"native", "for_each_tile", [&] { inlay::launch(native<decltype(own)>, inlay::launch_for(own), own); }},
      {"dx", "a block for each multiprocessor", with_blocks(inlay::launch_for(own).grid.x)},
      {"dx", "a block for each tile", with_blocks(order / Rows * (order / Cols))}};
  const std::string name = std::to_string(Rows) + " x " + std::to_string(Cols);
  return race({name, output.data(), output.size(), [&] { return inputs.error(output.to_host()); }, 1, 41},
              entrants, true);
}

}  // namespace

int main() {
  const Inputs inputs;
  const DeviceVector<float> output({0.f}, std::size_t{order} * order);
  const bool square = race_tile<128, 128>(inputs, output);
  return race_tile<128, 256>(inputs, output) && square ? 0 : 1;
}
