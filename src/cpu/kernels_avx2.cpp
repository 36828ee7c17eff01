// Kernels for AVX2 with FMA. A tile's sums take up to 12 of the 16 registers.
#include "cpu/kernels.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

#define INLAY_TARGET [[gnu::target("avx2,fma")]]
#include "cpu/microkernel.hpp"

namespace inlay::detail::cpu {
namespace {

template <class T>
struct Avx2 {
  using Word = T;
  using Vector [[gnu::vector_size(32)]] = T;
  static constexpr auto widths = widths_for<T, 8, 6, 4>();
  static constexpr int vectors = is_integer<T> ? 2 : 3;
  static constexpr int cols = widths[vectors - 1];
  static constexpr int in_place_bytes = 96 << 10;
  static constexpr int depth = 2048 / sizeof(T);

  /// In 32-bit lanes, whatever T is.
  struct Mask {
    __m256i lanes;
    int count;
  };

  INLAY_SIMD_FN Mask first(i64 words) {
    const int count = static_cast<int>(words * sizeof(T) / 4);
    return {_mm256_cmpgt_epi32(_mm256_set1_epi32(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)), count};
  }

  INLAY_SIMD_FN Vector load(const T* from, const Mask& mask) {
    return Vector(_mm256_maskload_ps(reinterpret_cast<const float*>(from), mask.lanes));
  }

  /// In pieces, as the masked store is microcoded on AMD's cores.
  INLAY_SIMD_FN void store(T* to, Vector x, const Mask& mask) {
    if (mask.count == 8) return _mm256_storeu_si256(reinterpret_cast<__m256i_u*>(to), __m256i(x));
    __m128i rest = _mm256_castsi256_si128(__m256i(x));
    if ((mask.count & 4) != 0) {
      _mm_storeu_si128(reinterpret_cast<__m128i_u*>(to), rest);
      rest = _mm256_extracti128_si256(__m256i(x), 1);
      to += 16 / sizeof(T);
    }
    if ((mask.count & 2) != 0) {
      _mm_storel_epi64(reinterpret_cast<__m128i_u*>(to), rest);
      rest = _mm_unpackhi_epi64(rest, rest);
      to += 8 / sizeof(T);
    }
    if (sizeof(T) == 4 && (mask.count & 1) != 0) std::memcpy(to, &rest, 4);
  }

  /// In assembly, or GCC reorders the products and then runs out of registers.
  INLAY_SIMD_FN Vector multiply_add(Vector a, Vector b, Vector c) {
    if constexpr (is_same<T, float>) {
      asm volatile("vfmadd231ps %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    } else if constexpr (is_same<T, double>) {
      asm volatile("vfmadd231pd %2, %1, %0" : "+x"(c) : "x"(a), "x"(b));
    } else {
      c += a * b;
    }
    return c;
  }
};

}  // namespace

const KernelSet* avx2_kernels() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? kernels_for<Avx2>() : nullptr;
}

}  // namespace inlay::detail::cpu

#else

const inlay::detail::cpu::KernelSet* inlay::detail::cpu::avx2_kernels() { return nullptr; }

#endif
