#include <cstdio>
#include <inlay/launch.cuh>

#include "compat.cu"
#include "device.cu"

int main() {
  float a[] = {1.5f, 2.f, 3.f, 4.f};
  float c[4] = {};
  float d[4] = {};
  inlay::launch(square, {1, 32}, a, c);
  inlay::launch(square_with_glass, {1, 32}, a, d);
  std::printf("%g %g %g %g\n%g %g %g %g\n", c[0], c[1], c[2], c[3], d[0], d[1], d[2], d[3]);
}
