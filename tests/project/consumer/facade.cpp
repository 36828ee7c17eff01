#define USE_CUDA
#include <CutlassAccel.h>

#include <cstdio>

bool square_on_inlay(const float* a, float* c, std::string& detail);

int main() {
  const float a[] = {1.5f, 2.f, 3.f, 4.f};
  const float bias[] = {-7.f, 1.f};
  float c[4] = {};
  float y[4] = {};
  std::string details[3];
  _CutlassAccel::SetPrecision(Precision::Tf32);
  const bool done = square_on_inlay(a, y, details[0]) && _CutlassAccel::Gemm(a, a, c, 2, 2, 2, details[1]) &&
                    _CutlassAccel::LinearFused(a, a, bias, y, 2, 2, 2, true, details[2]);
  std::printf("%g %g %g %g\n%g %g %g %g\n", c[0], c[1], c[2], c[3], y[0], y[1], y[2], y[3]);
  for (const std::string& detail : details) std::puts(detail.c_str());
  return done ? 0 : 1;
}
