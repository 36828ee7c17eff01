// ldmatrix: a warp loads 8×8 matrices of 16-bit elements from shared memory, as mma.sync fragments.
#pragma once

#include "shared.cuh"

namespace inlay::detail::ptx {

// The clobber orders the load against plain stores and barriers. It binds only the front end: ptxas knows
// what the instruction reads, and schedules it like any other shared load.
#define INLAY_LDMATRIX(form)                                                         \
  if constexpr (Count == 1) {                                                        \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1" form ".b16 {%0}, [%1];"             \
                 : "=r"(words[0])                                                    \
                 : "r"(shared_address(row))                                          \
                 : "memory");                                                        \
  } else if constexpr (Count == 2) {                                                 \
    asm volatile("ldmatrix.sync.aligned.m8n8.x2" form ".b16 {%0, %1}, [%2];"         \
                 : "=r"(words[0]), "=r"(words[1])                                    \
                 : "r"(shared_address(row))                                          \
                 : "memory");                                                        \
  } else {                                                                           \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])    \
                 : "r"(shared_address(row))                                          \
                 : "memory");                                                        \
  }

/// Lane 8i + r passes row r of matrix i: 16 aligned bytes of shared memory. Lane 4g + t receives, in
/// `words[i]`, elements (g, 2t) and (g, 2t + 1) of matrix i, or of its transpose.
/// All 32 lanes call it. Those whose row is unused must pass a valid one too, which sm_75 requires.
template <bool Transpose, int Count>
INLAY_DEVICE void ldmatrix(u32 (&words)[Count], const void* row) {
  static_assert(Count == 1 || Count == 2 || Count == 4, "ldmatrix loads 1, 2 or 4 matrices.");
#if defined(INLAY_SIMULATED)
  sim::ldmatrix(words, Count, Transpose, row);
#else
  if constexpr (Transpose) {
    INLAY_LDMATRIX(".trans.shared")
  } else {
    INLAY_LDMATRIX(".shared")
  }
#endif
}

#undef INLAY_LDMATRIX

}  // namespace inlay::detail::ptx
