// C = A·B across the GPU, for any description of a pipeline's tile. A is row-major, and B is column-major.
#pragma once

#include "../support.cuh"

/// A block for each tile of C. Tiles at the edges are clipped, so the sizes need not divide.
template <class Gemm, class Handle, class C>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    multiply_tiles(const __grid_constant__ Handle pipeline, C c) {
  auto tile = pipeline.get_tile(inlay::dynamic_shared(), blockIdx.x, blockIdx.y);

  // This loads and multiplies all of K, with later stages in flight, and then calls the function.
  tile.execute([&](const auto& accumulator) {
    accumulator.partition_and_store(dx::get_tile(c, Gemm::c_shape, blockIdx.x, blockIdx.y));
  });
}

/// The report says whether the product was emulated.
template <class Gemm, class T, class Result>
inlay::Report pipelined_product(const Matrices<T>& a, const Matrices<T>& b, const Matrices<Result>& c) {
  cudaStream_t stream = nullptr;
  const auto pipeline =
      dx::suggest_pipeline<Gemm>(dx::make_gmem_tensor<dx::row_major>(a.data(), a.rows, a.cols),
                                 dx::make_gmem_tensor<dx::col_major>(b.data(), b.rows, b.cols), stream);
  if (!pipeline) throw std::runtime_error(pipeline.error().message);

  // The pipeline chooses the block's threads and its shared memory.
  const auto handle = pipeline->get_device_handle();
  const auto result = dx::make_gmem_tensor<dx::arrangement_of_v_c<Gemm>>(c.data(), c.rows, c.cols);
  const dim3 grid(tiles(c.rows, dx::size_of_v_m<Gemm>), tiles(c.cols, dx::size_of_v_n<Gemm>));
  inlay::launch(multiply_tiles<Gemm, std::decay_t<decltype(handle)>, std::decay_t<decltype(result)>>,
                {grid, pipeline->get_block_dim(), pipeline->buffer_size(), stream}, handle, result);
  return pipeline->report;
}
