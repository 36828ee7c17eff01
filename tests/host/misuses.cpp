#include <inlay/host.hpp>

void multiply(const float* input, float* output, [[maybe_unused]] const float* const* pointers) {
  const inlay::Context context;
  const auto a = inlay::matrix<2, 2>(input);
#if defined(CONST_OUTPUT)
  // error: gemm writes c: make its view from a pointer that is not const.
  inlay::gemm(context, 1, a, a, 0, a);
#endif
#if defined(CONST_OUTPUT_BATCH)
  // error: gemm writes c: make its view from a pointer that is not const.
  inlay::gemm(context, 1, a, a, 0, inlay::batched(pointers, inlay::col_major<2, 2>(), 3));
#endif
#if defined(CONST_LAYER_OUTPUT)
  // error: linear writes y: make its view from a pointer that is not const.
  inlay::linear(context, a, a, a, inlay::Activation::relu);
#endif
#if defined(BATCH_OF_BIASES)
  // error: One bias serves the whole batch: pass it as an inlay::vector.
  inlay::linear(context, a, a, batched(inlay::vector<2>(input), 3), inlay::matrix<2, 2>(output),
                inlay::Activation::relu);
#endif
#if defined(BARE_POINTER)
  // error: An operand is a view or a batch: wrap the pointer with inlay::matrix.
  inlay::gemm(context, 1, a, a, 0, output);
#endif
  inlay::gemm(context, 1, a, a, 0, inlay::matrix<2, 2>(output));
}

void solve(const float* input, float* output, int* ints, [[maybe_unused]] double* wide) {
  const inlay::Context context;
  const auto constant = inlay::matrix<2, 2>(input);
  const auto a = inlay::matrix<2, 2>(output);
  const auto b = inlay::vector<2>(output + 4);
  const auto pivots = inlay::vector<2>(ints);
  const auto info = inlay::vector<1>(ints + 2);
#if defined(NO_TRIANGLE)
  // error: Say which triangle holds the matrix: pass lower(a) or upper(a).
  inlay::potrf(context, a, info);
#endif
#if defined(UNIT_CHOLESKY)
  // error: A Cholesky factor has a diagonal of its own: pass lower(a) or upper(a).
  inlay::potrs(context, unit_lower(a), b);
#endif
#if defined(CONST_FACTORS)
  // error: The factors replace the matrix: make its view from a pointer that is not const.
  inlay::gesv(context, constant, pivots, b, info);
#endif
#if defined(MIXED_TYPES)
  // error: Give a solver's matrices one element type.
  inlay::getrs(context, a, pivots, inlay::vector<2>(wide));
#endif
#if defined(BARE_INFO)
  // error: info has an entry for each item: pass it as inlay::vector(pointer, count).
  inlay::getrf(context, a, pivots, ints);
#endif
  inlay::trsm(context, 2, unit_upper(constant), b);
  inlay::trsm(context, 2, transposed(b), lower(constant), {inlay::Backend::cpu});
  inlay::potrf(context, lower(a), info, {inlay::Backend::cpu});
  inlay::potrf(context, lower(a), info, inlay::PivotFloor{1e-6});
  inlay::potrs(context, upper(constant), b);
  inlay::posv(context, upper(a), b, info);
  inlay::posv(context, upper(a), b, info, inlay::PivotFloor{1e-6}, {inlay::Backend::cpu});
  inlay::getrf(context, a, pivots, info);
  inlay::getrs(context, constant, pivots, b);
  inlay::getrs_transposed(context, constant, pivots, batched(b, 1));
  inlay::gesv(context, batched(a, 1), batched(pivots, 1), batched(b, 1), info);
  inlay::inverse(context, constant, a, info);
}
