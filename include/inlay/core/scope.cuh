// A scope names the threads that call a routine together. Every one of them must make the call.
#pragma once

#include "integer.hpp"

namespace inlay {
namespace detail {

inline constexpr int warp_size = 32;

struct NoBarrier {
  INLAY_DEVICE void operator()() const {}
};
struct LaneBarrier {
  unsigned mask;
  INLAY_DEVICE void operator()() const { __syncwarp(mask); }
};
struct NamedBarrier {
  unsigned id;
  unsigned threads;
  INLAY_DEVICE void operator()() const { __barrier_sync_count(id, threads); }
};
struct BlockBarrier {
  INLAY_DEVICE void operator()() const { __syncthreads(); }
};

template <class Size, class Barrier, bool EndsSynchronised = true>
class Scope {
 public:
  using BarrierType = Barrier;
  /// The number of threads, or 0 if only the launch knows it.
  static constexpr int static_size = is_static<Size> ? bound_of<Size> : 0;

  INLAY_DEVICE Scope(unsigned rank, Size size, Barrier barrier)
      : rank_(rank), size_(size), barrier_(barrier) {}

  INLAY_DEVICE int rank() const {
#if defined(__CUDA_ARCH__)
    __builtin_assume(rank_ < static_cast<unsigned>(static_size > 0 ? static_size : 1024));
#endif
    return static_cast<int>(rank_);
  }
  INLAY_DEVICE Size size() const { return size_; }
  INLAY_DEVICE void sync() const { barrier_(); }
  INLAY_DEVICE const Barrier& barrier() const { return barrier_; }

  /// The last step of every routine.
  INLAY_DEVICE void finish() const {
    if constexpr (EndsSynchronised) sync();
  }
  INLAY_DEVICE auto without_finish() const { return Scope<Size, Barrier, false>(rank_, size_, barrier_); }

 private:
  unsigned rank_;
  Size size_;
  Barrier barrier_;
};

template <class S>
inline constexpr bool is_scope = false;
template <class Size, class Barrier, bool EndsSynchronised>
inline constexpr bool is_scope<Scope<Size, Barrier, EndsSynchronised>> = true;

INLAY_DEVICE unsigned rank_in_block() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

/// The lanes of the aligned group of `Lanes` that holds `lane`.
template <int Lanes>
INLAY_DEVICE unsigned group_mask(unsigned lane) {
  return (~0U >> (warp_size - Lanes)) << (lane % warp_size / Lanes * Lanes);
}

}  // namespace detail

INLAY_DEVICE auto this_thread() { return detail::Scope<Int<1>, detail::NoBarrier>(0, {}, {}); }

/// The aligned group of `Lanes` lanes that holds the calling thread.
template <int Lanes>
INLAY_DEVICE auto this_group() {
  static_assert(detail::is_power_of_two(Lanes) && Lanes >= 2 && Lanes <= detail::warp_size,
                "A group has 2, 4, 8, 16 or 32 lanes: use this_team<N>() for another size.");
  const unsigned rank = detail::rank_in_block();
  return detail::Scope<Int<Lanes>, detail::LaneBarrier>(rank % Lanes, {}, {detail::group_mask<Lanes>(rank)});
}

/// Promises that all 32 lanes of the warp make each call together, with the same sizes and scalars.
struct InLockstep {};

/// The same group, whose shuffles and barriers then cost no more than a warp's.
template <int Lanes>
INLAY_DEVICE auto this_group(InLockstep /*promise*/) {
  return decltype(this_group<Lanes>())(this_group<Lanes>().rank(), {}, {~0U});
}

/// The calling thread's warp, which must have all 32 lanes.
INLAY_DEVICE auto this_warp() { return this_group<detail::warp_size>(); }

/// The aligned run of `Warps` warps that holds the calling thread. `barrier`, from 1 to 15, is a named
/// barrier that no other threads use meanwhile.
template <int Warps>
INLAY_DEVICE auto this_warps(int barrier) {
  static_assert(Warps >= 1 && Warps <= 32, "A block holds 1 to 32 warps.");
  constexpr unsigned threads = Warps * detail::warp_size;
  return detail::Scope<Int<threads>, detail::NamedBarrier>(detail::rank_in_block() % threads, {},
                                                           {static_cast<unsigned>(barrier), threads});
}

/// The block, of any size and shape.
INLAY_DEVICE auto this_block() {
  return detail::Scope<int, detail::BlockBarrier>(detail::rank_in_block(),
                                                  static_cast<int>(blockDim.x * blockDim.y * blockDim.z), {});
}

/// The block, which the caller promises has exactly `Threads` threads.
template <int Threads>
INLAY_DEVICE auto this_block() {
  static_assert(Threads >= 1 && Threads <= 1024, "A block holds 1 to 1024 threads.");
#if defined(INLAY_SIMULATED)
  if (this_block().size() != Threads)
    detail::sim::trap("this_block<Threads>() was called in a block of another size");
#endif
  return detail::Scope<Int<Threads>, detail::BlockBarrier>(detail::rank_in_block(), {}, {});
}

/// `Threads` consecutive threads that start at a multiple of `Threads` in their block. A team has no
/// barrier: the caller synchronises it, usually with the rest of the block.
template <int Threads>
INLAY_DEVICE auto this_team() {
  static_assert(Threads >= 1 && Threads <= 1024, "A team holds 1 to 1024 threads.");
  return detail::Scope<Int<Threads>, detail::NoBarrier>(detail::rank_in_block() % Threads, {}, {});
}

/// The same threads, but a routine returns without its closing barrier.
template <class S, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto unsynced(const S& scope) {
  return scope.without_finish();
}

}  // namespace inlay
