// Kernels for AVX-512. A tile's sums take 24 of the 32 registers.
#include "cpu/kernels.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

#define INLAY_TARGET [[gnu::target("avx512f,avx512dq,avx512vl,fma")]]
#include "cpu/microkernel.hpp"

namespace inlay::detail::cpu {
namespace {

template <class T>
struct Avx512 {
  using Word = T;
  using Vector [[gnu::vector_size(64)]] = T;
  using Mask = __mmask16;  ///< In 32-bit lanes, whatever T is.
  static constexpr int vectors = 3;
  static constexpr int cols = 8;
  static constexpr int depth = sizeof(T) == 4 ? 512 : 384;

  INLAY_SIMD_FN Mask first(i64 words) { return static_cast<Mask>((1U << (words * sizeof(T) / 4)) - 1); }

  INLAY_SIMD_FN Vector load(const T* from, Mask mask) { return Vector(_mm512_maskz_loadu_ps(mask, from)); }

  INLAY_SIMD_FN void store(T* to, Vector x, Mask mask) { _mm512_mask_storeu_ps(to, mask, __m512(x)); }

  INLAY_SIMD_FN Vector multiply_add(Vector a, Vector b, Vector c) {
    if constexpr (is_same<T, float>) {
      return _mm512_fmadd_ps(a, b, c);
    } else if constexpr (is_same<T, double>) {
      return _mm512_fmadd_pd(a, b, c);
    } else {
      return a * b + c;
    }
  }
};

}  // namespace

const KernelSet* avx512_kernels() {
  __builtin_cpu_init();
  const bool supported = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("fma");
  return supported ? kernels_for<Avx512>() : nullptr;
}

}  // namespace inlay::detail::cpu

#else

const inlay::detail::cpu::KernelSet* inlay::detail::cpu::avx512_kernels() { return nullptr; }

#endif
