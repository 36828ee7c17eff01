// Batches of triangular solves: by blocks through shared memory, by single threads, and against the conjugate
// transpose of what is stored. X overwrites B.
#include "../support.cuh"

constexpr int m = 12, n = 5;
constexpr int count = 10;

// Size is the shape of B. On the left, A is m × m. FillMode is the triangle that execute() sees.
template <class T, dx::type Type, dx::fill_mode Fill>
using Solve =
    decltype(dx::Size<m, n>() + dx::Precision<T>() + dx::Type<Type>() + dx::Function<dx::function::TRSM>() +
             dx::Side<dx::side::left>() + dx::FillMode<Fill>() + dx::Diag<dx::diag::non_unit>() +
             dx::Arrangement<dx::col_major, dx::col_major>() + Target());

using ByBlock =
    decltype(Solve<float, dx::type::real, dx::fill_mode::lower>() + dx::Block() + dx::BatchesPerBlock<4>());
using ByThread = decltype(Solve<double, dx::type::real, dx::fill_mode::lower>() + dx::Thread());
using ByAdjoint = decltype(Solve<float, dx::type::complex, dx::fill_mode::upper>() + dx::Block());
using Complex = ByAdjoint::a_value_type;

/// Under BatchesPerBlock the layouts have rank 3. The last block takes the systems that remain.
__global__ void solve_in_blocks(const float* a, float* b) {
  const int first = blockIdx.x * ByBlock::batches_per_block;
  const auto all_a = dx::make_gmem_tensor_batched<dx::col_major>(a, m, m, count);
  const auto all_b = dx::make_gmem_tensor_batched<dx::col_major>(b, m, n, count);
  const auto b_global = dx::get_batch(all_b, ByBlock::get_layout_gmem_b(), first);

  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<ByBlock>(inlay::dynamic_shared());
  const auto a_shared = dx::make_tensor(a_memory, ByBlock::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, ByBlock::get_layout_smem_b());
  dx::copy<ByBlock>(dx::get_batch(all_a, ByBlock::get_layout_gmem_a(), first), a_shared);
  dx::copy<ByBlock>(b_global, b_shared);
  dx::copy_wait();

  ByBlock().execute(a_shared, b_shared);
  __syncthreads();
  dx::copy<ByBlock>(b_shared, b_global);
}

/// A thread needs no shared memory and no barrier.
__global__ void solve_in_threads(const double* a, double* b) {
  const size_t item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= count) return;
  ByThread().execute(dx::make_tensor(a + item * m * m, ByThread::get_layout_gmem_a()),
                     dx::make_tensor(b + item * m * n, ByThread::get_layout_gmem_b()));
}

/// Lᴴ·X = B. L is stored as a lower triangle, and its view is an upper one.
__global__ void solve_adjoint(const Complex* a, Complex* b) {
  const size_t item = blockIdx.x;
  const auto lower = dx::make_tensor(a + item * m * m, ByAdjoint::get_layout_gmem_a());
  ByAdjoint().execute(dx::conj_transpose_view(lower),
                      dx::make_tensor(b + item * m * n, ByAdjoint::get_layout_gmem_b()));
}

/// A solution is right if multiplying it back gives B, to within the rounding of such a product.
template <class Real, class T>
bool run(const char* name, void (*kernel)(const T*, T*), const inlay::Launch& config,
         bool is_adjoint = false) {
  const Matrices<T> a(m, m, dx::col_major, count, /*diagonal=*/3), b(m, n, dx::col_major, count);
  std::vector<Reference> sides;
  sides.reserve(count);
  for (int item = 0; item < count; ++item) sides.push_back(b.read(item));

  inlay::launch(kernel, config, a.data(), b.data());

  Comparison comparison;
  for (int item = 0; item < count; ++item) {
    const Reference lower = lower_triangle(a.read(item));
    comparison.add(sides[item], product<Real>(is_adjoint ? adjoint(lower) : lower, b.read(item)));
  }
  return comparison.report(name);
}

bool by_block() {
  constexpr unsigned blocks = tiles(count, ByBlock::batches_per_block);
  return run<float>("four systems in a block", solve_in_blocks,
                    {blocks, ByBlock::block_dim, dx::get_shared_storage_size<ByBlock>()});
}
bool by_thread() { return run<double>("a system in a thread", solve_in_threads, {tiles(count, 32), 32}); }
bool by_adjoint() {
  return run<float>("a conjugate transpose", solve_adjoint, {count, ByAdjoint::block_dim}, true);
}

int main() { return run_example(by_block, by_thread, by_adjoint); }
