// RequiredMantissaBits lets the library compute an fp32 or fp64 product on fp16 or int8 tensor cores. The
// kernel is that of any pipeline. Where emulation cannot run, or would be slower, the product is native.
#include <cmath>

#include "pipelined_product.cuh"

template <class T, int Bits>
using Emulated = decltype(dx::Size<64, 64, 32>() + dx::Precision<T>() + dx::Function<dx::function::MM>() +
                          dx::Arrangement<dx::row_major, dx::col_major>() + dx::Block() + dx::MaxAlignment() +
                          dx::WithPipeline() + dx::RequiredMantissaBits<Bits>() + Target());

template <class T, int Bits>
bool run(const char* name) {
  constexpr int m = sized(4096, 72), n = sized(4096, 40), k = sized(4096, 64);
  const Matrices<T> a(m, k, dx::row_major), b(k, n), c(m, n);

  // Creating the pipeline reads A and B and does the emulation's work, so it is timed too.
  inlay::Report report;
  const double ms = milliseconds([&] { report = pipelined_product<Emulated<T, Bits>>(a, b, c); });
  std::printf("%s, since %s\n", report.is_emulated ? "Emulated" : "Native", report.reason);

  // Emulation's own bounds. On random inputs a native product is well within them too.
  const double roundings = sizeof(T) == 4 ? 56 + k / 32.0 : std::sqrt(k) + 4;
  return check_product(name, a, b, c, roundings * roundoff<T>, ms);
}

int main() {
  return run_example([] { return run<float, 23>("fp32, 23 mantissa bits"); },
                     [] { return run<double, 52>("fp64, 52 mantissa bits"); });
}
