// What one warp computes for one wgmma.
#pragma once

#include <cstdint>
#include <inlay/sim/runtime.hpp>

// clang-format off
/// X(A, B) for each pair of input types.
#define INLAY_WGMMA_PAIRS(X)                                \
  X(Half, Half) X(BFloat16, BFloat16) X(TFloat32, TFloat32) \
  X(Float8E4M3, Float8E4M3) X(Float8E4M3, Float8E5M2)       \
  X(Float8E5M2, Float8E4M3) X(Float8E5M2, Float8E5M2)       \
  X(i8, i8) X(i8, u8) X(u8, i8) X(u8, u8)
// clang-format on

namespace inlay::detail::sim {

inline constexpr int warp_rows = 16;
inline constexpr int depth_bytes = 32;

/// The bits of a warp's sums in eight columns.
struct SumTile {
  std::uint32_t bits[warp_rows][8];
};

/// The highest 16 bytes of an input that has `count` rows or columns.
const void* last_chunk(const SharedMatrix& matrix, bool transposed, int count);

/// Reads the inputs, and updates n / 8 tiles with the rows from `first_row`.
template <class A, class B>
void multiply_rows(const Wgmma& operands, int first_row, SumTile* tiles);

}  // namespace inlay::detail::sim
