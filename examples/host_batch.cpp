// Multiplies a batch of matrices in host memory by one shared matrix, on the GPU if there is one.
#include <cmath>
#include <cstdio>
#include <inlay/host.hpp>
#include <vector>

int main() {
  constexpr long m = 8, n = 4, k = 6, count = 10'000;
  std::vector<float> a(count * m * k), b(n * k), c(count * m * n);
  for (std::size_t i = 0; i < a.size(); ++i) a[i] = std::sin(static_cast<float>(i));
  for (std::size_t i = 0; i < b.size(); ++i) b[i] = std::cos(static_cast<float>(i));

  const inlay::Context context;  // the current GPU, or the CPU
  const auto as = batched(inlay::matrix(a.data(), m, k), count);
  const auto bt = transposed(inlay::matrix(b.data(), n, k));  // serves every item
  const auto cs = batched(inlay::matrix(c.data(), m, n), count);

  const inlay::Report report = inlay::gemm(context, 1.f, as, bt, 0.f, cs);
  std::printf("On the %s: %s\n", report.backend == inlay::Backend::cpu ? "CPU" : "GPU", report.reason);

  long wrong = 0;
  for (long item = 0; item < count; ++item) {
    for (int col = 0; col < n; ++col) {
      for (int row = 0; row < m; ++row) {
        double expected = 0;
        for (int i = 0; i < k; ++i) expected += static_cast<double>(as[item](row, i)) * bt(i, col);
        if (!(std::abs(cs[item](row, col) - expected) <= k * k * 0x1p-24)) ++wrong;
      }
    }
  }
  std::printf("%ld of %zu elements are wrong\n", wrong, c.size());
  return wrong == 0 ? 0 : 1;
}
