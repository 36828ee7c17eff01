// Layouts in shared memory, and views that conjugate or transform.
#include "blas/kernels.cuh"

namespace inlay::test {
namespace {

struct Plain {
  template <class T, int Rows, int Cols>
  INLAY_FN static constexpr auto of() {
    return col_major<Rows, Cols>();
  }
};
#define LAYOUT(Name, function)                   \
  struct Name {                                  \
    template <class T, int Rows, int Cols>       \
    INLAY_FN static constexpr auto of() {        \
      return (inlay::function<T, Rows, Cols>)(); \
    }                                            \
  }
LAYOUT(PaddedColumns, padded_col_major);
LAYOUT(PaddedRows, padded_row_major);
LAYOUT(SwizzledColumns, swizzled_col_major);
LAYOUT(SwizzledRows, swizzled_row_major);

template <int M, int N, int K, class LayoutA, class LayoutB, class T, class C>
__global__ void through_shared(Product<T, T, C> p) {
  constexpr auto a_layout = LayoutA::template of<T, M, K>();
  constexpr auto b_layout = LayoutB::template of<T, K, N>();
  alignas(16) __shared__ T a_storage[storage_size(a_layout)];
  alignas(16) __shared__ T b_storage[storage_size(b_layout)];
  const auto block = this_block<64>();
  const auto a = matrix(a_storage, a_layout);
  const auto b = matrix(b_storage, b_layout);
  copy_async(block, p.a.template sized<M, K>(0), a);
  copy_async(block, p.b.template sized<K, N>(0), b);
  copy_wait(block);
  gemm(block, p.alpha, a, b, p.beta, p.c.template sized<M, N>(0));
}

template <int M, int N, int K, class LayoutA, class LayoutB, class T, class C = float>
void check_shared() {
  for (const int padding : {0, 3}) {
    check(through_shared<M, N, K, LayoutA, LayoutB, T, C>, 64, Case(M, N, K).padded(padding));
  }
}

TEST(GemmViews, SwizzledFp16) { check_shared<64, 24, 32, SwizzledColumns, SwizzledColumns, Half>(); }
TEST(GemmViews, SwizzledRowsOfBf16) { check_shared<24, 16, 128, SwizzledRows, SwizzledRows, BFloat16>(); }
TEST(GemmViews, SwizzledFp32) { check_shared<32, 24, 16, SwizzledColumns, SwizzledRows, float>(); }
TEST(GemmViews, SwizzledInt8) { check_shared<24, 40, 64, SwizzledRows, SwizzledColumns, signed char, int>(); }
TEST(GemmViews, PaddedRaggedFp16) { check_shared<27, 13, 35, PaddedRows, PaddedColumns, Half>(); }
TEST(GemmViews, PaddedRaggedTransposedFp16) { check_shared<40, 13, 19, PaddedColumns, PaddedRows, Half>(); }
TEST(GemmViews, PaddedFp8) { check_shared<20, 24, 70, PaddedRows, PaddedColumns, Float8E4M3>(); }
TEST(GemmViews, PaddedTf32) { check_shared<20, 24, 19, PaddedRows, PaddedColumns, TFloat32>(); }
TEST(GemmViews, PlainFp64) { check_shared<18, 20, 7, Plain, Plain, double, double>(); }

using Z = Complex<double>;

__global__ void conjugating(Product<Z, Z, Z, rows_of_a> p) {
  gemm(this_warp(), p.alpha, conjugated(p.a[0]), conjugated(conjugated(p.b[0])), p.beta, p.c[0]);
}

/// The same product, with the whole equation conjugated and transposed.
__global__ void conjugating_the_output(Product<Z, Z, Z, rows_of_a> p) {
  gemm(this_group<16>(), conj(p.alpha), conjugated(transposed(p.b[0])), transposed(p.a[0]), conj(p.beta),
       transposed(conjugated(p.c[0])));
}

TEST(GemmViews, Conjugated) {
  for (Case given : sweep(4, 24, 5)) {
    given.seen_a = [](std::complex<double> x, long long, long long) { return std::conj(x); };
    check(conjugating, 32, given.scaled({0.5, 2}, {1, -1}));
    check(conjugating_the_output, 16, given.scaled({0.5, 2}, {1, -1}));
  }
}

struct Checkered {
  INLAY_FN static bool flips(long long row, long long col) { return (row + 2 * col) % 3 == 0; }
  template <class T>
  INLAY_FN T operator()(T x, int row, int col) const {
    return flips(row, col) ? T(-x) : x;
  }
};

/// Transforms keep their positions through slicing and transposition, and never see padding.
template <class P>
__global__ void transforming(P p) {
  const auto a = transformed(p.a[0], Checkered{});
  const auto b = transformed(p.b[0], Checkered{});
  const auto c = transformed(
      p.c[0], [](float x) { return 4 * x; }, [](float x) { return x / 4; });
  const int m = p.c.rows;
  const int n = p.c.cols;
  for (int half = 0; half < 2; ++half) {
    const int first = half * (m / 2);
    const int rows = half == 0 ? m / 2 : m - m / 2;
    gemm(this_warp(), 4 * p.alpha, transposed(b), transposed(submatrix(a, first, 0, rows, p.a.cols)), p.beta,
         transposed(submatrix(c, first, 0, rows, n)));
  }
}

TEST(GemmViews, TransformsSeePositions) {
  for (Case given : sweep(6, 36, 6)) {
    given.seen_a = given.seen_b = [](std::complex<double> x, long long row, long long col) {
      return Checkered::flips(row, col) ? -x : x;
    };
    check(transforming<Product<float>>, 32, given);
    check(transforming<Product<Half, Half, float>>, 32, given);
  }
}

struct Reciprocal {
  INLAY_FN Half operator()(Half x) const { return Half(1 / x); }
};

__global__ void inverting(Product<Half, Half, float> p) {
  gemm(this_warp(), p.alpha, transformed(p.a.sized<17, 5>(0), Reciprocal{}), p.b.sized<5, 9>(0), p.beta,
       p.c.sized<17, 9>(0));
}

TEST(GemmViews, ATransformIsNotAppliedToTheZerosPastK) {
  Case given(17, 9, 5);
  given.seen_a = [](std::complex<double> x, long long, long long) {
    return static_cast<double>(Reciprocal{}(Half(x.real())));
  };
  check(inverting, 32, given);
}

/// A user's layout: a dense matrix with its rows in reverse.
struct UpsideDown {
  int m;
  int n;
  INLAY_FN int rows() const { return m; }
  INLAY_FN int cols() const { return n; }
  INLAY_FN int operator()(int row, int col) const { return m - 1 - row + col * m; }
};

__global__ void upside_down(Product<double> p) {
  const auto a = matrix(p.a.data, UpsideDown{p.a.rows, p.a.cols});
  const auto c = matrix(p.c.data + p.c.rows - 1, strided(p.c.rows, p.c.cols, -1, p.c.leading));
  gemm(this_warp(), p.alpha, a, p.b[0], p.beta, c);
}

TEST(GemmViews, ACustomLayoutAndANegativeStride) {
  for (const Case& given : sweep(4, 30, 7)) check(upside_down, 32, given.padded(0));
}

}  // namespace
}  // namespace inlay::test
