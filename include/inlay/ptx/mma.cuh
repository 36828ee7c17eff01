// mma.sync: a warp adds the product of a 16×K and a K×8 matrix to a 16×8 one, all in registers.
//
// A register holds p elements, low bits first: 2 of a 16-bit type, 4 of an 8-bit type, else 1.
// Lane 4g + t holds, for j < p:
//   a[i]  A(g + 8·(i % 2), p·(t + 4·(i / 2)) + j)
//   b[i]  B(p·(t + 4i) + j, g)
//   d[i]  D(g + 8·(i / 2), 2t + i % 2)
#pragma once

#include "../core/narrow_float.hpp"

namespace inlay::detail::ptx {

// Each is volatile, so that the compiler never sinks it into a branch that only some lanes take.
#define INLAY_MMA(form, sum)                                                                               \
  asm volatile("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : sum(d[0]), sum(d[1]), sum(d[2]), sum(d[3])                                                \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

#if INLAY_SM >= 80
#define INLAY_MMA_BYTES(types) INLAY_MMA("m16n8k32.row.col.s32." types ".s32", "+r")
#else
#define INLAY_MMA_BYTES(types)                                                                      \
  INLAY_UNROLL                                                                                      \
  for (int i = 0; i < 4; ++i)                                                                       \
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32." types ".s32 {%0, %1}, {%2}, {%3}, {%0, %1};" \
               : "+r"(d[i % 2 * 2]), "+r"(d[i % 2 * 2 + 1])                                         \
               : "r"(a[i]), "r"(b[i / 2]))
#endif

template <class T>
inline constexpr bool is_byte = is_same<T, i8> || is_same<T, u8>;

/// d += a·b, called by all 32 lanes. Half and BFloat16 (K = 16) and TFloat32 (K = 8) sum in float; TFloat32
/// ignores the low 13 bits of each register. i8 and u8, in any mix (K = 32), sum in int and wrap around.
template <class A, class B, class Sum>
INLAY_DEVICE void mma(Sum (&d)[4], const u32 (&a)[4], const u32 (&b)[2]) {
  constexpr bool bytes = is_byte<A> && is_byte<B>;
  constexpr bool floats = is_same<A, B> && (is_same<A, Half> || is_same<A, BFloat16> || is_same<A, TFloat32>);
  static_assert(bytes || floats, "mma multiplies two of Half, BFloat16 or TFloat32, or two 8-bit integers.");
  static_assert(is_same<Sum, Choose<bytes, i32, float>>, "mma sums integers in int, and the rest in float.");
  static_assert(INLAY_SM >= 80 || bytes || is_same<A, Half>, "mma on BFloat16 or TFloat32 needs sm_80.");
#if defined(INLAY_SIMULATED)
  sim::mma<A, B>(d, a, b);
#else
  if constexpr (is_same<A, Half> && INLAY_SM < 80) {
    INLAY_UNROLL
    for (int i = 0; i < 2; ++i) {
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, "
          "%3};"
          : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
          : "r"(a[2 * i]), "r"(a[2 * i + 1]), "r"(b[i]));
    }
  } else if constexpr (is_same<A, Half>) {
    INLAY_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  } else if constexpr (is_same<A, BFloat16>) {
    INLAY_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  } else if constexpr (is_same<A, TFloat32>) {
    INLAY_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  } else if constexpr (is_same<A, i8> && is_same<B, i8>) {
    INLAY_MMA_BYTES("s8.s8");
  } else if constexpr (is_same<A, i8>) {
    INLAY_MMA_BYTES("s8.u8");
  } else if constexpr (is_same<B, i8>) {
    INLAY_MMA_BYTES("u8.s8");
  } else {
    INLAY_MMA_BYTES("u8.u8");
  }
#endif
}

#undef INLAY_MMA_BYTES
#undef INLAY_MMA

/// d += a·b with K = 4, called by all 32 lanes. A template only so that sm_75 refuses the call, not the
/// header.
template <int Sm = INLAY_SM>
INLAY_DEVICE void mma(double (&d)[4], const double (&a)[2], double b) {
  static_assert(Sm >= 80, "mma on double needs sm_80.");
#if defined(INLAY_SIMULATED)
  sim::mma(d, a, b);
#else
  if constexpr (Sm >= 90) {
    asm volatile(
        "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
        : "d"(a[0]), "d"(a[1]), "d"(b));
  } else {
    INLAY_UNROLL
    for (int i = 0; i < 2; ++i) {
      asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                   : "+d"(d[2 * i]), "+d"(d[2 * i + 1])
                   : "d"(a[i]), "d"(b));
    }
  }
#endif
}

}  // namespace inlay::detail::ptx
