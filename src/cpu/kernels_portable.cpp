// Kernels for any CPU, in the compiler's own 16-byte vectors.
#include <cmath>

#define INLAY_TARGET
#include "cpu/microkernel.hpp"

namespace inlay::detail::cpu {
namespace {

#if defined(FP_FAST_FMA) && defined(FP_FAST_FMAF)
constexpr bool has_fma = true;
#else
constexpr bool has_fma = false;
#endif

template <class T>
struct Portable {
  using Word = T;
  using Vector [[gnu::vector_size(16)]] = T;
  using Mask = int;
  static constexpr int lanes = 16 / sizeof(T);
  static constexpr auto widths = widths_for<T, 3, 3, 3>();
  static constexpr int vectors = widths.size();
  static constexpr int cols = widths[vectors - 1];
  static constexpr int in_place_bytes = 32 << 10;
  static constexpr int depth = 256;

  INLAY_SIMD_FN Mask first(i64 count) { return static_cast<int>(count); }

  INLAY_SIMD_FN Vector load(const T* from, Mask count) {
    if constexpr (lanes == 2) {
      return Vector{from[0], count > 1 ? from[1] : 0};
    } else {
      return Vector{from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, count > 3 ? from[3] : 0};
    }
  }

  INLAY_SIMD_FN void store(T* to, Vector x, Mask count) {
    for (int i = 0; i < lanes; ++i) {
      if (i < count) to[i] = x[i];
    }
  }

  INLAY_SIMD_FN Vector multiply_add(Vector a, Vector b, Vector c) {
    if constexpr (has_fma && !is_integer<T>) {
      Vector x;
      for (int i = 0; i < lanes; ++i) x[i] = std::fma(a[i], b[i], c[i]);
      return x;
    } else {
      return a * b + c;
    }
  }
};

}  // namespace

const KernelSet* portable_kernels() { return kernels_for<Portable>(); }

}  // namespace inlay::detail::cpu
