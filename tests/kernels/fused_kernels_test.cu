// The kernels of `inlay bench --suite fusion`.
#include <gtest/gtest.h>

#include <inlay/kernels/fused.cuh>
#include <inlay/launch.cuh>

#include "support/fused_case.hpp"

namespace inlay::test {
namespace {

/// Two whole blocks, and one with a single item.
int items_for(const detail::FusedPlan& plan) { return 2 * plan.items + 1; }
Launch launch_for(const detail::FusedPlan& plan) {
  return {3, static_cast<unsigned>(plan.threads()), static_cast<std::size_t>(plan.shared_bytes)};
}

template <class T, int N>
void check_gemm_gemm() {
  const detail::FusedPlan plan = detail::plan_gemm_gemm(detail::type_of<T>(), N);
  check_fused({detail::type_of<T>(), N, N, N, items_for(plan)}, [&](const FusedOperands& x) {
    launch(detail::gemm_gemm_kernel<T, N>, launch_for(plan), static_cast<const T*>(x.outer),
           static_cast<const T*>(x.left), static_cast<const T*>(x.right), static_cast<T*>(x.result),
           items_for(plan));
  });
}

template <class R, int M, int N, int K>
void check_gemm_fft() {
  using T = Complex<R>;
  const detail::FusedPlan plan = detail::plan_gemm_fft(detail::type_of<T>(), M, N, K);
  check_fused({detail::type_of<T>(), M, N, K, items_for(plan)}, [&](const FusedOperands& x) {
    launch(detail::gemm_fft_kernel<T, M, N, K>, launch_for(plan), static_cast<const T*>(x.left),
           static_cast<const T*>(x.right), static_cast<T*>(x.result), items_for(plan));
  });
}

TEST(FusedKernels, TwoProducts) {
  check_gemm_gemm<Half, 16>();
  check_gemm_gemm<Half, 64>();
  check_gemm_gemm<float, 16>();
  check_gemm_gemm<double, 32>();
}

TEST(FusedKernels, AProductAndItsTransform) {
  check_gemm_fft<float, 16, 16, 16>();
  check_gemm_fft<double, 256, 8, 8>();
}

}  // namespace
}  // namespace inlay::test
