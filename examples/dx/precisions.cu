// One kernel in five precisions. A description says how a product is computed, and the pointers say how its
// operands are stored. The two may differ.
#include <inlay/interop/complex.hpp>

#include "../support.cuh"

#if defined(INLAY_SIMULATED)
#include <complex>
using StandardComplex = std::complex<float>;
#else
#include <cuda/std/complex>
using StandardComplex = cuda::std::complex<float>;
#endif

constexpr int m = 16, n = 16, k = 32;

template <class Precision, dx::type Type = dx::type::real>
using GemmIn = decltype(dx::Size<m, n, k>() + Precision() + dx::Type<Type>() +
                        dx::Function<dx::function::MM>() + dx::Block() + dx::MaxAlignment() + Target());

template <class Gemm, class A, class B, class C>
__global__ void multiply(int alpha, const A* a, const B* b, int beta, C* c) {
  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<Gemm, A, B>(inlay::dynamic_shared());
  const auto a_shared = dx::make_tensor(a_memory, Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Gemm::get_layout_smem_b());

  dx::copy<Gemm, 16>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm, 16>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();
  Gemm().execute(a_shared, b_shared).axpby(alpha, beta, dx::make_tensor(c, Gemm::get_layout_gmem_c()));
}

/// The relative sizes of the roundings that a precision allows.
struct Roundings {
  double inputs;
  double sums;
  double output;
};
constexpr double float_sums = sum_error<float>(k);

template <class Gemm, class A, class B, class C>
bool run(const char* name, Roundings allowed) {
  constexpr int alpha = 2, beta = -3;
  const Matrices<A> a(m, k, dx::arrangement_of_v_a<Gemm>);
  const Matrices<B> b(k, n, dx::arrangement_of_v_b<Gemm>);
  const Matrices<C> c(m, n, dx::arrangement_of_v_c<Gemm>);
  const Reference sums =
      product(rounded(a.read(), allowed.inputs), rounded(b.read(), allowed.inputs), allowed.sums);
  const Reference wanted = axpby(alpha, sums, beta, c.read(), allowed.output);

  inlay::launch(multiply<Gemm, A, B, C>, {1, Gemm::block_dim, dx::get_shared_storage_size_ab<Gemm, A, B>()},
                alpha, a.data(), b.data(), beta, c.data());
  return check(name, c.read(), wanted);
}

/// Floats in memory are rounded to fp16 on their way to the tensor cores.
bool mixed() {
  using Gemm = GemmIn<dx::Precision<Half, Half, float>>;
  return run<Gemm, float, float, float>("fp32 multiplied in fp16",
                                        {roundoff<Half>, float_sums, roundoff<float>});
}

/// Integer results are exact.
bool integers() {
  using Int8 = signed char;
  return run<GemmIn<dx::Precision<Int8, Int8, int>>, Int8, Int8, int>("int8 into int32", {0, 0, 0});
}

/// fp8 is widened in registers, so it runs on any GPU.
bool fp8() {
  using A = inlay::Float8E4M3;
  using B = inlay::Float8E5M2;
  return run<GemmIn<dx::Precision<A, B, float>>, A, B, float>("fp8 into fp32",
                                                              {0, float_sums, roundoff<float>});
}

/// Sums are kept in fp32, and rounded to fp16 once.
bool complex_fp16() {
  using Gemm = GemmIn<dx::Precision<Half>, dx::type::complex>;
  using Z = Gemm::a_value_type;
  return run<Gemm, Z, Z, Z>("complex fp16", {0, float_sums, roundoff<Half>});
}

/// inlay/interop/complex.hpp makes an element of the standard library's type.
bool standard_complex() {
  using Gemm = GemmIn<dx::Precision<float>, dx::type::complex>;
  using Z = StandardComplex;
  return run<Gemm, Z, Z, Z>("std::complex<float>", {0, float_sums, roundoff<float>});
}

int main() { return run_example(mixed, integers, fp8, complex_fp16, standard_complex); }
