// Work that costs no pass of its own: functions applied as elements are loaded and stored, and views that
// transpose and conjugate. For brevity, these kernels multiply straight from global memory.
#include "../support.cuh"

constexpr int m = 12, n = 10, k = 8;

using Gemm = decltype(dx::Size<m, n, k>() + dx::Precision<float>() + dx::Function<dx::function::MM>() +
                      dx::Block() + Target());

struct Negate {
  __device__ float operator()(float x) const { return -x; }
};
struct Relu {
  __device__ float operator()(float x) const { return x > 0 ? x : 0; }
};

/// C = relu(relu(A)·B - C), and D = relu(relu(A)·B).
__global__ void rectified(const float* a, const float* b, float* c, float* d) {
  const auto a_tensor = dx::make_tensor(a, Gemm::get_layout_gmem_a());
  const auto b_tensor = dx::make_tensor(b, Gemm::get_layout_gmem_b());

  // The four functions load A, load B, load C and store C.
  Gemm().execute(1.f, a_tensor, b_tensor, 1.f, dx::make_tensor(c, Gemm::get_layout_gmem_c()), Relu(),
                 dx::identity(), Negate(), Relu());

  // With an accumulator there are the first two. The results are yours to transform in registers.
  const auto accumulator = Gemm().execute(a_tensor, b_tensor, Relu(), dx::identity());
  auto fragment = accumulator.get_results();
  dx::transform_fragment(fragment, Relu());
  accumulator.partition_and_copy(fragment, dx::make_tensor(d, Gemm::get_layout_gmem_c()));
}

bool element_transforms() {
  const Matrices<float> a(m, k, dx::row_major), b(k, n), c(m, n), d(m, n);
  const Reference sums = product<float>(relu(a.read()), b.read());
  const Reference difference = axpby(1, sums, -1, c.read(), roundoff<float>);

  inlay::launch(rectified, {1, Gemm::block_dim}, a.data(), b.data(), c.data(), d.data());
  const bool right = check("load and store transforms", c.read(), relu(difference));
  return check("a transformed fragment", d.read(), relu(sums)) && right;
}

using ComplexGemm = decltype(Gemm() + dx::Type<dx::type::complex>());
using Complex = ComplexGemm::a_value_type;

/// Cᵀ = Aᴴ·B, where A is k × m and C is n × m. Nothing is moved: a view of C is written through.
__global__ void adjoint_product(const Complex* a, const Complex* b, Complex* c) {
  const auto a_view = dx::conj_transpose_view(dx::make_tensor(a, inlay::col_major<k, m>()));
  const auto c_view = dx::transpose_view(dx::make_tensor(c, inlay::col_major<n, m>()));
  ComplexGemm().execute(1.f, a_view, dx::make_tensor(b, ComplexGemm::get_layout_gmem_b()), 0.f, c_view);
}

bool lazy_views() {
  const Matrices<Complex> a(k, m), b(k, n);
  const Matrices<Complex> transposed_c(m, n, dx::row_major);
  inlay::launch(adjoint_product, {1, ComplexGemm::block_dim}, a.data(), b.data(), transposed_c.data());
  return check("transposed and conjugated views", transposed_c.read(),
               product<float>(adjoint(a.read()), b.read()));
}

int main() { return run_example(element_transforms, lazy_views); }
