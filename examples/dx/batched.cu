// Who computes what: a block for each item of a batch, several items in a block, and launches that are larger
// than the description's BlockDim.
#include "../support.cuh"

constexpr int m = 16, n = 16, k = 16;
constexpr int threads = 64;

template <class T>
using GemmIn = decltype(dx::Size<m, n, k>() + dx::Precision<T>() + dx::Function<dx::function::MM>() +
                        dx::Block() + dx::BlockDim<threads>() + dx::MaxAlignment() + Target());

/// BlockDim has one dimension, so each row of the launch, threadIdx.y, may take an item of its own. In each,
/// the threads beyond BlockDim make the same calls and do nothing.
template <class T>
__global__ void multiply_items(const T* a, const T* b, T* c, int count) {
  using Gemm = GemmIn<T>;
  const int item = blockIdx.x * blockDim.y + threadIdx.y;
  dx::byte* memory = inlay::dynamic_shared<dx::byte>() + threadIdx.y * dx::get_shared_storage_size_ab<Gemm>();
  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<Gemm>(memory);
  const auto a_shared = dx::make_tensor(a_memory, Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Gemm::get_layout_smem_b());

  // The third index of these tensors counts items.
  const auto all_a = dx::make_gmem_tensor_batched<dx::row_major>(a, m, k, count);
  const auto all_b = dx::make_gmem_tensor_batched<dx::col_major>(b, k, n, count);
  const auto all_c = dx::make_gmem_tensor_batched<dx::col_major>(c, m, n, count);

  // copy() and execute() hold no barrier, so they may sit in a branch. Every thread must reach copy_wait().
  if (item < count) {
    dx::copy<Gemm, 16>(dx::get_batch(all_a, Gemm::get_layout_gmem_a(), item), a_shared);
    dx::copy<Gemm, 16>(dx::get_batch(all_b, Gemm::get_layout_gmem_b(), item), b_shared);
  }
  dx::copy_wait();
  if (item >= count) return;
  Gemm()
      .execute(a_shared, b_shared)
      .partition_and_store(dx::get_batch(all_c, Gemm::get_layout_gmem_c(), item));
}

template <class T, class Sum>
bool run(const char* name, dim3 block) {
  constexpr int count = 7;
  const Matrices<T> a(m, k, dx::row_major, count), b(k, n, dx::col_major, count),
      c(m, n, dx::col_major, count);
  const unsigned bytes = block.y * dx::get_shared_storage_size_ab<GemmIn<T>>();

  inlay::launch(multiply_items<T>, {tiles(count, block.y), block, bytes}, a.data(), b.data(), c.data(),
                count);
  return check_items(
      name, c, [&](int item) { return rounded(product<Sum>(a.read(item), b.read(item)), roundoff<T>); });
}

bool block_for_each() { return run<Half, float>("a block for each item", threads); }
bool three_in_a_block() { return run<double, double>("three fp64 items in a block", {threads, 3}); }
bool spare_threads() { return run<Half, float>("100 threads for BlockDim<64>", 100); }
bool spare_in_each_row() { return run<Half, float>("96 x 2 threads for BlockDim<64>", {96, 2}); }

int main() { return run_example(block_for_each, three_in_a_block, spare_threads, spare_in_each_row); }
