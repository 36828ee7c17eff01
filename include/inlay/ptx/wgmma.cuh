// wgmma: four warps add the product of a 64 × K and a K × N matrix in shared memory to their registers,
// without waiting. K is 32 bytes. The first of the warps is a multiple of four, and all 128 threads make each
// call.
//
// Lane 4g + t of warp w holds, in d[i][j], D(16w + g + 8i, 8·(j / 2) + 2t + j % 2).
#pragma once

#include "../core/wgmma_shapes.hpp"
#include "shared.cuh"
#include "wgmma_operands.cuh"

namespace inlay::detail::ptx {

/// An input, in lines of `swizzle` bytes (32, 64 or 128) that lie end to end from a multiple of 8 lines, and
/// are swizzled by their address. A line runs along K; or along M or N if the input is transposed, and then
/// it goes on in a box that is `box_bytes` further. Its groups of 8 lines start `spacing` groups apart.
class SharedMatrix {
 public:
#if defined(INLAY_SIMULATED)
  SharedMatrix(const void* start, u32 swizzle, u32 box_bytes, u32 spacing = 1)
      : bits_{static_cast<const unsigned char*>(start), box_bytes, 8 * swizzle * spacing, swizzle} {}
  SharedMatrix operator+(u32 bytes) const {
    SharedMatrix moved = *this;
    moved.bits_.start += bytes;
    return moved;
  }
  sim::SharedMatrix bits() const { return bits_; }

 private:
  sim::SharedMatrix bits_;
#else
  INLAY_DEVICE SharedMatrix(const void* start, u32 swizzle, u32 box_bytes, u32 spacing = 1)
      : low_((shared_address(start) & 0x3ffffU) / 16 | box_bytes / 16 << 16),
        high_(8 * swizzle * spacing / 16 | (swizzle == 128  ? 1U
                                            : swizzle == 64 ? 2U
                                                            : 3U)
                                               << 30) {}
  INLAY_DEVICE SharedMatrix operator+(u32 bytes) const {
    SharedMatrix moved = *this;
    moved.low_ += bytes / 16;
    return moved;
  }
  INLAY_DEVICE u64 bits() const { return u64{high_} << 32 | low_; }

 private:
  u32 low_;
  u32 high_;
#endif
};

#if !defined(INLAY_SIMULATED)

/// The parts of the instruction's text that depend on its types.
template <class A, class B, bool TransposedA, bool TransposedB>
struct WgmmaText;
#define INLAY_WGMMA_TEXT(A, B, TransposedA, TransposedB, types, flags) \
  template <>                                                          \
  struct WgmmaText<A, B, TransposedA, TransposedB> {                   \
    static constexpr char head[] = types;                              \
    static constexpr char tail[] = flags;                              \
  };
#define INLAY_WGMMA_HALVES(T, types)                          \
  INLAY_WGMMA_TEXT(T, T, false, false, types, ", 1, 1, 0, 0") \
  INLAY_WGMMA_TEXT(T, T, false, true, types, ", 1, 1, 0, 1")  \
  INLAY_WGMMA_TEXT(T, T, true, false, types, ", 1, 1, 1, 0")  \
  INLAY_WGMMA_TEXT(T, T, true, true, types, ", 1, 1, 1, 1")
#define INLAY_WGMMA_BYTES(X, x, Y, y, sum, flags)             \
  INLAY_WGMMA_TEXT(X, X, false, false, "k32." sum x x, flags) \
  INLAY_WGMMA_TEXT(X, Y, false, false, "k32." sum x y, flags) \
  INLAY_WGMMA_TEXT(Y, X, false, false, "k32." sum y x, flags) \
  INLAY_WGMMA_TEXT(Y, Y, false, false, "k32." sum y y, flags)
INLAY_WGMMA_HALVES(Half, "k16.f32.f16.f16")
INLAY_WGMMA_HALVES(BFloat16, "k16.f32.bf16.bf16")
INLAY_WGMMA_TEXT(TFloat32, TFloat32, false, false, "k8.f32.tf32.tf32", ", 1, 1")
INLAY_WGMMA_BYTES(Float8E4M3, ".e4m3", Float8E5M2, ".e5m2", "f32", ", 1, 1")
INLAY_WGMMA_BYTES(i8, ".s8", u8, ".u8", "s32", " ")
#undef INLAY_WGMMA_BYTES
#undef INLAY_WGMMA_HALVES
#undef INLAY_WGMMA_TEXT

#endif

/// Starts d = a·b, plus d if it `accumulates`. fp8 sums keep only 14 bits. It needs wgmma_fence() after any
/// other use of d, and d and the inputs are in use until wgmma_wait().
template <class A, class B, bool TransposedA, bool TransposedB, class Sum, int Count>
INLAY_DEVICE void wgmma([[maybe_unused]] Sum (&d)[2][Count], [[maybe_unused]] SharedMatrix a,
                        [[maybe_unused]] SharedMatrix b, [[maybe_unused]] bool accumulates) {
  static_assert(has_wgmma(type_of<A>(), type_of<B>()) && is_same<Sum, Choose<is_integer<A>, i32, float>> &&
                    is_wgmma_width(4 * Count) && (sizeof(A) == 2 || !(TransposedA || TransposedB)),
                "wgmma has no form for these types and this width.");
#if defined(INLAY_SIMULATED)
  sim::wgmma<A, B>({d, 4 * Count, a.bits(), b.bits(), TransposedA, TransposedB, accumulates});
#elif INLAY_HAS_SM90A
  using Text = WgmmaText<A, B, TransposedA, TransposedB>;
  // These are outputs only so that they come first, under numbers that do not depend on N.
  u64 left = a.bits();
  u64 right = b.bits();
  u32 keeps = accumulates;
#define INLAY_WGMMA_AS(sum, n, head_at, tail_at)                                                    \
  asm volatile("{ .reg .pred keeps; setp.ne.u32 keeps, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n \
               "%" #head_at " {" INLAY_WGMMA_NAMES_##n "}, %0, %1, keeps%" #tail_at "; }"           \
               : "+l"(left), "+l"(right), "+r"(keeps), INLAY_WGMMA_SUMS_##n(sum)                    \
               : "C"(Text::head), "C"(Text::tail))
#define INLAY_WGMMA(n, head_at, tail_at)                                                      \
  if constexpr (4 * Count == (n) && is_integer<A>) INLAY_WGMMA_AS("+r", n, head_at, tail_at); \
  if constexpr (4 * Count == (n) && !is_integer<A>) INLAY_WGMMA_AS("+f", n, head_at, tail_at);
  INLAY_WGMMA_WIDTHS(INLAY_WGMMA)
#undef INLAY_WGMMA
#undef INLAY_WGMMA_AS
#endif
}

/// Starts d += a·b in TF32, with A in registers, to which the same rules apply as to d. Lane 4g + t of warp w
/// holds A(16w + g + 8·(i % 2), t + 4·(i / 2)) in a[i].
template <int Count>
INLAY_DEVICE void wgmma([[maybe_unused]] float (&d)[2][Count], [[maybe_unused]] u32 (&a)[4],
                        [[maybe_unused]] SharedMatrix b) {
  static_assert(is_wgmma_width(4 * Count), "wgmma has no form for these types and this width.");
#if defined(INLAY_SIMULATED)
  sim::wgmma<TFloat32, TFloat32>({d, 4 * Count, {}, b.bits(), false, false, true, a});
#elif INLAY_HAS_SM90A
  u32 first[] = {a[0], a[1], a[2]};  // outputs for the reason above
#define INLAY_WGMMA(n, last_at, b_at)                                                              \
  if constexpr (4 * Count == (n))                                                                  \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k8.f32.tf32.tf32 {" INLAY_WGMMA_NAMES_##n \
                 "}, {%0, %1, %2, %" #last_at "}, %" #b_at ", 1, 1, 1;"                            \
                 : "+r"(first[0]), "+r"(first[1]), "+r"(first[2]), INLAY_WGMMA_SUMS_##n("+f")      \
                 : "r"(a[3]), "l"(b.bits()));
  INLAY_WGMMA_WIDTHS(INLAY_WGMMA)
#undef INLAY_WGMMA
#endif
}

/// Keeps the compiler from moving other uses of d across this point.
template <class Sum, int Count>
INLAY_DEVICE void pin([[maybe_unused]] Sum (&d)[2][Count]) {
#if !defined(INLAY_SIMULATED)
  INLAY_UNROLL
  for (int i = 0; i < 2 * Count; ++i) {
    if constexpr (is_integer<Sum>) {
      asm volatile("" : "+r"(d[i % 2][i / 2]));
    } else {
      asm volatile("" : "+f"(d[i % 2][i / 2]));
    }
  }
#endif
}

INLAY_DEVICE void wgmma_fence() {
#if defined(INLAY_SIMULATED)
  sim::wgmma_fence();
#else
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#endif
}

/// Makes a group of the warpgroup's uncommitted products.
INLAY_DEVICE void wgmma_commit() {
#if defined(INLAY_SIMULATED)
  sim::wgmma_commit();
#else
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
#endif
}

/// Waits for this warp's part of all groups but the newest `Pending`.
template <int Pending>
INLAY_DEVICE void wgmma_wait() {
#if defined(INLAY_SIMULATED)
  sim::wgmma_wait(Pending);
#else
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
#endif
}

}  // namespace inlay::detail::ptx
