// The layouts of shared memory: padded at compile time or at run time, of your own making, and shared between
// two operands. The matrices in global memory are dense throughout.
#include "../support.cuh"

constexpr int m = 16, n = 16, k = 32;

using Gemm = decltype(dx::Size<m, n, k>() + dx::Precision<Half, Half, float>() +
                      dx::Function<dx::function::MM>() + dx::Block() + Target());

/// C = A·B, through any two layouts.
template <class LayoutA, class LayoutB>
__global__ void multiply(const Half* a, LayoutA a_layout, const Half* b, LayoutB b_layout, float* c) {
  const auto [a_shared, b_shared] =
      dx::shared_memory::slice<Half, Half>(inlay::dynamic_shared(), 16, a_layout, 16, b_layout);

  dx::copy<Gemm>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();
  Gemm().execute(a_shared, b_shared).partition_and_store(dx::make_tensor(c, Gemm::get_layout_gmem_c()));
}

template <class LayoutA, class LayoutB>
bool run(const char* name, LayoutA a_layout, LayoutB b_layout) {
  const Matrices<Half> a(m, k, dx::row_major), b(k, n);
  const Matrices<float> c(m, n);
  const unsigned bytes = dx::make_shared_storage_calculator()
                             .add(16, sizeof(Half), a_layout)
                             .add(16, sizeof(Half), b_layout)
                             .get();

  inlay::launch(multiply<LayoutA, LayoutB>, {1, Gemm::block_dim, bytes}, a.data(), a_layout, b.data(),
                b_layout, c.data());
  return check_product(name, a, b, c, sum_error<float>(k));
}

/// LeadingDimension pads a description's layouts. The suggested one avoids bank conflicts.
bool static_padding() {
  using Padded = decltype(Gemm() + dx::suggested_leading_dimension_of_t<Gemm, dx::sm_of_v<Gemm>>());
  return run("static leading dimensions", Padded::get_layout_smem_a(), Padded::get_layout_smem_b());
}

bool dynamic_padding() {
  return run("dynamic leading dimensions", Gemm::get_layout_smem_a(k + 8), Gemm::get_layout_smem_b(k + 3));
}

/// Any of Inlay's layouts will do, in either order. So will CuTe's, with inlay/interop/cute.cuh.
bool custom() {
  return run("custom layouts", inlay::col_major<m, k, m + 8>(), inlay::swizzled_col_major<Half, k, n>());
}

/// C = A·Aᵀ, from one copy of A.
__global__ void gram(const Half* a, float* c) {
  const auto a_shared = dx::make_tensor(inlay::dynamic_shared<Half>(), Gemm::get_layout_smem_a());
  dx::copy<Gemm>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy_wait();
  const auto accumulator = Gemm().execute(a_shared, dx::transpose_view(a_shared));
  accumulator.partition_and_store(dx::make_tensor(c, Gemm::get_layout_gmem_c()));
}

bool aliased() {
  const Matrices<Half> a(m, k, dx::row_major);
  const Matrices<float> c(m, m);
  inlay::launch(gram, {1, Gemm::block_dim, Gemm::a_size * sizeof(Half)}, a.data(), c.data());
  return check("A times its transpose", c.read(), product<float>(a.read(), adjoint(a.read())));
}

int main() { return run_example(static_padding, dynamic_padding, custom, aliased); }
