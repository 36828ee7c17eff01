// Reductions over a range of indices, whose result every thread receives.
//
// A fold has a `State`, `start()`, `add(state, index)` and `merge(a, b)`, which is commutative. Lane l of up
// to 32 adds the indices l, l + 32 and so on, and then lanes merge in a butterfly. Each warp does all of it,
// and a thread without a whole warp plays every lane in turn, so the bits do not depend on a block's size.
#pragma once

#include "access.cuh"
#include "lanes.cuh"

namespace inlay {
namespace detail {

/// An index, and the magnitude that was found there.
template <class R>
struct Largest {
  R magnitude;
  int index;
};

template <class L, class R>
INLAY_DEVICE Largest<R> from_partner(const L& lanes, Largest<R> value, int bits) {
  return {from_partner(lanes, value.magnitude, bits), from_partner(lanes, value.index, bits)};
}
template <class L, class T, int Count>
INLAY_DEVICE Run<T, Count> from_partner(const L& lanes, Run<T, Count> values, int bits) {
  INLAY_UNROLL
  for (T& value : values.at) value = from_partner(lanes, value, bits);
  return values;
}

/// Whether the scope is a thread or a group. A block is neither, even if it has one thread.
template <class S>
inline constexpr bool is_within_warp = is_lanes<S> && !is_same<typename S::BarrierType, BlockBarrier>;

/// The lanes that share a reduction of `Count` indices.
template <class S, class Count>
INLAY_DEVICE constexpr int reduction_lanes() {
  int lanes = is_within_warp<S> ? S::static_size : warp_size;
  while (lanes > 1 && lanes / 2 >= bound_of<Count>) lanes /= 2;
  return lanes;
}

/// Whether some threads of such a scope have a whole warp of it, or are a group. A team may straddle warps.
template <class S>
inline constexpr bool may_shuffle = is_within_warp<S> || S::static_size % warp_size == 0 ||
                                    (S::static_size > warp_size &&
                                     !is_same<typename S::BarrierType, NoBarrier>);

template <int Lanes, int Unrolled, class Fold>
INLAY_DEVICE auto fold_lane(const Fold& fold, u32 lane, u32 count) {
  auto state = fold.start();
  INLAY_UNROLL_BY(Unrolled)
  for (u32 i = lane; i < count; i += Lanes) state = fold.add(state, static_cast<int>(i));
  return state;
}

/// What the butterfly makes of the lanes that equal `lane` modulo `Step`.
template <int Lanes, int Step = 1, class Fold>
INLAY_DEVICE typename Fold::State fold_alone(const Fold& fold, u32 lane, u32 count) {
  if constexpr (Step == Lanes) {
    return fold_lane<Lanes, 1>(fold, lane, count);
  } else {
    auto state = fold.start();
    if (lane >= count) return state;
    INLAY_NO_UNROLL
    for (u32 half = 0; half < 2; ++half) {
      const auto part = fold_alone<Lanes, 2 * Step>(fold, lane + half * Step, count);
      state = half == 0 ? part : fold.merge(state, part);
    }
    return state;
  }
}

/// Folds the indices from 0 to `count`. It holds no barrier, and warps may call it apart.
template <class S, class Count, class Fold>
INLAY_DEVICE typename Fold::State reduce([[maybe_unused]] const S& scope, Count count, const Fold& fold) {
  constexpr int width = reduction_lanes<S, Count>();
  const auto size = static_cast<u32>(max(0, static_cast<int>(count)));
  if constexpr (may_shuffle<S>) {
    if (has_lanes(scope)) {
      // Unrolled, so that loads overlap, and views of a thread's own arrays stay in registers.
      constexpr bool is_short = is_static<Count> && bound_of<Count> <= (width == 1 ? 64 : 8 * width);
      constexpr int unrolled = is_short                            ? max(1, ceil_div(bound_of<Count>, width))
                               : sizeof(typename Fold::State) <= 8 ? 4
                                                                   : 1;
      const auto lanes = lanes_of(scope);
      auto state = fold_lane<width, unrolled>(fold, static_cast<u32>(lanes.rank()) % width, size);
      INLAY_UNROLL
      for (int bits = width / 2; bits > 0; bits /= 2)
        state = fold.merge(state, from_partner(lanes, state, bits));
      return state;
    }
  }
  return fold_alone<width>(fold, 0, size);
}

/// Who calls reduce() together when a scope shares out several reductions.
struct Crew {
  int index;
  int count;
  bool is_first_thread;
};

/// Whole warps are crews, and leave a partial warp without work. Where there is none, each thread is one.
template <class S>
INLAY_DEVICE Crew crew_of(const S& scope) {
  const int size = scope.size();
  if (is_within_warp<S>) return {0, 1, scope.rank() == 0};
  if (!may_shuffle<S> || size < warp_size) return {scope.rank(), size, true};
  return {has_lanes(scope) ? scope.rank() / warp_size : unbounded, size / warp_size,
          scope.rank() % warp_size == 0};
}

template <class Fold>
struct Segment : Fold {
  int first;

  INLAY_DEVICE auto add(const typename Fold::State& state, int i) const {
    return Fold::add(state, first + i);
  }
};

template <class Fold>
struct OfSegments : Fold {
  const typename Fold::State* results;

  INLAY_DEVICE auto add(const typename Fold::State& state, int i) const {
    return Fold::merge(state, results[i]);
  }
};

inline constexpr int most_segments = 32;
inline constexpr int largest_state = 24;

/// The same with scratch memory, through which warps share the range. It holds one barrier. The segments
/// depend on `count` alone, so these bits too are the same in any block.
template <class S, class Count, class Fold>
INLAY_DEVICE typename Fold::State reduce(const S& scope, Count count, const Fold& fold,
                                         [[maybe_unused]] void* scratch) {
  using State = typename Fold::State;
  static_assert(sizeof(State) <= largest_state);
  check_barrier<S>();
  constexpr u32 shortest = 4 * warp_size;
  if constexpr (is_within_warp<S> || bound_of<Count> <= static_cast<int>(shortest)) {
    return reduce(scope, count, fold);
  } else {
    const auto size = static_cast<u32>(max(0, static_cast<int>(count)));
    const u32 length = max(shortest, round_up<u32>(ceil_div<u32>(size, most_segments), warp_size));
    const auto segments = static_cast<int>(ceil_div(size, length));
    auto* const results = static_cast<State*>(scratch);
    const Crew crew = crew_of(scope);
    INLAY_NO_UNROLL
    for (int i = crew.index; i < segments; i += crew.count) {
      const u32 first = static_cast<u32>(i) * length;
      const State state =
          reduce(scope, min(length, size - first), Segment<Fold>{fold, static_cast<int>(first)});
      if (crew.is_first_thread) results[i] = state;
    }
    scope.sync();
    return reduce(scope, segments, OfSegments<Fold>{fold, results});
  }
}

/// The base of folds that add up.
template <class Sum>
struct Summing {
  using State = Sum;

  INLAY_DEVICE static Sum start() { return {}; }
  INLAY_DEVICE static Sum merge(Sum a, Sum b) { return multiply_add(RealOf<Sum>{1}, a, b); }
};

/// As in reference BLAS, a NaN wins at index 0 and is passed over elsewhere.
template <class R, class Values>
struct FindLargest {
  using State = Largest<R>;

  Values values;

  INLAY_DEVICE static State start() { return {-1, -1}; }
  INLAY_DEVICE State add(State state, int i) const {
    const R size = magnitude(values(i));
    return size > state.magnitude || i == 0 ? State{size, i} : state;
  }
  INLAY_DEVICE static State merge(State a, State b) {
    const bool is_ahead = b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.index < a.index);
    return is_ahead || b.magnitude != b.magnitude ? b : a;
  }
};

/// The first index below `count` at which values(index), a float, a double or their complex form, has the
/// largest |real| + |imag|. The index is -1 if `count` is 0.
template <class S, class Count, class Values, class... Scratch>
INLAY_DEVICE auto argmax(const S& scope, Count count, const Values& values, Scratch... scratch) {
  return reduce(scope, count, FindLargest<RealOf<Bare<decltype(values(0))>>, Values>{values}, scratch...);
}

}  // namespace detail

/// The size of the scratch memory that a reduction may be given, for any type, length and scope.
INLAY_FN constexpr int reduction_scratch_bytes() { return detail::most_segments * detail::largest_state; }

}  // namespace inlay
