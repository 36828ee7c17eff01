// A block's part in its cluster: the loads that it shares, and the sums that it adds to the others'.
#pragma once

#include "../ptx/cluster.cuh"
#include "../tile/access.cuh"
#include "schedule.hpp"

namespace inlay::detail {

/// Ranks run down a cluster, then across it, and then along K.
template <class P>
struct Member {
  static constexpr int down = P::plan.cluster.down;
  static constexpr int across = P::plan.cluster.across;
  static constexpr int deep = P::plan.cluster.deep;
  static constexpr int sharers = down * across;
  static constexpr int size = sharers * deep;

  INLAY_DEVICE static int rank() { return static_cast<int>(blockIdx.x % size); }
  INLAY_DEVICE static Cluster place() {
    return {static_cast<int>(blockIdx.x % down), static_cast<int>(blockIdx.x / down % across),
            static_cast<int>(blockIdx.x / sharers % deep)};
  }
  /// The rank of the first block that takes this one's part of K.
  INLAY_DEVICE static int first_sharer() { return place().deep * sharers; }

  /// The blocks that load one input's part of a stage between them, as a bit for each rank.
  template <bool IsA>
  INLAY_DEVICE static u16 mask() {
    constexpr int column = (1 << down) - 1;
    constexpr int row = ((1 << sharers) - 1) / column;
    return static_cast<u16>((IsA ? row << place().down : column << (place().across * down))
                            << first_sharer());
  }

  /// Adds up the sums of the blocks that took parts of K, in a fixed order. Each warp's total goes to one of
  /// them, and there it returns true. Every consumer calls it once its block has read its last stage, since
  /// `inbox` is the ring. It meets the cluster once, and arrives a second time.
  template <class Sums, int Parts>
  INLAY_DEVICE static bool gather(Sums (&sums)[Parts], int warp, unsigned char* inbox, ptx::Mbarrier* landed,
                                  u32 parity) {
    using Sum = typename Sums::Value;
    constexpr PipelinePlan plan = P::plan;
    constexpr int warps = plan.consumers / warp_size;
    constexpr int cols = Bare<decltype(sums[0].held)>::Cols::count;
    constexpr int each = Bare<decltype(sums[0].held)>::Rows::count * cols;
    constexpr int width = widest_access / sizeof(Sum);
    constexpr int runs = ceil_div(Parts * each, width);
    constexpr int run_bytes = warp_size * widest_access;
    constexpr int warp_bytes = runs * run_bytes;
    static_assert(has_room_to_gather(plan, warp_bytes),
                  "This cluster's sums do not fit in the ring: use a smaller tile or cluster_deep.");
    const auto sum = [&](int i) -> Sum& { return sums[i / each].held.at[i % each / cols][i % cols]; };

    const int own = place().deep;
    const int owner = warp % deep;
    if (rank_in_block() == 0) {
      ptx::mbarrier_arrive_expecting(landed, (warps + deep - 1 - own) / deep * (deep - 1) * warp_bytes);
    }
    unsigned char* slots =
        inbox + (warp / deep * (deep - 1) * warp_bytes + this_warp().rank() * widest_access);
    __syncwarp();
    ptx::cluster_sync();
    if (owner != own) {
      const u32 block = rank() + (owner - own) * sharers;
      const u32 slot = ptx::address_in(block, slots) + (own < owner ? own : own - 1) * warp_bytes;
      const u32 barrier = ptx::address_in(block, landed);
      INLAY_UNROLL
      for (int run = 0; run < runs; ++run) {
        Run<Sum, width> sent{};
        INLAY_UNROLL
        for (int e = 0; e < width; ++e) sent.at[e] = sum(min(run * width + e, Parts * each - 1));
        ptx::store_async(slot + run * run_bytes, bit_cast<Run<u32, 4>>(sent).at, barrier);
      }
    } else {
      ptx::mbarrier_wait(landed, parity);
      INLAY_NO_UNROLL
      for (int other = 1; other < deep; ++other, slots += warp_bytes) {
        INLAY_UNROLL
        for (int run = 0; run < runs; ++run) {
          const auto more = load_run<width>(reinterpret_cast<const Sum*>(slots) + run * warp_size * width);
          INLAY_UNROLL
          for (int i = run * width; i < min((run + 1) * width, Parts * each); ++i)
            sum(i) = multiply_add(RealOf<Sum>{1}, more.at[i % width], sum(i));
        }
      }
      ptx::async_proxy_fence();
    }
    __syncwarp();
    ptx::cluster_arrive();
    return owner == own;
  }
};

}  // namespace inlay::detail
