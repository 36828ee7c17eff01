// Scopes as types, for kernels that run in any of them. `threads` is the size, or 0 for the block's.
#pragma once

#include <inlay/inlay.cuh>

namespace inlay::test {

struct AnyBlock {
  static constexpr int threads = 0;
  INLAY_DEVICE static auto scope() { return this_block(); }
};
struct OneThread {
  static constexpr int threads = 1;
  INLAY_DEVICE static auto scope() { return this_thread(); }
};
template <int Lanes>
struct Group {
  static constexpr int threads = Lanes;
  INLAY_DEVICE static auto scope() { return this_group<Lanes>(); }
};
struct TwoWarps {
  static constexpr int threads = 64;
  INLAY_DEVICE static auto scope() { return this_warps<2>(1 + static_cast<int>(threadIdx.x) / 64); }
};
template <int Threads>
struct WholeBlock {
  static constexpr int threads = Threads;
  INLAY_DEVICE static auto scope() { return this_block<Threads>(); }
};
template <int Threads>
struct Team {
  static constexpr int threads = Threads;
  INLAY_DEVICE static auto scope() { return this_team<Threads>(); }
};

template <class Who>
inline constexpr bool is_team = false;
template <int Threads>
inline constexpr bool is_team<Team<Threads>> = true;

}  // namespace inlay::test
