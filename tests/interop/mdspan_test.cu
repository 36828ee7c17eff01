// cuda::std::mdspan as an operand, and the complex numbers of libcu++ and of the standard library.
// <numeric> and <cuda/std/bit> have functions with names like Inlay's, which these elements bring into
// lookup.
#include <complex>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <inlay/dx.cuh>
#include <inlay/host.hpp>
#include <inlay/interop/mdspan.cuh>
#include <numeric>

#include "interop/checks.cuh"

namespace inlay::test {
namespace {

namespace cs = ::cuda::std;

constexpr std::size_t any = cs::dynamic_extent;
using Left = cs::layout_left;
using Right = cs::layout_right;

template <class Layout, std::size_t... Extents>
using Span = cs::mdspan<float, cs::extents<int, Extents...>, Layout>;

template <class T, class Mapping>
auto span_twin(const Mapping& mapping, unsigned seed, std::size_t shift = 0) {
  using S = cs::mdspan<T, typename Mapping::extents_type, typename Mapping::layout_type>;
  const auto make = [mapping](T* data) { return S(data, mapping); };
  return twin<T>(mapping.required_span_size(), seed, make, shift);
}

template <class Layout, std::size_t... Extents, class... Given>
auto dense(Given... given) {
  using Shape = cs::extents<int, Extents...>;
  return typename Layout::template mapping<Shape>(Shape(given...));
}

auto spaced(std::size_t rows, std::size_t cols, std::size_t down, std::size_t across) {
  using Shape = cs::dextents<std::size_t, 2>;
  return cs::layout_stride::mapping<Shape>(Shape(rows, cols), cs::array<std::size_t, 2>{down, across});
}

template <class S>
using ViewOf = decltype(matrix(std::declval<S>()));
static_assert(has_layout<ViewOf<Span<Left, 5, 3>>, Int<5>, Int<3>, Int<1>, Int<5>>);
static_assert(has_layout<ViewOf<Span<Right, any, 3>>, int, Int<3>, Int<3>, Int<1>>);
static_assert(has_layout<ViewOf<Span<Left, any, 3>>, int, Int<3>, Int<1>, int>);
static_assert(has_layout<ViewOf<Span<cs::layout_stride, 5, any>>, Int<5>, int, int, int>);
static_assert(has_layout<ViewOf<Span<Right, 5>>, Int<5>, Int<1>, Int<1>, Int<0>>);
static_assert(detail::is_same<decltype(ViewOf<Span<Left, 5, 3, any>>::stride), Int<15>>);
static_assert(!ViewOf<cs::mdspan<const float, cs::dextents<int, 2>>>::is_writable);

template <class Mapping>
void check_items(const Mapping& mapping) {
  auto stored = span_twin<float>(mapping, 1);
  const auto span = stored.on_host();
  const auto batch = matrix(span);
  ASSERT_EQ(batch.size(), 4);
  ASSERT_EQ(batch[0].rows(), 2);
  ASSERT_EQ(batch[0].cols(), 3);
  for (int i = 0; i < 24; ++i) EXPECT_EQ(&batch[i / 6](i % 2, i / 2 % 3), &span(i % 2, i / 2 % 3, i / 6));
}

TEST(Mdspan, TheLastOfThreeIndicesCountsItems) {
  using Shape = cs::dextents<unsigned, 3>;
  check_items(dense<Left, any, 3, any>(2, 4));
  check_items(dense<Right, 2, any, 4>(3));
  check_items(cs::layout_stride::mapping<Shape>(Shape(2, 3, 4), cs::array<unsigned, 3>{3, 1, 7}));
}

TEST(Mdspan, RankOneIsAColumn) {
  using Shape = cs::dextents<int, 1>;
  auto stored = span_twin<float>(cs::layout_stride::mapping<Shape>(Shape(5), cs::array<int, 1>{3}), 1);
  const auto span = stored.on_host();
  EXPECT_EQ(matrix(span).rows(), 5);
  EXPECT_EQ(&matrix(span)(4), &span(4));
}

TEST(Mdspan, OffsetsPassThirtyOneBits) {
  const Span<Left, any, any, any> span(nullptr, 1 << 16, 1 << 16, 0);
  EXPECT_EQ(static_cast<long long>(matrix(span).stride), 1LL << 32);
}

TEST(Mdspan, GemmInEachLayout) {
  check_update({5, 3, 7}, span_twin<float>(dense<Left, 5, 7>(), 1),
               span_twin<float>(dense<Right, any, 3>(7), 2), span_twin<float>(spaced(5, 3, 2, 11), 3),
               InBlock<NativeGemm>{32});
}

TEST(Mdspan, HostGemmOnABatchOfComplexNumbers) {
  using Z = cs::complex<double>;
  auto a = span_twin<Z>(dense<Left, any, any, any>(5, 7, 2), 1);
  auto b = span_twin<Z>(dense<Right, 7, 3>(), 2);
  auto c = span_twin<Z>(dense<Right, 5, 3, 2>(), 3);
  gemm(Context(), Z(2, 1), matrix(a.on_device()), matrix(b.on_device()), -1, matrix(c.on_device()));
  for (int i = 0; i < 2; ++i)
    multiply_plainly({5, 3, 7}, Z(2, 1), item_of(a.on_host(), i), b.on_host(), Z(-1),
                     item_of(c.on_host(), i));
  c.expect_alike();
}

/// Copies a to shared memory, and updates c through an accumulator.
struct DescribedUpdate {
  using D = decltype(dx::Size<4, 3, 6>() + dx::Precision<float>() + dx::Type<dx::type::complex>() +
                     dx::Function<dx::function::MM>() + dx::Block() + dx::BlockDim<4>());

  template <class A, class B, class C>
  INLAY_DEVICE static void run(const A& a, const B& b, const C& c) {
    const A staged(dynamic_shared<typename A::element_type>());
    dx::copy<D>(a, staged);
    dx::copy_wait();
    D().execute(staged, b).axpby(2, -1, c);
  }
};

template <class Z>
void check_complex(std::size_t shift) {
  check_update({4, 3, 6}, span_twin<Z>(dense<Left, 4, 6>(), 1, shift),
               span_twin<Z>(dense<Right, 6, 3>(), 2, shift), span_twin<Z>(dense<Right, 4, 3>(), 3, shift),
               InBlock<DescribedUpdate>{4, 24 * sizeof(Z)});

  auto a = span_twin<Z>(dense<Right, 4, 4>(), 4, shift);
  auto x = span_twin<Z>(dense<Left, 4, 1>(), 5, shift);
  InBlock<NativeTrsm>{4}(a.on_device(), x.on_device());
  substitute_plainly(4, 1, a.on_host(), x.on_host());
  x.expect_alike();
}

TEST(ForeignComplex, OfLibcudacxx) {
  check_complex<cs::complex<float>>(0);
  check_complex<cs::complex<float>>(8);
}

TEST(ForeignComplex, OfTheStandardLibraryAlignedOnlyAsItsParts) {
  check_complex<std::complex<float>>(0);
  check_complex<std::complex<float>>(4);
}

/// c = 2·(a·a)·a - c. Both accumulators have one type, as the first two arguments of std::accumulate do.
struct Cube {
  template <class A, class C>
  INLAY_DEVICE static void run(const A& span, const C& c) {
    const auto a = matrix(span);
    const auto square = product(this_thread(), a, a, WholeRows{});
    store(2, product(this_thread(), square, a), -1, matrix(c));
  }
};

TEST(ForeignComplex, InAChainOfAccumulators) {
  using Z = std::complex<float>;
  auto a = span_twin<Z>(dense<Left, 2, 2>(), 1);
  auto square = span_twin<Z>(dense<Left, 2, 2>(), 2);
  auto c = span_twin<Z>(dense<Left, 2, 2>(), 3);
  InBlock<Cube>{1}(a.on_device(), c.on_device());
  multiply_plainly({2, 2, 2}, Z(1), a.on_host(), a.on_host(), Z(0), square.on_host());
  multiply_plainly({2, 2, 2}, Z(2), square.on_host(), a.on_host(), Z(-1), c.on_host());
  c.expect_alike();
}

}  // namespace
}  // namespace inlay::test
