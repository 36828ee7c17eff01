// Two dependent products in one kernel, Y = (A·B)·W for each item of a batch, timed against two kernels that
// pass A·B through global memory.
#include "../support.cuh"

constexpr int size = 32;
constexpr size_t item_size = size_t{size} * size;

using Gemm =
    decltype(dx::Size<size, size, size>() + dx::Precision<Half>() + dx::Function<dx::function::MM>() +
             dx::Arrangement<dx::row_major, dx::col_major, dx::row_major>() + dx::Block() +
             dx::StaticBlockDim() + dx::MaxAlignment() + Target());

__device__ auto slice_inputs() {
  return dx::shared_memory::slice<Half, Half, Half>(
      inlay::dynamic_shared(), 16, Gemm::suggest_layout_smem_a(), 16, Gemm::suggest_layout_smem_b(), 16,
      Gemm::suggest_layout_smem_b());
}

/// This block's item of a batch.
template <class T, class Layout>
__device__ auto own(T* batch, Layout layout) {
  return dx::make_tensor(batch + item_size * blockIdx.x, layout);
}

__global__ void __launch_bounds__(Gemm::max_threads_per_block)
    fused(const Half* a, const Half* b, const Half* w, Half* y) {
  const auto [a_shared, b_shared, w_shared] = slice_inputs();
  dx::copy<Gemm, 16>(own(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm, 16>(own(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy<Gemm, 16>(own(w, Gemm::get_layout_gmem_b()), w_shared);
  dx::copy_wait();
  const auto first = Gemm().execute(a_shared, b_shared);

  // A·B takes the place of A. One barrier lets all threads finish reading A, and one lets them finish
  // writing.
  __syncthreads();
  first.partition_and_store(a_shared);
  __syncthreads();
  Gemm().execute(a_shared, w_shared).partition_and_store(own(y, Gemm::get_layout_gmem_c()));
}

__global__ void __launch_bounds__(Gemm::max_threads_per_block) single(const Half* a, const Half* b, Half* c) {
  const auto [a_shared, b_shared, unused] = slice_inputs();
  dx::copy<Gemm, 16>(own(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm, 16>(own(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();
  Gemm().execute(a_shared, b_shared).partition_and_store(own(c, Gemm::get_layout_gmem_c()));
}

bool race() {
  constexpr int count = sized(100'000, 3);
  const auto batch = [](dx::arrangement order) { return Matrices<Half>(size, size, order, count); };
  const auto a = batch(dx::row_major), b = batch(dx::col_major), w = batch(dx::col_major);
  const auto between = batch(dx::row_major), y = batch(dx::row_major), z = batch(dx::row_major);
  const inlay::Launch config{count, Gemm::block_dim, 3 * item_size * sizeof(Half)};

  const double fused_ms =
      milliseconds([&] { inlay::launch(fused, config, a.data(), b.data(), w.data(), y.data()); });
  const double unfused_ms = milliseconds([&] {
    inlay::launch(single, config, a.data(), b.data(), between.data());
    inlay::launch(single, config, between.data(), w.data(), z.data());
  });

  const auto wanted = [&](int item) {
    const Reference first = rounded(product<float>(a.read(item), b.read(item)), roundoff<Half>);
    return rounded(product<float>(first, w.read(item)), roundoff<Half>);
  };
  constexpr double operations = 4.0 * size * size * size * count;
  bool right = check_items("one kernel", y, wanted, {fused_ms, operations});
  right = check_items("two kernels", z, wanted, {unfused_ms, operations}) && right;
  std::printf("Fusion gives %.2f times the speed\n", unfused_ms / fused_ms);
  return right;
}

int main() { return run_example(race); }
