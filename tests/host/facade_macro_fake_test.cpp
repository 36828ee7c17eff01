// What AI_USE_CUTLASS selects, on the fake machine.
#define AI_USE_CUTLASS
#include "host/fake/isolated.hpp"
#include "inlay/compat/CutlassAccel.h"

namespace inlay::test {
namespace {

INLAY_ISOLATED_TEST(FacadeRuns, InlaysKernelsUnderTheMacro) {
  const float x = 3;
  float y = 0;
  std::string detail;
  EXPECT_TRUE(_CutlassAccel::Gemm(&x, &x, &y, 1, 1, 1, detail));
  EXPECT_EQ(std::pair(y, detail), std::pair(9.F, std::string("inlay_fp32")));
  EXPECT_TRUE(_CutlassAccel::LinearFused(&x, &x, &x, &y, 1, 1, 1, true, detail));
  EXPECT_EQ(std::pair(y, detail), std::pair(12.F, std::string("inlay_fp32")));
}

}  // namespace
}  // namespace inlay::test
