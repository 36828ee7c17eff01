// What a description's pipeline, and cublasdx.hpp, refuse at compile time.

#include <inlay/compat/cublasdx.hpp>

namespace inlay::test::misuse_pipelines {

using namespace dx;

using G = decltype(Size<4, 6, 8>() + Function<function::MM>() + Block());
using P = decltype(G() + SM<800>());

void misuse(float* data) {
  [[maybe_unused]] const auto a = make_gmem_tensor<dx::row_major>(data, 4, 8);
  [[maybe_unused]] const auto b = make_gmem_tensor<dx::col_major>(data, 8, 6);
  [[maybe_unused]] const auto batch = make_gmem_tensor_batched<dx::row_major>(data, 4, 8, 2);

#if defined(PIPELINE_WITHOUT_SM)
  // error: A pipeline's description is a block's product, with Size<M, N, K> and SM.
  suggest_pipeline<G>(a, b);
#endif
#if defined(NEGATIVE_DEPTH)
  // error: A pipeline's depth cannot be negative: leave it out for the library's choice.
  suggest_pipeline<-1, P>(a, b);
#endif
#if defined(EMULATED_BATCH)
  // error: RequiredMantissaBits takes one product in Precision<float> or Precision<double>: drop it.
  suggest_pipeline<decltype(P() + RequiredMantissaBits<23>())>(batch, b);
#endif
#if defined(FOREIGN_ACCUMULATOR)
  // error: A pipeline arranges its own sums: take the accumulator from the tile's get_accumulator().
  auto sums = P::get_accumulator();
  suggest_pipeline<P>(a, b)->get_device_handle().get_tile(data, 0, 0).execute(sums);
#endif
#if defined(SKIP_OF_NO_DESCRIPTION)
  // error: This macro takes a description.
  CUBLASDX_SKIP_IF_NOT_APPLICABLE_SM(int);
#endif
}

}  // namespace inlay::test::misuse_pipelines
