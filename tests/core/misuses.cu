// Calls that the device API refuses at compile time, a case for each static_assert.

#include <inlay/inlay.cuh>

namespace inlay::test {

__global__ void misuse(float* data, [[maybe_unused]] const float* constant, [[maybe_unused]] int* integers,
                       [[maybe_unused]] int n) {
  const auto warp = this_warp();
  const auto square = matrix<4, 4>(data);
  [[maybe_unused]] const auto wide = matrix<4, 6>(data);
  [[maybe_unused]] auto sums = accumulator(warp, square, square);

  // Integers and views
#if defined(MULTIPLE_OF_ZERO)
  // error: multiple_of<N> needs a positive N.
  multiple_of<0>(n);
#endif
#if defined(UNKNOWN_ELEMENT)
  // error: This element type is unknown to Inlay: use a built-in one, or specialise inlay::NativeScalar.
  convert<float>(1.0L);
#endif
#if defined(COMPLEX_TO_REAL)
  // error: A complex value cannot become a real one: make the output complex.
  convert<float>(Complex<float>{});
#endif
#if defined(SHORT_COLUMNS)
  // error: The leading dimension of a column-major layout must be at least its rows.
  col_major<4, 2, 3>();
#endif
#if defined(SHORT_ROWS)
  // error: The leading dimension of a row-major layout must be at least its columns.
  row_major<2, 4, 3>();
#endif
#if defined(NARROW_SWIZZLE)
  // error: A swizzled tile needs a multiple of 32 bytes along its contiguous side and of 8 elements along
  // the other: round it up, or use a padded layout.
  swizzled_col_major<Half, 24, 8>();
#endif
#if defined(ODD_ALIGNMENT)
  // error: An alignment must be a power of two.
  aligned<12>(square);
#endif
#if defined(EMPTY_TILE)
  // error: A tile needs at least one row and one column.
  tile<0, 2>(square, 0, 0);
#endif
#if defined(BATCH_WITHOUT_STRIDE)
  // error: Give the stride of a batch with this layout.
  batched(matrix(data, swizzled_col_major<float, 8, 8>()), n);
#endif

  // Scopes
#if defined(GROUP_OF_THREE)
  // error: A group has 2, 4, 8, 16 or 32 lanes: use this_team<N>() for another size.
  this_group<3>();
#endif
#if defined(TOO_MANY_WARPS)
  // error: A block holds 1 to 32 warps.
  this_warps<33>(1);
#endif
#if defined(HUGE_BLOCK)
  // error: A block holds 1 to 1024 threads.
  this_block<1025>();
#endif
#if defined(EMPTY_TEAM)
  // error: A team holds 1 to 1024 threads.
  this_team<0>();
#endif

  // Routines
#if defined(POINTER_FOR_VIEW)
  // error: gemm takes views: wrap each pointer with inlay::matrix.
  gemm(warp, 1, data, square, 0, square);
#endif
#if defined(WRONG_DEPTH)
  // error: A's columns must equal B's rows: check the shapes, or use transposed().
  gemm(warp, 1, wide, square, 0, square);
#endif
#if defined(WRONG_OUTPUT)
  // error: The output must have A's rows and B's columns: check the shapes, or use transposed().
  gemm(warp, 1, square, square, 0, wide);
#endif
#if defined(CONST_PRODUCT)
  // error: The output views const elements: make it from a pointer to non-const.
  gemm(warp, 1, square, square, 0, matrix<4, 4>(constant));
#endif
#if defined(COMPLEX_ALPHA)
  // error: A complex input, alpha or beta needs a complex output.
  gemm(warp, Complex<float>{}, square, square, 0, square);
#endif
#if defined(INTEGER_OUTPUT)
  // error: An integer output needs integer inputs, alpha and beta: to quantise, map an accumulator.
  gemm(warp, 1, square, square, 0, matrix<4, 4>(integers));
#endif
#if defined(NO_WRITE_FUNCTION)
  // error: A transformed view is an output only with a second function: transformed(view, read, write).
  copy(warp, square, transformed(square, [](float x) { return -x; }));
#endif
#if defined(GEMV_OF_MATRICES)
  // error: gemv takes x and y from inlay::vector: use gemm for matrices.
  gemv(warp, 1, square, square, 0, square);
#endif
#if defined(AXPY_OF_TWO_SIZES)
  // error: An element-wise routine takes views of one shape: check the sizes, or use transposed().
  axpy(warp, 1, vector<3>(data), vector<4>(data));
#endif
#if defined(CONST_AXPY)
  // error: The output views const elements: make it from a pointer to non-const.
  axpy(warp, 1, vector<4>(data), vector<4>(constant));
#endif
#if defined(CONST_COPY)
  // error: The output views const elements: make it from a pointer to non-const.
  copy(warp, square, matrix<4, 4>(constant));
#endif
#if defined(LARGE_SOURCE)
  // error: The source of a copy is larger than its destination: copy a tile() or a submatrix() of it.
  copy(warp, wide, square);
#endif

  // Accumulators
#if defined(UNKNOWN_THREADS)
  // error: An accumulator needs to know its threads: use this_block<Threads>().
  accumulator(this_block(), square, square);
#endif
#if defined(UNKNOWN_ROWS)
  // error: An accumulator needs compile-time rows and columns: use matrix<M, N>() or tile<M, N>().
  accumulator(warp, matrix(data, n, 4), square);
#endif
#if defined(TOO_MANY_SUMS)
  // error: The accumulator does not fit in registers: use more threads or a smaller tile.
  accumulator(warp, matrix<128, 4>(data), matrix<4, 128>(data));
#endif
#if defined(NO_WHOLE_ROWS)
  // error: To use a product as A, make it with inlay::WholeRows{} as its last argument.
  accumulator(warp, sums, square);
#endif
#if defined(NARROWED_SUMS)
  // error: These inputs cannot be summed in this accumulator's type: make it with accumulator(scope, a, b).
  auto narrow = converted<Half>(sums);
  accumulate(narrow, square, square);
#endif
#if defined(OTHER_SHAPE)
  // error: The accumulator must have A's rows and B's columns: make it with accumulator(scope, a, b).
  accumulate(sums, square, wide);
#endif
#if defined(OTHER_THREADS)
  // error: This accumulator's rows lie in other threads than A's: make it with accumulator(scope, a, b).
  accumulate(sums, accumulator(warp, square, square, WholeRows{}), square);
#endif
}

}  // namespace inlay::test
