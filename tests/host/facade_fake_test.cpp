// The facade on the fake machine: what it falls back to, and what it says.
#include <cublas_v2.h>
#include <gmock/gmock.h>

#include "facade/jobs.hpp"
#include "host/facade_harness.hpp"
#include "host/fake/isolated.hpp"
#include "host/fake/machine.hpp"

namespace inlay::test {
namespace {

using testing::MatchesRegex;

Case in_precision(Precision precision, Case given = facade_case()) {
  given.precision = precision;
  return given;
}

INLAY_ISOLATED_TEST(FacadeRuns, CublasInTheComputeTypeThatItNames) {
  EXPECT_EQ(facade_detail(facade_case(2, 2, 2)), "cublas_fp32");
  EXPECT_EQ(fake::state().last_compute_type, CUBLAS_COMPUTE_32F);
  EXPECT_EQ(facade_detail(in_precision(Precision::tf32)), "cublas_tf32");
  EXPECT_EQ(fake::state().last_compute_type, CUBLAS_COMPUTE_32F_FAST_TF32);
  EXPECT_EQ(fake::state().launches, 0);
}

INLAY_ISOLATED_TEST(FacadeRuns, Fp32BelowSm80AndSaysSo) {
  fake::state().sm = 75;
  EXPECT_EQ(facade_detail(in_precision(Precision::tf32)),
            "cublas_fp32 (tf32 runs as fp32, since the GPU is sm_75 and it needs sm_80)");
  EXPECT_EQ(fake::state().last_compute_type, CUBLAS_COMPUTE_32F);
  EXPECT_THAT(facade_detail(in_precision(Precision::bf16), Backend::inlay),
              MatchesRegex("inlay_fp32 .bf16 runs as fp32.*"));
  EXPECT_EQ(facade_detail(in_precision(Precision::fp16)), "cublas_fp16");
}

INLAY_ISOLATED_TEST(FacadeRuns, OnTheCpuWithoutAGpu) {
  fake::state().devices = 0;
  EXPECT_THAT(facade_detail(facade_case(), Backend::inlay), MatchesRegex(R"(host_fp32 \(no GPU[^;]*\))"));
}

INLAY_ISOLATED_TEST(FacadeRuns, OnTheCpuWithoutCublas) {
  setenv("INLAY_CUBLAS_LIBRARY", "/dev/null", 1);
  EXPECT_THAT(facade_detail(facade_case()), MatchesRegex("host_fp32 .*no cuBLAS.*"));
}

INLAY_ISOLATED_TEST(FacadeRuns, OnCublasWithoutNvrtc) {
  setenv("INLAY_NVRTC_LIBRARY", "/dev/null", 1);
  EXPECT_THAT(facade_detail(facade_case(), Backend::inlay), MatchesRegex("cublas_fp32 .*no NVRTC.*"));
  fake::state().cublas_calls_to_accept = 0;
  EXPECT_THAT(facade_detail(facade_case(), Backend::inlay),
              MatchesRegex("host_fp32 .*no NVRTC.*; .*cuBLAS.*"));
}

INLAY_ISOLATED_TEST(FacadeRuns, OnTheCpuWhileCublasFails) {
  fake::State& state = fake::state();
  state.cublas_calls_to_accept = 0;
  for (const int status :
       {CUBLAS_STATUS_NOT_SUPPORTED, CUBLAS_STATUS_EXECUTION_FAILED, CUBLAS_STATUS_ALLOC_FAILED}) {
    state.cublas_refusal = status;
    EXPECT_THAT(facade_detail(facade_case()), MatchesRegex("host_fp32 .*cuBLAS.*"));
    EXPECT_THAT(facade_detail(in_precision(Precision::tf32, facade_layer(Activation::relu))),
                MatchesRegex("host_tf32 .*cuBLAS.*"));
    EXPECT_THAT(facade_detail(facade_case().in(Memory::device)),
                MatchesRegex("false: Gemm failed: .*cuBLAS.*; and the CPU cannot use device memory"));
  }
  EXPECT_EQ(state.used_bytes, 0U);
  state.cublas_calls_to_accept = 1 << 30;
  EXPECT_EQ(facade_detail(facade_case()), "cublas_fp32");
  state.memory_bytes = 1000;
  EXPECT_THAT(facade_detail(facade_case()), MatchesRegex("host_fp32 .GPU 0 is out of memory.*"));
}

INLAY_ISOLATED_TEST(FacadeRuns, OnTheCpuAfterAFailureHalfWay) {
  fake::State& state = fake::state();
  state.cublas_calls_to_accept = 2;
  state.cublas_refusal = CUBLAS_STATUS_EXECUTION_FAILED;
  const detail::facade::Finding finding = detail::facade::random_gemm({}, {3072, 2100, 1});
  EXPECT_EQ(state.cublas_calls, 3);  // one for each panel
  EXPECT_TRUE(finding.passed()) << finding.fault;
  EXPECT_EQ(finding.detail, "host_fp32 (cuBLAS cannot multiply: the fake cuBLAS failed)");
  EXPECT_EQ(error_of([] {
              detail::facade::random_gemm({.may_fall_back = false}, {4, 4, 4});
            }),
            "Gemm failed: cuBLAS cannot multiply: the fake cuBLAS failed");
}

TEST(FacadeRuns, ToTheEndOnDeviceOperands) {
  const auto memory = allocate(Context(), Memory::managed, 8);
  auto* x = static_cast<float*>(memory.get());
  x[0] = 3;
  std::string detail;
  ASSERT_TRUE(_CutlassAccel::Gemm(x, x, x + 1, 1, 1, 1, detail));
  EXPECT_EQ(x[1], 9);
}

INLAY_ISOLATED_TEST(FacadeCheck, CatchesAnErrorOfOnePartInTenThousand) {
  const auto passes = [] {
    return std::ranges::count_if(detail::facade::check({}, 64), &detail::facade::Finding::passed);
  };
  EXPECT_EQ(passes(), 8);
  fake::state().cublas_gain = 1.0001;
  EXPECT_EQ(passes(), 0);
  fake::state().cublas_gain = 1;
  fake::state().drops_work = true;
  EXPECT_THAT(detail::facade::bench({}, 8, 2).fault, MatchesRegex("C.0, 0. is -?nan"));
}

INLAY_ISOLATED_TEST(FacadeCheck, FindsOneWrongElementThatItsSampleMisses) {
  fake::state().cublas_spoilt_diagonal = 101;
  const auto findings = detail::facade::check({}, 257, Precision::native);
  ASSERT_EQ(findings.size(), 2);
  for (const auto& finding : findings) {
    EXPECT_LT(finding.error, 1e-6);
    EXPECT_EQ(finding.fault, "C(101, 101) is 1000");
  }
}

}  // namespace
}  // namespace inlay::test
