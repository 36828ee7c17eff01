// A product in one block, described by operators, and the three ways to execute it.
#include "../support.cuh"

constexpr int m = 32, n = 24, k = 20;

// A description is the type of a sum of operators, in any order.
using Gemm = decltype(dx::Size<m, n, k>() + dx::Precision<float>() + dx::Type<dx::type::real>() +
                      dx::Function<dx::function::MM>() + dx::Arrangement<dx::row_major, dx::col_major>() +
                      dx::Block() + dx::BlockDim<64>() + Target());

/// C = alpha·A·B + beta·C, with all three in shared memory.
__global__ void shared_output(float alpha, const float* a, const float* b, float beta, float* c) {
  const auto [a_memory, b_memory, c_memory] = dx::slice_shared_memory<Gemm>(inlay::dynamic_shared());
  const auto a_shared = dx::make_tensor(a_memory, Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Gemm::get_layout_smem_b());
  const auto c_shared = dx::make_tensor(c_memory, Gemm::get_layout_smem_c());
  const auto c_global = dx::make_tensor(c, Gemm::get_layout_gmem_c());

  dx::copy<Gemm>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy<Gemm>(c_global, c_shared);
  dx::copy_wait();

  Gemm().execute(alpha, a_shared, b_shared, beta, c_shared);
  __syncthreads();  // execute() holds no barrier, and other threads copy these results out.
  dx::copy<Gemm>(c_shared, c_global);
}

/// The same with C in registers, which needs shared memory for A and B alone.
__global__ void register_output(float alpha, const float* a, const float* b, float beta, float* c,
                                bool accumulates) {
  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<Gemm>(inlay::dynamic_shared());
  const auto a_shared = dx::make_tensor(a_memory, Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Gemm::get_layout_smem_b());
  const auto c_global = dx::make_tensor(c, Gemm::get_layout_gmem_c());

  dx::copy<Gemm>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();

  if (accumulates) {
    // An accumulator starts at zero, and each execute() adds a product to it.
    auto accumulator = Gemm::get_accumulator();
    Gemm().execute(a_shared, b_shared, accumulator);

    // A fragment is this thread's share of a matrix.
    auto fragment = accumulator.make_partition_and_copy(c_global);
    dx::axpby(alpha, accumulator.get_results(), beta, fragment);
    accumulator.partition_and_copy(fragment, c_global);
  } else {
    // Given no accumulator, execute() returns one. Its axpby() does the three steps above.
    Gemm().execute(a_shared, b_shared).axpby(alpha, beta, c_global);
  }
}

template <class Kernel, class... Style>
bool multiply(const char* name, Kernel kernel, unsigned shared_bytes, Style... style) {
  constexpr float alpha = 1.5f, beta = -0.75f;
  const Matrices<float> a(m, k, dx::row_major), b(k, n), c(m, n);
  const Reference wanted = axpby(alpha, product<float>(a.read(), b.read()), beta, c.read(), roundoff<float>);

  inlay::launch(kernel, {1, Gemm::block_dim, shared_bytes}, alpha, a.data(), b.data(), beta, c.data(),
                style...);
  return check(name, c.read(), wanted);
}

int main() {
  constexpr unsigned all_three = dx::get_shared_storage_size<Gemm>();
  constexpr unsigned inputs = dx::get_shared_storage_size_ab<Gemm>();
  return run_example([] { return multiply("C in shared memory", shared_output, all_three); },
                     [] { return multiply("into an accumulator", register_output, inputs, true); },
                     [] { return multiply("a returned accumulator", register_output, inputs, false); });
}
