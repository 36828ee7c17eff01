// The whole-GPU kernels, launched as the host library launches them.
#include <cstring>
#include <inlay/kernels/batched_gemm.cuh>
#include <inlay/kernels/tiled_gemm.cuh>

#include "support/product.hpp"

namespace inlay::test {
namespace {

using detail::GemmArguments;
using detail::Items;
using detail::Order;

template <class T, Order O, Items I, int Alignment, class Value = T, bool Conjugated = false>
using Operand = detail::OperandForm<T, Value, O, I, Alignment, Conjugated>;

template <class Scale>
detail::KernelScalar argument(const detail::Scalar& scalar) {
  detail::KernelScalar result{};
  const auto value = scalar.as<Scale>();
  std::memcpy(&result, &value, sizeof value);
  return result;
}

detail::KernelOperand argument(const detail::Operand& x) {
  return {x.data, x.row_stride, x.col_stride, x.batch_stride};
}

template <class A, class B, class C>
void check_kernel(void (*kernel)(GemmArguments), const Launch& config, const Case& given) {
  using Scale = detail::KernelScale<A, B, C>;
  const Form form{
      detail::type_of<typename A::Element>(), detail::type_of<typename B::Element>(),
      detail::type_of<typename C::Element>(),
      (A::order == Order::row_major ? rows_of_a : 0) | (B::order == Order::row_major ? rows_of_b : 0)};
  check_product(form, given, [&](const detail::GemmProblem& p) {
    launch(kernel, config,
           {argument(p.a), argument(p.b), argument(p.c), given.m, given.n, given.k, given.batch,
            argument<Scale>(p.alpha), argument<Scale>(p.beta)});
  });
}

/// Batches that fill their blocks, and batches that leave the last one nearly empty.
template <class A, class B, class C, int M, int N, int K, int Team, int Count, int LeadingA, int LeadingB,
          int LeadingC>
void check_batched(int padding = 0) {
  for (const int batch : {1, Count, 2 * Count + 1}) {
    for (const double beta : {0, -2}) {
      check_kernel<A, B, C>(
          detail::batched_gemm_kernel<A, B, C, M, N, K, Team, Count, LeadingA, LeadingB, LeadingC>,
          {static_cast<unsigned>((batch + Count - 1) / Count), Team * Count, 32768},
          Case(M, N, K, batch).padded(padding, padding).scaled(3, beta));
    }
  }
}

template <class T, Order O = Order::col_major>
using Packed = Operand<T, O, Items::packed, 16>;

TEST(BatchedKernel, AThreadForEachOddProduct) {
  check_batched<Packed<Half>, Packed<Half>, Packed<Half>, 3, 5, 3, 1, 64, 3, 3, 3>();
}
TEST(BatchedKernel, SmallTeams) {
  check_batched<Packed<float, Order::row_major>, Packed<float>, Packed<float>, 9, 7, 16, 4, 8, 20, 16, 9>();
}
TEST(BatchedKernel, WarpsWithPaddedLines) {
  check_batched<Packed<double>, Packed<double>, Packed<double>, 16, 27, 16, 64, 2, 20, 20, 20>();
}
TEST(BatchedKernel, StridedComplexItemsAlignedAsTheirParts) {
  using Loose = Operand<Complex<float>, Order::col_major, Items::strided, 4>;
  check_batched<Loose, Loose, Loose, 5, 6, 4, 2, 16, 5, 4, 5>(1);
}

template <class A, class B, class C, int Depth>
void check_tiled(int unit) {
  for (Case given : {Case(1, 1, 1), Case(64, 64, 0), Case(70, 131, 45, 2), Case(128, 65, 3 * Depth)}) {
    for (int* side : {&given.m, &given.k}) *side = detail::round_up(*side, unit);
    check_kernel<A, B, C>(detail::tiled_gemm_kernel<A, B, C, 64, 64, Depth, 128>, {5, 128, 32768},
                          given.padded(unit, unit));
  }
}

TEST(TiledKernel, MisalignedFp32) {
  using Plain = Operand<float, Order::col_major, Items::strided, 4>;
  check_tiled<Plain, Operand<float, Order::row_major, Items::strided, 4>, Plain, 16>(1);
}
TEST(TiledKernel, AlignedBf16) {
  using Wide = Operand<BFloat16, Order::col_major, Items::strided, 16>;
  check_tiled<Wide, Wide, Wide, 32>(8);
}

}  // namespace
}  // namespace inlay::test
