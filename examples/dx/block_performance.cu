// The throughput of one block's product. Enough blocks to fill the GPU each multiply the same tiles in shared
// memory many times, so that loads and stores hardly count.
#include "../support.cuh"

constexpr int m = 128, n = 128, k = 64;

using Gemm =
    decltype(dx::Size<m, n, k>() + dx::Precision<Half, Half, float>() + dx::Function<dx::function::MM>() +
             dx::Arrangement<dx::row_major, dx::col_major, dx::row_major>() + dx::Block() +
             dx::StaticBlockDim() + dx::MaxAlignment() + Target());

// wgmma takes tiles that are aligned to this. Dynamic shared memory may not be, so the launch asks for spare
// bytes.
constexpr unsigned alignment = 1024;

/// The suggested layouts have no bank conflicts, and the suggested accumulator goes with them.
__global__ void __launch_bounds__(Gemm::max_threads_per_block)
    repeat_product(const Half* a, const Half* b, float* c, int repeats) {
  const auto [a_shared, b_shared] =
      dx::shared_memory::slice<Half, Half>(inlay::dynamic_shared(), alignment, Gemm::suggest_layout_smem_a(),
                                           alignment, Gemm::suggest_layout_smem_b());
  dx::copy<Gemm, 16>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm, 16>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();

  auto accumulator = Gemm::suggest_accumulator();
  for (int i = 0; i < repeats; ++i) Gemm().execute(a_shared, b_shared, accumulator);
  accumulator.partition_and_store(dx::make_tensor(c + size_t{m} * n * blockIdx.x, Gemm::get_layout_gmem_c()));
}

bool throughput() {
  constexpr int blocks = sized(4096, 2);
  constexpr int repeats = sized(256, 3);
  const Matrices<Half> a(m, k, dx::row_major), b(k, n);
  const Matrices<float> c(m, n, dx::row_major, blocks);
  constexpr unsigned bytes =
      2 * alignment +
      dx::get_shared_storage_size_ab<Gemm>(Gemm::suggest_layout_smem_a(), Gemm::suggest_layout_smem_b());

  const double ms = milliseconds([&] {
    inlay::launch(repeat_product, {blocks, Gemm::block_dim, bytes}, a.data(), b.data(), c.data(), repeats);
  });
  std::printf("%d blocks of %u threads, each with %d products of %d x %d x %d\n", blocks,
              Gemm::max_threads_per_block, repeats, m, n, k);
  const Reference once = product(a.read(), b.read(), sum_error<float>(1LL * repeats * k));
  const auto wanted = [&](int /*block*/) { return axpby(repeats, once, 0, once, 0); };
  return check_items("fp16 into fp32", c, wanted, {ms, 2.0 * m * n * k * repeats * blocks});
}

int main() { return run_example(throughput); }
