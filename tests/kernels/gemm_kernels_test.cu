// The whole-GPU kernels, launched as the host library launches them.
#include <cmath>
#include <cstring>
#include <inlay/kernels/batched_gemm.cuh>
#include <inlay/kernels/gemm.cuh>
#include <inlay/kernels/repack.cuh>
#include <inlay/kernels/sum_splits.cuh>
#include <inlay/pipeline.cuh>
#include <numeric>

#include "support/device_array.hpp"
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
  using Scale = typename Product<typename A::Element, typename B::Element, typename C::Element>::Scale;
  const Form form{
      detail::type_of<typename A::Element>(), detail::type_of<typename B::Element>(),
      detail::type_of<typename C::Element>(),
      (A::order == Order::row_major ? rows_of_a : 0) | (B::order == Order::row_major ? rows_of_b : 0)};
  check_product(form, given, [&](const detail::GemmProblem& p) {
    launch(kernel, config,
           {argument(p.a), argument(p.b), argument(p.c), given.batch, argument<Scale>(p.alpha),
            argument<Scale>(p.beta)});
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

TEST(BatchedKernel, PaddedItems) {
  using Padded = Operand<Half, Order::col_major, Items::padded, 4>;
  check_batched<Padded, Padded, Padded, 6, 5, 8, 2, 16, 6, 8, 6>(2);
}

TEST(BatchedKernel, ARepeatedInput) {
  using Repeated = Operand<float, Order::col_major, Items::repeated, 4>;
  const DeviceArray<float> a({1, 2, 3, 4, 5, 6});
  const DeviceArray<float> b({10, 0.5F});
  const DeviceArray<float> c({0, 0, 0});
  launch(detail::batched_gemm_kernel<Packed<float>, Repeated, Packed<float>, 1, 1, 2, 1, 4, 1, 2, 1>,
         {1, 4, 48},
         {{a.data(), 1, 1, 2}, {b.data(), 1, 2, 0}, {c.data(), 1, 1, 1}, 3, argument<float>({1}), {}});
  EXPECT_EQ(c.to_host(), (std::vector<float>{11, 32, 53}));
}

template <class T>
auto view_of(const detail::Operand& x) {
  return batched(matrix(static_cast<T*>(x.data), x.rows, x.cols, x.col_stride), x.batch, x.batch_stride);
}

const Form halves{detail::type_of<Half>(), detail::type_of<Half>(), detail::type_of<Half>()};
using Scaling = detail::Finish<detail::Addend::output, float, Activation::none>;

detail::FinishArguments scalars_of(const detail::GemmProblem& p) {
  return {argument<float>(p.alpha), argument<float>(p.beta), nullptr, 0};
}

template <class Finisher, class Shape, class... Operands>
void launch_gemm(const detail::FinishArguments& finish, const Operands&... operands) {
  const auto pipeline = make_pipeline<Shape, 75>(operands...);
  launch(detail::gemm_kernel<detail::Bare<decltype(pipeline)>, Finisher>, launch_for(pipeline), pipeline,
         finish);
}

TEST(GemmKernel, ScalesAndAddsAtEdges) {
  check_product(halves, Case(70, 37, 45, 2).padded(1), [](const detail::GemmProblem& p) {
    launch_gemm<Scaling, PipelineShape<64, 32>>(scalars_of(p), view_of<Half>(p.a), view_of<Half>(p.b),
                                                view_of<Half>(p.c));
  });
}

struct InParts : PipelineShape<64, 32> {
  static constexpr int splits = 5;
};

TEST(GemmKernel, ASplitKIsSummedAndFinishedOnce) {
  check_product(halves, Case(9, 37, 500, 2).padded(1), [](const detail::GemmProblem& p) {
    const DeviceArray<float> memory{std::vector<float>(std::size_t{9} * 40 * 10, NAN)};
    using Plain = detail::Finish<detail::Addend::nothing, float, Activation::none>;
    launch_gemm<Plain, InParts>({argument<float>({1}), {}, nullptr, 0}, view_of<Half>(p.a),
                                view_of<Half>(p.b), batched(matrix(memory.data(), row_major(9, 37, 40)), 10));
    using C = Operand<Half, Order::col_major, Items::strided, 2>;
    launch(detail::sum_splits_kernel<float, C, Scaling, 64, 2>, {6, 64},
           {{memory.data(), 40, 1, 360}, argument(p.c), 9, 37, 2, 5}, scalars_of(p));
    static_cast<void>(memory.to_host());  // waits
  });
}

TEST(GemmKernel, AddsABiasAlongEitherIndexAndActivates) {
  const DeviceArray<float> data({1, -2, 3, 1, 2, 0.5F, NAN, -4, NAN, 1, 0, 0, 0, 0, 0, 0});
  float* x = data.data();
  const auto run = [&](auto finisher) {
    launch_gemm<decltype(finisher), PipelineShape<32, 32>>(
        {argument<float>({1}), {}, x + 5, 2}, matrix(x, 3, 1), matrix(x + 3, 1, 2), matrix(x + 10, 3, 2));
    const std::vector<float> all = data.to_host();
    return std::vector<float>(all.begin() + 10, all.end());
  };
  EXPECT_EQ(run(detail::Finish<detail::Addend::bias_of_row, float, Activation::relu>{}),
            (std::vector<float>{1.5F, 0, 4, 2.5F, 0, 7}));
  EXPECT_EQ(run(detail::Finish<detail::Addend::bias_of_col, float, Activation::none>{}),
            (std::vector<float>{1.5F, -1.5F, 3.5F, -2, -8, 2}));
}

TEST(RepackKernel, TransposesConvertsAndAligns) {
  constexpr std::size_t rows = 70;
  constexpr std::size_t cols = 35;
  std::vector<float> values(2 * rows * cols);
  std::iota(values.begin(), values.end(), 0.25F);
  const DeviceArray<float> from(values);
  const DeviceArray<Half> to{std::vector<Half>(2 * rows * 40, Half(-1))};
  using From = Operand<float, Order::col_major, Items::strided, 4, Half>;
  using To = Operand<Half, Order::row_major, Items::strided, 16>;
  launch(detail::repack_kernel<From, To, 32, 64>, {12, 64, 2560},
         {{from.data(), 1, rows, rows * cols}, {to.data(), 40, 1, rows * 40}, rows, cols, 2, 1});
  const std::vector<Half> result = to.to_host();
  for (std::size_t i = 0; i < result.size(); ++i) {
    const std::size_t line = i / 40;
    const float expected =
        i % 40 < cols ? values[line / rows * rows * cols + line % rows + i % 40 * rows] : -1;
    ASSERT_EQ(static_cast<float>(result[i]), Half(expected)) << i;
  }
}

}  // namespace
}  // namespace inlay::test
