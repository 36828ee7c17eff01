// Rows of a dense tile often start in the same bank of shared memory. Where K runs along the rows of both
// inputs, taking it in another order avoids most of those conflicts.
#pragma once

#include "access.cuh"

namespace inlay::detail {

/// A tiling whose product may take K in any order. Its bits then depend on the inputs' layouts and
/// alignment, and under FMA on the thread that holds an element.
template <class Tiles>
struct Reordering : Tiles {
  static constexpr bool may_reorder = true;
};

inline constexpr int bank_bytes = 128;  ///< One of each bank.

/// The largest power of two, up to bank_bytes, that divides the bytes between V's rows; or 0 unless those are
/// known, and take the widest accesses.
template <class V>
INLAY_FN constexpr int row_period() {
  using Layout = typename V::LayoutType;
  if constexpr (is_strided<Layout> && V::space != Space::global) {
    using Stride = decltype(Layout::row_stride);
    if (is_static<Stride> && Layout::is_small && width_across<V> * element_bytes<V> == widest_access)
      return min(bank_bytes, divisor_of<Stride> * element_bytes<V>);
  }
  return 0;
}

/// How to take K through a·bᵀ.
template <class Tiles, class A, class B, class K>
struct Crowding {
  static constexpr int bytes = element_bytes<A>;
  static constexpr int period = Tiles::may_reorder && is_static<K> && bytes == element_bytes<B>
                                    ? min(row_period<A>(), row_period<B>())
                                    : 0;
  /// The bytes along K within which the order changes. At 16 or less, rows do not meet, or nothing can be
  /// done.
  static constexpr int span = min(period, divisor_of<K>* bytes);

  /// For mma.sync, the adjacent elements that a lane loads, so that four lanes cover up to 64 bytes of a row.
  static constexpr int run = span > widest_access ? min(widest_access, span / 4) / bytes : 0;

  /// For FMA, what a thread XORs its positions with, so that eight neighbours read from different banks.
  INLAY_FN static constexpr int skew(int rank) {
    constexpr u32 pieces = max(1, span / widest_access);
    constexpr u32 apart = bank_bytes / max(1, period);
    return static_cast<int>(static_cast<u32>(rank) / apart % pieces) * (widest_access / bytes);
  }
};

/// An engine whose lanes load `Run` adjacent elements at once.
template <class Engine, int Run>
struct InRuns : Engine {
  static constexpr int run = Run;
  static constexpr int per_step = max(Run, Engine::per_step);
  static constexpr int step = 4 * per_step;
};

}  // namespace inlay::detail
