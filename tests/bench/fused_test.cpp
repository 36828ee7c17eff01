#include "cli/bench/fused.hpp"

#include <gtest/gtest.h>

#include "cuda/library.hpp"
#include "jit/compiler.hpp"
#include "jit/folder.hpp"

namespace inlay::cli::bench {
namespace {

TEST(Fused, TheUsualCasesHaveKernelsAndOutgrowTheCache) {
  const std::vector<Fused> cases = fused_cases({});
  EXPECT_EQ(cases.size(), 15U);
  for (const Fused& fused : cases) {
    EXPECT_EQ(fused.obstacle(), "");
    EXPECT_GE(fused.traffic(), i64{512} << 20) << fused.name();
    EXPECT_LE(fused.traffic(), i64{1024} << 20) << fused.name();
  }
}

TEST(Fused, CountsEachInputAndTheFinalResultOnce) {
  EXPECT_EQ((Fused{{fp16, nn, 8, 8, 8, 10}}.traffic()), 10 * 2 * 4 * 64);
  EXPECT_EQ((Fused{{{{Real::fp32, true}}, nn, 64, 16, 8, 10}}.traffic()), 10 * 8 * (512 + 128 + 1024));
}

using FusedKernels = detail::jit::WithFolder;

TEST_F(FusedKernels, CompileAtRunTime) {
  if (!INLAY_WITH_CUDA) GTEST_SKIP() << detail::cuda::nvrtc_status().failure;
  Settings settings;
  settings.elements = {fp32};
  settings.sizes = {8};
  for (const Fused& fused : fused_cases(settings)) {
    const auto& code = detail::jit::compile({fused_header, fused.instantiation(), {90}});
    EXPECT_NE(code.symbol.find(fused.op() + "_kernel"), std::string::npos);
  }
}

}  // namespace
}  // namespace inlay::cli::bench
