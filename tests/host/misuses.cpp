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
