// Every element type, swept over run-time shapes and alignments.
#include "blas/kernels.cuh"

namespace inlay::test {
namespace {

template <class P>
void sweep_block() {
  for (const Case& given : sweep(12, 40, 1)) check(in_any_block<P>, 64, given);
}

template <class P>
void sweep_complex() {
  for (const Case& given : sweep(8, 36, 2)) {
    check(in_any_block<P>, 64, given.scaled({0.5, -2}, given.beta * std::complex<double>(0.25, 1)));
  }
}

using Int8 = signed char;
using Uint8 = unsigned char;

TEST(GemmTypes, Fp64) { sweep_block<Product<double>>(); }
TEST(GemmTypes, Fp32) { sweep_block<Product<float, float, float, rows_of_a>>(); }
TEST(GemmTypes, Fp16) { sweep_block<Product<Half>>(); }
TEST(GemmTypes, Bf16ToFp32) { sweep_block<Product<BFloat16, BFloat16, float, rows_of_a | rows_of_c>>(); }
TEST(GemmTypes, Fp8OfBothKinds) { sweep_block<Product<Float8E4M3, Float8E5M2, Half, rows_of_a>>(); }
TEST(GemmTypes, Int8ByUint8) { sweep_block<Product<Int8, Uint8, int, rows_of_a>>(); }
TEST(GemmTypes, Int16WrapsAround) { sweep_block<Product<short>>(); }
TEST(GemmTypes, Uint32ByInt64) { sweep_block<Product<unsigned, long long, long long, rows_of_b>>(); }
TEST(GemmTypes, Fp16ByBf16) { sweep_block<Product<Half, BFloat16, float, rows_of_b>>(); }
TEST(GemmTypes, Int8ByFp16) { sweep_block<Product<Int8, Half, float>>(); }
TEST(GemmTypes, Fp32ByFp64) { sweep_block<Product<float, double, double>>(); }
TEST(GemmTypes, ComplexFp32) { sweep_complex<Product<Complex<float>>>(); }
TEST(GemmTypes, ComplexFp64) { sweep_complex<Product<Complex<double>>>(); }
TEST(GemmTypes, ComplexFp16) { sweep_complex<Product<Complex<Half>, Complex<Half>, Complex<float>>>(); }
TEST(GemmTypes, RealByComplex) { sweep_complex<Product<double, Complex<double>, Complex<double>>>(); }

template <class Value, class P>
__global__ void rounding_inputs(P p) {
  gemm(this_warp(), p.alpha, converted<Value>(p.a[0]), converted<Value>(p.b[0]), p.beta, p.c[0]);
}

template <class Value, class P>
void sweep_rounded() {
  for (Case given : sweep(8, 40, 3)) {
    given.seen_a = given.seen_b = [](std::complex<double> x, long long, long long) {
      return std::complex<double>(Value(x.real()), Value(x.imag()));
    };
    given.precision = Precision::tf32;  // for the bound of sums on tensor cores
    check(rounding_inputs<Value, P>, 32, given);
  }
}

TEST(GemmTypes, Fp32RoundedToTf32) { sweep_rounded<TFloat32, Product<float>>(); }
TEST(GemmTypes, ComplexFp32RoundedToBf16) { sweep_rounded<BFloat16, Product<Complex<float>>>(); }

}  // namespace
}  // namespace inlay::test
