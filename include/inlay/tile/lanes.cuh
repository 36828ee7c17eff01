// The threads of a scope that can read each other's registers.
#pragma once

#include "../core/field.hpp"
#include "../core/scope.cuh"

namespace inlay::detail {

/// Whether the scope is one thread, or lanes of one warp.
template <class S>
inline constexpr bool is_lanes = S::static_size == 1 || is_same<typename S::BarrierType, LaneBarrier>;

template <class S>
INLAY_DEVICE constexpr auto check_barrier() {
  static_assert(S::static_size == 1 || !is_same<typename S::BarrierType, NoBarrier>,
                "This routine synchronises its threads, which a team cannot: use a group, warps or a block.");
}

/// A scope's lanes, or the calling thread's warp in a larger scope. That warp must be whole.
template <class S>
INLAY_DEVICE auto lanes_of(const S& scope) {
  if constexpr (is_lanes<S>) {
    return scope.without_finish();
  } else {
    return this_warp().without_finish();
  }
}

/// Whether lanes_of(scope) may be used by the calling thread.
template <class S>
INLAY_DEVICE bool has_lanes([[maybe_unused]] const S& scope) {
  if constexpr (is_lanes<S> || (S::static_size > 0 && S::static_size % warp_size == 0)) {
    return true;
  } else {
    return (scope.rank() | (warp_size - 1)) < scope.size();
  }
}

/// Whether the scope may be a block with no whole warp.
template <class S>
inline constexpr bool may_lack_lanes = !is_lanes<S> && S::static_size < warp_size;

/// Which of the scope's warps holds the calling thread; 0 in a group. Every thread calls it. The shuffle
/// shows ptxas that a branch on it keeps warps whole, which spares a second copy of each shuffle behind the
/// branch.
template <class S>
INLAY_DEVICE int warp_of([[maybe_unused]] const S& scope) {
  if constexpr (is_lanes<S>) {
    return 0;
  } else {
    return __shfl_sync(~0U, scope.rank() / warp_size, 0);
  }
}

/// Whether the calling thread is one of the scope's lanes, or of its first warp if that is whole.
template <class S>
INLAY_DEVICE bool is_first_lanes(const S& scope) {
  return is_lanes<S> || (warp_of(scope) == 0 && scope.size() >= warp_size);
}

/// The value that the lane of this rank has.
template <class L, class T>
INLAY_DEVICE T from_lane([[maybe_unused]] const L& lanes, T value, [[maybe_unused]] int rank) {
  if constexpr (L::static_size == 1) {
    return value;
  } else if constexpr (is_complex<T>) {
    return {from_lane(lanes, value.real, rank), from_lane(lanes, value.imag, rank)};
  } else {
    return __shfl_sync(lanes.barrier().mask, value, rank, L::static_size);
  }
}

/// The value of the lane whose rank differs in these bits.
template <class L, class T>
INLAY_DEVICE T from_partner([[maybe_unused]] const L& lanes, T value, [[maybe_unused]] int bits) {
  if constexpr (L::static_size == 1) {
    return value;
  } else if constexpr (is_complex<T>) {
    return {from_partner(lanes, value.real, bits), from_partner(lanes, value.imag, bits)};
  } else {
    return __shfl_xor_sync(lanes.barrier().mask, value, bits, L::static_size);
  }
}

}  // namespace inlay::detail
