// Kernels for AVX-512. A tile's sums take up to 25 of the 32 registers.
#include "cpu/kernels.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

#include <numeric>

#define INLAY_TARGET [[gnu::target("avx512f,avx512dq,avx512vl,fma")]]
#include "cpu/microkernel.hpp"

namespace inlay::detail::cpu {
namespace {

constexpr auto counting = [] {
  std::array<int, 32> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

template <class T, int Bytes>
struct Avx512Of {
  using Word = T;
  using Vector [[gnu::vector_size(Bytes)]] = T;
  using Half = Avx512Of<T, Bytes / 2>;
  using Mask = __mmask16;  ///< In 32-bit lanes, whatever T is.
  static constexpr auto widths = widths_for<T, 8, 8, 8, 6, 5>();
  static constexpr int vectors = is_integer<T> ? 2 : 4;
  static constexpr int cols = widths[vectors - 1];
  static constexpr int in_place_bytes = 320 << 10;
  static constexpr int depth = sizeof(T) == 4 ? 512 : 384;
  static constexpr int held_depth = Bytes == 64 ? 16 : Bytes / sizeof(T);

  INLAY_SIMD_FN Mask first(i64 words) { return static_cast<Mask>((1U << (words * sizeof(T) / 4)) - 1); }

  INLAY_SIMD_FN Vector load(const T* from, Mask mask) {
    if constexpr (Bytes == 64) return Vector(_mm512_maskz_loadu_ps(mask, from));
    if constexpr (Bytes == 32) return Vector(_mm256_maskz_loadu_ps(mask, from));
    if constexpr (Bytes == 16) return Vector(_mm_maskz_loadu_ps(mask, from));
  }

  INLAY_SIMD_FN void store(T* to, Vector x, Mask mask) {
    if constexpr (Bytes == 64) _mm512_mask_storeu_ps(to, mask, __m512(x));
    if constexpr (Bytes == 32) _mm256_mask_storeu_ps(to, mask, __m256(x));
    if constexpr (Bytes == 16) _mm_mask_storeu_ps(to, mask, __m128(x));
  }

  /// A masked store whose vector ends with its last word.
  class Ending {
    i64 gap_;  ///< In words.
    Mask mask_;
    Vector from_;  ///< Indices of 32-bit lanes. Only their low bits count.

   public:
    INLAY_SIMD_MEMBER explicit Ending(i64 words) : gap_(Bytes / sizeof(T) - words) {
      const int shift = static_cast<int>(gap_ * sizeof(T) / 4);
      mask_ = static_cast<Mask>(first(words) << shift);
      std::memcpy(&from_, &counting[16 - shift], Bytes);
    }

    INLAY_SIMD_MEMBER void store(T* to, Vector x) const {
      if constexpr (Bytes == 64) x = Vector(_mm512_maskz_permutexvar_ps(0xffff, __m512i(from_), __m512(x)));
      if constexpr (Bytes == 32) x = Vector(_mm256_permutexvar_ps(__m256i(from_), __m256(x)));
      if constexpr (Bytes == 16) x = Vector(_mm_permutevar_ps(__m128(x), __m128i(from_)));
      Avx512Of::store(to - gap_, x, mask_);
    }
  };

  /// In assembly, or GCC reorders the products and then runs out of registers.
  INLAY_SIMD_FN Vector multiply_add(Vector a, Vector b, Vector c) {
    if constexpr (is_same<T, float>) {
      asm volatile("vfmadd231ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    } else if constexpr (is_same<T, double>) {
      asm volatile("vfmadd231pd %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    } else {
      c += a * b;
    }
    return c;
  }

  INLAY_SIMD_FN Vector multiply_add_word(Vector a, const T& b, Vector c) {
    constexpr int lanes = Bytes / sizeof(T);
    if constexpr (is_same<T, float>) {
      asm volatile("vfmadd231ps %2%{1to%c3%}, %1, %0" : "+v"(c) : "v"(a), "m"(b), "n"(lanes));
    } else {
      asm volatile("vfmadd231pd %2%{1to%c3%}, %1, %0" : "+v"(c) : "v"(a), "m"(b), "n"(lanes));
    }
    return c;
  }
};

template <class T>
using Avx512 = Avx512Of<T, 64>;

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
