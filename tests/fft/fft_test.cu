// fft and ifft at every length, and in each kind of scope, layout and view.
#include <gtest/gtest.h>

#include <inlay/launch.cuh>

#include "blas/scopes.cuh"
#include "fft/spectrum.hpp"
#if defined(INLAY_TEST_CUFFT)
#include "fft/cufft.cuh"
#endif

namespace inlay::test {
namespace {

using detail::Operand;

template <bool Inverse, class... Arguments>
INLAY_DEVICE void transform(const Arguments&... arguments) {
  if constexpr (Inverse) {
    ifft(arguments...);
  } else {
    fft(arguments...);
  }
}

/// Each scope of a block takes `cols` columns.
template <class Who, bool Inverse, class From, class To>
__global__ void between_views(From from, To to, int cols) {
  const auto scope = Who::scope();
  const int first = this_block().rank() / scope.size() * cols;
  transform<Inverse>(scope, submatrix(from, Int<0>{}, first, from.rows(), cols),
                     submatrix(to, Int<0>{}, first, to.rows(), cols));
}

template <class From, class To = From>
FftCase case_of(int length, int cols, bool inverse) {
  FftCase given;
  given.from = detail::type_of<From>();
  given.to = detail::type_of<To>();
  given.length = length;
  given.cols = cols;
  given.inverse = inverse;
  given.padding = 1;
#if defined(INLAY_TEST_CUFFT)
  given.peer = by_cufft;
#endif
  return given;
}

template <class T, int N, bool RowMajor = false>
auto columns_of(const Operand& operand) {
  if constexpr (RowMajor) {
    return matrix(static_cast<T*>(operand.data), row_major(Int<N>{}, operand.cols, operand.row_stride));
  } else {
    return matrix(static_cast<T*>(operand.data), Int<N>{}, operand.cols, operand.col_stride);
  }
}

enum class Passes { exact, rounded };

/// In place and between two views in global memory, with `cols` columns for each scope in the block.
template <class Who, class R, int N, bool Inverse, bool RowMajor = false>
void check_in_global(dim3 block, int cols, Passes passes = Passes::exact) {
  using T = Complex<R>;
  const auto threads = static_cast<int>(block.x * block.y * block.z);
  SCOPED_TRACE(testing::Message() << threads << " threads");
  FftCase given = case_of<T>(N, cols * (Who::threads == 0 ? 1 : threads / Who::threads), Inverse);
  given.row_major = RowMajor;
  given.rounds_each_pass = passes == Passes::rounded;
  for (const bool in_place : {true, false}) {
    given.in_place = in_place;
    given.poisoned_col = !in_place && given.cols > 1 ? 1 : -1;
    check_fft(given, [&](const Operand& from, const Operand& to) {
      using V = decltype(columns_of<T, N, RowMajor>(to));
      launch(between_views<Who, Inverse, V, V>, {1, block}, columns_of<T, N, RowMajor>(from),
             columns_of<T, N, RowMajor>(to), cols);
    });
  }
}

/// The direction changes from one length to the next. The shorter ones take more than one round.
template <class R, bool Inverse, int N = 1>
void check_every_length() {
  check_in_global<WholeBlock<256>, R, N, Inverse>(256, N <= 512 ? 2300 / std::max(N, 8) + 1 : 2);
  if constexpr (N < 4096) check_every_length<R, !Inverse, 2 * N>();
}

TEST(Fft, EveryLengthInFp32) { check_every_length<float, false>(); }
TEST(Fft, EveryLengthInFp64) { check_every_length<double, true>(); }

TEST(Fft, SixteenBitTypesAreRoundedOnce) {
  check_in_global<WholeBlock<64>, Half, 4, false>(64, 70);
  check_in_global<WholeBlock<64>, Half, 128, true>(64, 9);
  check_in_global<WholeBlock<256>, Half, 4096, false>(256, 2);
  check_in_global<WholeBlock<96>, BFloat16, 512, true>(96, 2);
}

TEST(Fft, BlocksOfAnySize) {
  for (const dim3 block : {dim3(1), dim3(7), dim3(16), dim3(33), dim3(5, 4, 3), dim3(100), dim3(1024)}) {
    check_in_global<AnyBlock, float, 128, false>(block, 5);
    check_in_global<AnyBlock, double, 256, true>(block, 3);
    check_in_global<AnyBlock, float, 32, true, true>(block, 37);
  }
  check_in_global<AnyBlock, float, 128, false>(64, 0);
}

TEST(Fft, SmallerScopes) {
  check_in_global<OneThread, double, 32, false>(3, 2);
  check_in_global<Group<4>, float, 16, true>(44, 3);
  check_in_global<Group<32>, float, 1024, false>(64, 1);
  check_in_global<TwoWarps, Half, 512, false>(192, 2);
  check_in_global<WholeBlock<45>, float, 64, true>(45, 7);
}

TEST(Fft, ColumnsTooLongForTheirThreads) {
  check_in_global<OneThread, float, 64, false>(2, 2);
  check_in_global<Group<32>, Half, 2048, true>(32, 2, Passes::rounded);
}

/// The transform of a tile that `copy` stages, or that is only its workspace.
template <bool Staged, int Threads, class From, class To, class Layout, class Work>
__global__ void through_shared(From from, To to, Layout layout, Work /*type*/) {
  const auto block = this_block<Threads>();
  const auto work = in_shared(matrix(dynamic_shared<Work>(), layout));
  constexpr int n = From::Rows::value;
  constexpr int cols = decltype(layout.cols())::value;
  const auto input = in_global(tile<n, cols>(from, Int<0>{}, blockIdx.x));
  const auto output = in_global(tile<n, cols>(to, Int<0>{}, blockIdx.x));
  if constexpr (Staged) {
    copy(block, input, work);
    fft(block, work);
    copy(block, submatrix(work, Int<0>{}, Int<0>{}, Int<n>{}, output.cols()), output);
  } else {
    fft(block, input, output, work);
  }
}

/// Three blocks, of which the last lacks a column.
template <bool Staged, int Threads, class From, class To, class Work, class Layout>
void check_in_shared(Layout layout) {
  constexpr int n = decltype(layout.rows())::value;
  check_fft(case_of<From, To>(n, 3 * layout.cols() - 1, false), [&](const Operand& from, const Operand& to) {
    const auto input = columns_of<const From, n>(from);
    const auto output = columns_of<To, n>(to);
    launch(through_shared<Staged, Threads, detail::Bare<decltype(input)>, detail::Bare<decltype(output)>,
                          Layout, Work>,
           {3, Threads, storage_size(layout) * sizeof(Work)}, input, output, layout, Work{});
  });
}

using Half2 = Complex<Half>;
using Float2 = Complex<float>;
using Double2 = Complex<double>;

TEST(Fft, InPlaceInEachSharedLayout) {
  check_in_shared<true, 128, Float2, Float2, Float2>(col_major<64, 24>());
  check_in_shared<true, 96, Half2, Half2, Half2>(padded_col_major<Half2, 64, 20>());
  check_in_shared<true, 64, Double2, Double2, Double2>(padded_row_major<Double2, 32, 24>());
  check_in_shared<true, 64, Float2, Float2, Float2>(swizzled_col_major<Float2, 32, 8>());
}

TEST(Fft, ThroughAWorkspace) {
  check_in_shared<false, 64, float, Double2, Double2>(padded_col_major<Double2, 16, 24>());
  check_in_shared<false, 64, Float2, Float2, Float2>(col_major<512, 2>());
  // With too few threads, a wider workspace is what keeps fp16 to one rounding.
  check_in_shared<false, 3, Half2, Half2, Float2>(col_major<128, 2>());
}

struct Window {
  INLAY_FN Float2 operator()(Float2 x, int row, int /*col*/) const { return row % 3 == 0 ? 2.f * x : x; }
};
struct Shrink {
  INLAY_FN Float2 operator()(Float2 x, int row, int /*col*/) const { return (row < 5 ? 0.5f : 0.125f) * x; }
};

TEST(Fft, ViewsMapEachInputAndOutputOnce) {
  FftCase given = case_of<Float2>(64, 3, true);
  given.in_place = true;
  given.read = [](std::complex<double> x, int row) { return std::conj(x) * (row % 3 == 0 ? 2.0 : 1.0); };
  given.write = [](std::complex<long double> x, int row) { return std::conj(x) * (row < 5 ? 0.5L : 0.125L); };
  for (const unsigned threads : {3, 32}) {
    check_fft(given, [&](const Operand& x, const Operand&) {
      auto view = transformed(conjugated(columns_of<Float2, 64>(x)), Window{}, Shrink{});
      launch(between_views<AnyBlock, true, decltype(view), decltype(view)>, {1, threads}, view, view, 3);
    });
  }
}

}  // namespace
}  // namespace inlay::test
