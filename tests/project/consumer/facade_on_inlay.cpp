#define AI_USE_CUTLASS
#include <CutlassAccel.h>

bool square_on_inlay(const float* a, float* c, std::string& detail) {
  return _CutlassAccel::Gemm(a, a, c, 2, 2, 2, detail);
}
