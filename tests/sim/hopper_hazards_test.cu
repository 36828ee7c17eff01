// Missing synchronisation around TMA and wgmma, which must show as a wrong result.

#include <inlay/sim/order.hpp>

#include "common.hpp"
#include "ptx/ring.cuh"

namespace inlay::test {
namespace {

/// In how many of the forward and reverse orders a ring gives wrong numbers. An error does not count.
template <RingFlaw Flaw>
int wrong_ring_orders(u32 depth) {
  int wrong = 0;
  for (const sim::Order order : {sim::Order::forward, sim::Order::reverse}) {
    sim::set_order(order);
    try {
      wrong += count_ring_errors<Flaw, 16>(depth) > 0 ? 1 : 0;
    } catch (const Error&) {
      if (Flaw == RingFlaw::none) throw;
    }
  }
  return wrong;
}

TEST(RingHazard, None) { EXPECT_EQ(wrong_ring_orders<RingFlaw::none>(448), 0); }
TEST(RingHazard, AStageFreedWhileWgmmaReadsIt) {
  EXPECT_GT(wrong_ring_orders<RingFlaw::early_release>(448), 0);
}
TEST(RingHazard, SumsReadInFlight) { EXPECT_EQ(wrong_ring_orders<RingFlaw::early_read>(64), 2); }

/// How many of three launches, one in each order, are wrong or refused.
template <RingFlaw Flaw>
int failed_ring_launches(u32 depth) {
  int failed = 0;
  for (const sim::Order order : {sim::Order::forward, sim::Order::reverse, sim::Order::random}) {
    sim::set_order(order);
    try {
      failed += count_ring_errors<Flaw, 16>(depth) > 0 ? 1 : 0;
    } catch (const Error&) {
      ++failed;
    }
  }
  return failed;
}

TEST(RingHazard, NoWaitForTheLoads) { EXPECT_EQ(failed_ring_launches<RingFlaw::no_wait_for_load>(64), 3); }
TEST(RingHazard, TooFewBytesExpected) { EXPECT_EQ(failed_ring_launches<RingFlaw::too_few_bytes>(64), 3); }
TEST(RingHazard, NoWaitForAFreeStage) {
  EXPECT_GT(failed_ring_launches<RingFlaw::no_wait_for_release>(448), 0);
}

/// Two lines of four ints.
struct Lines {
  DeviceArray<int> values{std::vector{1, 2, 3, 4, 5, 6, 7, 8}};
  DeviceMap map{{values.data(), 4, 2, 1, 16, 32, 4, 4, 1, false, false}};
};

__global__ void watch_loads(int* seen, const TensorMap* map) {
  int* const box = dynamic_shared<int>();
  auto* const barriers = dynamic_shared<ptx::Mbarrier>() + 32;
  for (int i = 0; i < 2; ++i) {
    int* const line = box + std::ptrdiff_t{32} * i;
    line[0] = 100;
    ptx::mbarrier_init(barriers + i, 1);
    ptx::mbarrier_arrive_expecting(barriers + i, 16);
    ptx::tma_load(line, map, {0, i, 0}, barriers + i);
  }
  const auto look = [&] {
    *seen++ = box[0];
    *seen++ = box[32];
  };
  ptx::mbarrier_wait(barriers, 1);
  look();
  ptx::mbarrier_wait(barriers + 1, 0);
  look();
  ptx::mbarrier_wait(barriers, 0);
  look();
}

TEST(TmaHazard, ALoadIsGarbageUntilTheWaitForItsBarrierAndPhase) {
  const Lines lines;
  EXPECT_EQ(output_of(watch_loads, {1, 1, 272}, 6, lines.map.get()), (std::vector{-1, -1, -1, 5, 1, 5}));
}

__global__ void watch_stores(int* seen, const TensorMap* map, const int* tensor) {
  int* const box = dynamic_shared<int>();
  box[0] = 10;
  for (int line = 0; line < 2; ++line) {
    ptx::tma_store(box, map, {0, line, 0});
    ptx::tma_store_commit();
  }
  box[0] = 20;
  ptx::tma_store_wait_read<1>();
  box[0] = 30;
  ptx::tma_store_wait_read<0>();
  box[0] = 40;
  seen[0] = tensor[0];
  ptx::tma_store_wait();
  seen[1] = tensor[0];
  seen[2] = tensor[4];
}

TEST(TmaHazard, AStoreReadsAndWritesOnlyAtItsWaits) {
  const Lines lines;
  EXPECT_EQ(output_of(watch_stores, {1, 1, 16}, 3, lines.map.get(), lines.values.data()),
            (std::vector{1, 20, 30}));
}

/// Two sums of 32 products of ones, in a group each. The inputs become twos between the waits.
__global__ void watch_sums(int* seen) {
  u8* const shared = aligned_shared();
  const auto fill = [&](u8 value) {
    __syncthreads();
    for (u32 i = threadIdx.x; i < 2048; i += 128) shared[i] = value;
    __syncthreads();
  };
  const ptx::SharedMatrix input(shared, 32, 0);
  int d[2][2][2] = {};
  const auto look = [&] {
    if (threadIdx.x != 77) return;
    *seen++ = d[0][1][1];
    *seen++ = d[1][1][1];
  };
  fill(1);
  ptx::wgmma_fence();
  for (auto& sums : d) {
    ptx::wgmma<u8, u8, false, false>(sums, input, input, true);
    ptx::wgmma_commit();
  }
  look();
  ptx::wgmma_wait<1>();
  look();
  fill(2);
  ptx::wgmma_wait<0>();
  look();
}

TEST(WgmmaHazard, EachGroupRunsAtItsWait) {
  EXPECT_EQ(output_of(watch_sums, {1, 128, alignment_slack + 2048}, 6),
            (std::vector{-1, -1, 32, -1, 32, 128}));
}

__global__ void find_alignment(u32* offset) { *offset = ptx::shared_address(dynamic_shared()) % 1024; }

TEST(DynamicShared, IsAlignedToNoMoreThanItPromises) {
  for (const size_t bytes : {0, 100, 200000}) EXPECT_EQ(output_of(find_alignment, {1, 1, bytes}, 1)[0], 128U);
}

}  // namespace
}  // namespace inlay::test
