#include <cstdio>
#include <inlay/core/view.hpp>

int main() {
  const float data[] = {1.5f, 2.f, 3.f, 4.f};
  const auto a = transposed(inlay::matrix<2, 2>(data));
  std::printf("%g %g %g %g\n", a(0, 0), a(1, 0), a(0, 1), a(1, 1));
}
