#include <cstdio>
#include <inlay/host.hpp>

int main() {
  const float a[] = {1.5f, 2.f, 3.f, 4.f};
  float c[4] = {};
  const inlay::Context context;
  inlay::gemm(context, 1.f, inlay::matrix(a, 2, 2), inlay::matrix(a, 2, 2), 0.f, inlay::matrix(c, 2, 2));
  std::printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);

  try {
    inlay::gemm(context, 1.f, inlay::matrix(a, 2, 2), inlay::matrix(a, 1, 2), 0.f, inlay::matrix(c, 2, 2));
  } catch (const inlay::Error&) {
    std::puts("refused");
  }
}
