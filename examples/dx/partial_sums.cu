// Trades speed for accuracy in a long product. Tensor cores round their fp32 sums toward zero, so the error
// grows with K. Here K is cut into parts, and each part's sums are added up in fp64.
#include "../support.cuh"

constexpr int m = sized(2048, 136), n = sized(2048, 40), k = sized(16384, 1024);
constexpr int tile_m = 128, tile_n = 64;

using Gemm = decltype(dx::Size<tile_m, tile_n, 64>() + dx::Precision<Half, Half, float>() +
                      dx::Function<dx::function::MM>() + dx::Arrangement<dx::col_major, dx::row_major>() +
                      dx::Block() + dx::MaxAlignment() + dx::WithPipeline() + Target());

template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    multiply_parts(const __grid_constant__ Handle pipeline, float* c, int parts) {
  auto tile = pipeline.get_tile(inlay::dynamic_shared(), blockIdx.x, blockIdx.y);
  auto accumulator = tile.get_accumulator();
  auto total = dx::make_fragment_like<double>(accumulator.get_results());

  for (int part = 0; part < parts; ++part) {
    pipeline.reset_tile(tile, dx::make_coord(blockIdx.x, part), dx::make_coord(blockIdx.y, part));
    accumulator.clear();
    tile.execute(accumulator);
    dx::axpby(1.0, accumulator.get_results(), 1.0, total);
  }
  const auto result = dx::make_gmem_tensor<dx::col_major>(c, m, n);
  accumulator.partition_and_copy(total, dx::get_tile(result, Gemm::c_shape, blockIdx.x, blockIdx.y));
}

bool in_parts(const Matrices<Half>& a, const Matrices<Half>& b, int parts) {
  // The parts of a column-major A, and of a row-major B, follow each other like the items of a batch.
  const int length = k / parts;
  const auto pipeline = dx::suggest_pipeline<Gemm, dx::reusable_accumulator>(
      dx::make_gmem_tensor_batched<dx::col_major>(a.data(), m, length, parts),
      dx::make_gmem_tensor_batched<dx::row_major>(b.data(), length, n, parts));
  const Matrices<float> c(m, n);
  const dim3 grid(tiles(m, tile_m), tiles(n, tile_n));

  const double ms = milliseconds([&] {
    inlay::launch(multiply_parts<decltype(pipeline->get_device_handle())>,
                  {grid, pipeline->get_block_dim(), pipeline->buffer_size()}, pipeline->get_device_handle(),
                  c.data(), parts);
  });
  const std::string name = "sums of " + std::to_string(length);
  return check_product(name.c_str(), a, b, c, sum_error<float>(length), ms);
}

int main() {
  return run_example([] {
    const Matrices<Half> a(m, k, dx::col_major), b(k, n, dx::row_major);
    bool right = true;
    for (int parts = 1; parts <= k / 128; parts *= 8) right = in_parts(a, b, parts) && right;
    return right;
  });
}
