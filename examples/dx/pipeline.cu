// Products too large for one block. A description is then one tile, and a pipeline loads its inputs in
// stages. Read pipelined_product.cuh first.
#include "pipelined_product.cuh"

constexpr int m = 100, n = 72, k = 200;
constexpr int tile_m = 64, tile_n = 64, tile_k = 64;

// MaxAlignment promises rows of A and columns of B that start at multiples of 16 bytes, as TMA needs.
using Gemm = decltype(dx::Size<tile_m, tile_n, tile_k>() + dx::Precision<Half, Half, float>() +
                      dx::Function<dx::function::MM>() + dx::Arrangement<dx::row_major, dx::col_major>() +
                      dx::Block() + dx::MaxAlignment() + dx::WithPipeline() + Target());

bool one_product() {
  const Matrices<Half> a(m, k, dx::row_major), b(k, n);
  const Matrices<float> c(m, n);
  pipelined_product<Gemm>(a, b, c);
  return check_product("one product", a, b, c, sum_error<float>(k));
}

/// Each block computes its tile of every item. It makes one tile object, and aims it anew for each.
template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    multiply_batch(const __grid_constant__ Handle pipeline, float* c, int count) {
  const auto all_c = dx::make_gmem_tensor_batched<dx::col_major>(c, m, n, count);
  auto tile = pipeline.get_tile(inlay::dynamic_shared(), blockIdx.x, blockIdx.y);
  for (int item = 0; item < count; ++item) {
    pipeline.reset_tile(tile, dx::make_coord(blockIdx.x, item), dx::make_coord(blockIdx.y, item));
    tile.execute([&](const auto& accumulator) {
      const auto result = all_c(dx::slice, dx::slice, item);
      accumulator.partition_and_store(dx::get_tile(result, Gemm::c_shape, blockIdx.x, blockIdx.y));
    });
  }
}

bool batch_of_products() {
  constexpr int count = 3;
  const Matrices<Half> a(m, k, dx::row_major, count), b(k, n, dx::col_major, count);
  const Matrices<float> c(m, n, dx::col_major, count);

  // Tensors of rank 3 make a pipeline for a batch. Where there is no pipeline, -> throws the reason.
  const auto pipeline =
      dx::suggest_pipeline<Gemm>(dx::make_gmem_tensor_batched<dx::row_major>(a.data(), m, k, count),
                                 dx::make_gmem_tensor_batched<dx::col_major>(b.data(), k, n, count));
  const dim3 grid(tiles(m, tile_m), tiles(n, tile_n));
  inlay::launch(multiply_batch<decltype(pipeline->get_device_handle())>,
                {grid, pipeline->get_block_dim(), pipeline->buffer_size()}, pipeline->get_device_handle(),
                c.data(), count);
  return check_items("a batch", c, [&](int item) { return product<float>(a.read(item), b.read(item)); });
}

int main() { return run_example(one_product, batch_of_products); }
