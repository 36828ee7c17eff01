// A complex product and the Fourier transform of its columns in one kernel, for each item of a batch.
#include <inlay/inlay.cuh>

#include "../support.cuh"

constexpr int log_m = 6;
constexpr int m = 1 << log_m, n = 16, k = 16;
constexpr int threads = 64;

template <class Real>
using GemmIn =
    decltype(dx::Size<m, n, k>() + dx::Precision<Real>() + dx::Type<dx::type::complex>() +
             dx::Function<dx::function::MM>() + dx::Arrangement<dx::col_major, dx::col_major>() +
             dx::Block() + dx::BlockDim<threads>() + dx::StaticBlockDim() + dx::MaxAlignment() + Target());

template <class Gemm, class Z>
__global__ void __launch_bounds__(threads) spectra(const Z* a, const Z* b, Z* y) {
  constexpr auto padded = inlay::padded_col_major<Z, m, n>();
  alignas(16) __shared__ Z a_memory[Gemm::a_size];
  alignas(16) __shared__ Z b_memory[Gemm::b_size];
  alignas(16) __shared__ Z c_memory[inlay::storage_size(padded)];
  const auto a_shared = dx::make_tensor(&a_memory[0], Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(&b_memory[0], Gemm::get_layout_smem_b());
  const size_t item = blockIdx.x;
  dx::copy<Gemm, 16>(dx::make_tensor(a + item * m * k, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm, 16>(dx::make_tensor(b + item * k * n, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();

  // A description takes Inlay's views as tensors, so one view serves the product and the transform.
  const auto c = in_shared(inlay::matrix(&c_memory[0], padded));
  Gemm().execute(a_shared, b_shared).partition_and_store(c);
  __syncthreads();
  inlay::fft(inlay::this_block<threads>(), c);
  dx::copy<Gemm, 16>(c, dx::make_tensor(y + item * m * n, Gemm::get_layout_gmem_c()));
}

template <class Real>
bool run(const char* name) {
  using Gemm = GemmIn<Real>;
  using Z = typename Gemm::c_value_type;
  constexpr int count = sized(50'000, 3);
  const Matrices<Z> a(m, k, dx::col_major, count), b(k, n, dx::col_major, count),
      y(m, n, dx::col_major, count);

  const double ms = milliseconds([&] {
    inlay::launch(spectra<Gemm, Z>, {count, threads}, a.data(), b.data(), y.data());
  });

  // Both steps compute in fp32, and round their results to Real.
  const auto wanted = [&](int item) {
    const Reference c = rounded(product<float>(a.read(item), b.read(item)), roundoff<Real>);
    return rounded(fourier(c, roundoff<float>), roundoff<Real>);
  };
  return check_items(name, y, wanted, {ms, (8.0 * k + 5.0 * log_m) * m * n * count});
}

int main() {
  return run_example([] { return run<float>("complex fp32"); }, [] { return run<Half>("complex fp16"); });
}
