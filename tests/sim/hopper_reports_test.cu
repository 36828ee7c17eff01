// Misuses of mbarrier, TMA, wgmma and setmaxnreg that end a launch, and what is said of each.

#include <inlay/sim/order.hpp>

#include "common.hpp"
#include "ptx/hopper.cuh"

namespace inlay::test {
namespace {

constexpr size_t shared_size = alignment_slack + 8192;

__global__ void call_body(void (*body)(const void*), const void* closure) { body(closure); }

std::string report_of_call(unsigned threads, void (*body)(const void*), const void* closure) {
  sim::set_order(sim::Order::forward);
  return error_of(call_body, {1, threads, shared_size}, body, closure);
}

/// What a block of threads that each run `body` is told.
template <class Body>
std::string report_for(unsigned threads, const Body& body) {
  return report_of_call(
      threads, [](const void* closure) { (*static_cast<const Body*>(closure))(); }, &body);
}

void expect_part(const std::string& report, const char* part) { EXPECT_CONTAINS(report, part); }

ptx::Mbarrier* barrier_at(size_t offset = 8) {
  return reinterpret_cast<ptx::Mbarrier*>(dynamic_shared() + offset);
}

/// The same for one thread, after barrier_at() has been set up for one arrival.
template <class Body>
std::string report_with_barrier(const Body& body) {
  return report_for(1, [&] {
    ptx::mbarrier_init(barrier_at(), 1);
    body();
  });
}

TEST(MbarrierReport, ADeadlockGivesTheCounts) {
  const auto body = [] {
    if (threadIdx.x == 0) ptx::mbarrier_init(barrier_at(), 3);
    __syncthreads();
    if (threadIdx.x == 0) ptx::mbarrier_arrive_expecting(barrier_at(), 48);
    if (threadIdx.x < 2) ptx::mbarrier_wait(barrier_at(), 0);
  };
  EXPECT_EQ(report_for(3, body),
            "deadlock in block 0 (forward order): threads 0-1 wait at the mbarrier at offset 8 (phase 0 "
            "lacks 2 of 3 arrivals and 48 bytes); thread 2 exited");
}

TEST(MbarrierReport, AThreadThatSleepsThroughTwoPhases) {
  const auto body = [] {
    if (threadIdx.x == 0) ptx::mbarrier_init(barrier_at(), 1);
    __syncthreads();
    if (threadIdx.x == 1) return ptx::mbarrier_wait(barrier_at(), 0);
    ptx::mbarrier_arrive(barrier_at());
    ptx::mbarrier_arrive(barrier_at());
  };
  expect_part(report_for(2, body), "thread 1 waits at the mbarrier at offset 8 (phase 2 lacks 1 of 1");
}

TEST(MbarrierReport, OutsideItsLife) {
  const char* dead = "the mbarrier at offset 8 is used before its init or after its invalidate";
  expect_part(report_for(1, [] { ptx::mbarrier_arrive(barrier_at()); }), dead);
  expect_part(report_with_barrier([] {
                ptx::mbarrier_invalidate(barrier_at());
                ptx::mbarrier_wait(barrier_at(), 1);
              }),
              dead);
  expect_part(report_with_barrier([] { ptx::mbarrier_init(barrier_at(), 1); }), "is initialised again");
  expect_part(report_with_barrier([] {
                dynamic_shared()[9] = 0;
                ptx::mbarrier_arrive(barrier_at());
              }),
              "was overwritten");
}

TEST(MbarrierReport, BadCounts) {
  expect_part(report_for(1, [] { ptx::mbarrier_init(barrier_at(), 0); }), "cannot count 0 arrivals");
  expect_part(report_for(1, [] { ptx::mbarrier_init(barrier_at(), 1 << 20); }), "cannot count 1048576");
  expect_part(report_with_barrier([] { ptx::mbarrier_wait(barrier_at(), 2); }), "parity is 0 or 1, not 2");
  expect_part(report_with_barrier([] { ptx::mbarrier_arrive_expecting(barrier_at(), 1 << 20); }),
              "cannot expect 1048576 more bytes");
  expect_part(report_with_barrier([] {
                ptx::mbarrier_arrive_expecting(barrier_at(), 16);
                ptx::mbarrier_arrive(barrier_at());
              }),
              "one arrival too many");
}

TEST(MbarrierReport, BadAddresses) {
  ptx::Mbarrier local{};
  expect_part(report_for(1, [&] { ptx::mbarrier_init(&local, 1); }), "is not in shared memory");
  expect_part(report_for(1, [] { ptx::mbarrier_init(barrier_at(4), 1); }), "is not aligned to 8 bytes");
  expect_part(report_for(1, [] { ptx::mbarrier_arrive(barrier_at(shared_size)); }), "which has only");
}

/// A swizzled box of 1,024 bytes, which is the whole tensor.
class TmaReport : public testing::Test {
 protected:
  DeviceArray<u8> memory_{std::vector<u8>(1024)};
  const TensorShape shape_{memory_.data(), 64, 8, 1, 128, 1024, 2, 64, 8, true, false};
  const DeviceMap map_{shape_};

  static std::string load(const TensorShape& shape, size_t offset = 0, int element = 0, u32 bytes = 1024) {
    const DeviceMap map(shape);
    return report_with_barrier([&] {
      ptx::mbarrier_arrive_expecting(barrier_at(), bytes);
      ptx::tma_load(aligned_shared() + offset, map.get(), {element, 0, 0}, barrier_at());
      ptx::mbarrier_wait(barrier_at(), 0);
    });
  }

  template <class Field>
  [[nodiscard]] TensorShape with(Field TensorShape::*field,
                                 typename detail::Identity<Field>::type value) const {
    TensorShape shape = shape_;
    shape.*field = value;
    return shape;
  }
};

TEST_F(TmaReport, BadShapes) {
  expect_part(load(shape_), "no error");
  expect_part(load(with(&TensorShape::data, memory_.data() + 8)), "is not aligned to 16 bytes");
  alignas(16) const u8 local[16] = {};
  expect_part(load(with(&TensorShape::data, local)), "is not in global memory");
  expect_part(load(with(&TensorShape::length, 0)), "length is 0");
  expect_part(load(with(&TensorShape::lines, 0)), "lines is 0");
  expect_part(load(with(&TensorShape::items, 0)), "items is 0");
  expect_part(load(with(&TensorShape::line_bytes, 136)), "line_bytes is 136");
  expect_part(load(with(&TensorShape::item_bytes, 1ULL << 40)), "item_bytes is 1099511627776");
  expect_part(load(with(&TensorShape::element_bytes, 3)), "element_bytes is 3");
  expect_part(load(with(&TensorShape::rounds_to_tf32, true)), "4 to round to TF32");
  expect_part(load(with(&TensorShape::box_lines, 257)), "box_lines is 257");
  expect_part(load(with(&TensorShape::box_length, 0)), "box_length is 0");
  expect_part(load(with(&TensorShape::box_length, 60)), "a multiple of 16 bytes");
  expect_part(load(with(&TensorShape::box_length, 32)), "128 bytes to swizzle");
}

TEST_F(TmaReport, BadPlaces) {
  expect_part(load(shape_, 128), "is not aligned to 1024 bytes");
  expect_part(load(with(&TensorShape::swizzles, false), 64), "is not aligned to 128 bytes");
  expect_part(load(with(&TensorShape::box_lines, 9), 7168), "takes 1152 bytes at offset 8064");
  expect_part(load(shape_, 0, 4), "starts at element 4");
  expect_part(report_for(1,
                         [&] {
                           ptx::tma_store(aligned_shared(), map_.get(), {0, -1, 0});
                         }),
              "a TMA store starts at (0, -1, 0)");
  expect_part(report_for(1, [&] { ptx::tma_store(memory_.data(), map_.get(), {}); }),
              "is not in shared memory");
}

TEST_F(TmaReport, TheWrongNumberOfBytes) {
  expect_part(load(shape_, 0, 0, 1040), "lacks 0 of 1 arrivals and 16 bytes");
  expect_part(load(shape_, 0, 0, 1008), "lacks 0 of 1 arrivals and -16 bytes");
}

TEST_F(TmaReport, ALoadLeftInFlight) {
  const auto start = [&] { ptx::tma_load(aligned_shared(), map_.get(), {}, barrier_at()); };
  expect_part(report_for(1, start), "is used before its init");
  expect_part(report_with_barrier(start),
              "block 0 (forward order) ended with a TMA load in flight to the mbarrier at offset 8");
  expect_part(report_with_barrier([&] {
                start();
                ptx::mbarrier_invalidate(barrier_at());
              }),
              "is invalidated while");
}

TEST_F(TmaReport, AStoreLeftInFlight) {
  const auto report = [&](bool commits, unsigned waiter) {
    return report_for(2, [&] {
      if (threadIdx.x == 0) ptx::tma_store(aligned_shared(), map_.get(), {});
      if (commits) ptx::tma_store_commit();
      if (threadIdx.x == waiter) ptx::tma_store_wait_read<0>();
    });
  };
  expect_part(report(true, 0), "no error");
  expect_part(report(true, 1), "ended with a TMA store that thread 0 has not committed and waited for");
  expect_part(report(false, 0), "ended with a TMA store");
}

/// A is at the start of aligned shared memory, and B `offset` bytes on.
template <int Count>
void start_product(float (&d)[2][Count], u32 offset = 0, u32 swizzle = 128) {
  ptx::wgmma<Half, Half, false, false>(d, {aligned_shared(), 128, 0}, {aligned_shared() + offset, swizzle, 0},
                                       true);
}

void finish_products() {
  ptx::wgmma_commit();
  ptx::wgmma_wait<0>();
}

/// Runs `body(sums)` between a fence and a wait.
template <class Body>
std::string report_of_products(const Body& body, unsigned threads = 128) {
  return report_for(threads, [&] {
    float d[2][4] = {};
    ptx::wgmma_fence();
    body(d);
    finish_products();
  });
}

TEST(WgmmaReport, NoFence) {
  const auto first = [] {
    float d[2][4] = {};
    start_product(d);
  };
  expect_part(report_for(128, first), "needs a wgmma_fence");
  const auto after_wait = [](auto& d) {
    start_product(d);
    finish_products();
    start_product(d);
  };
  expect_part(report_of_products(after_wait), "needs a wgmma_fence");
}

TEST(WgmmaReport, SumsUsedInFlight) {
  const auto write = [](auto& d) {
    start_product(d);
    if (threadIdx.x == 70) d[1][3] = 0;
  };
  expect_part(report_of_products(write), "were written while in flight");
  const auto narrow = [](auto& d) {
    start_product(d);
    start_product(reinterpret_cast<float(&)[2][2]>(d[1]));
  };
  expect_part(report_of_products(narrow), "overlap others that are in flight");
}

TEST(WgmmaReport, AProductLeftInFlight) {
  const auto uncommitted = [] {
    float d[2][4] = {};
    ptx::wgmma_fence();
    start_product(d);
    ptx::wgmma_wait<0>();
  };
  expect_part(report_for(128, uncommitted),
              "ended with a wgmma that warp 0 has not committed and waited for");
}

TEST(WgmmaReport, APartialWarpgroup) {
  const auto below = [](unsigned threads, unsigned block) {
    return report_of_products(
        [&](auto& d) {
          if (threadIdx.x < threads) start_product(d);
        },
        block);
  };
  expect_part(below(128, 160), "no error");
  expect_part(below(160, 160), "needs the whole warpgroup of threads 128-255, but the block has only 160");
  expect_part(below(96, 128), "warp 0 issued 1 wgmmas and warp 3 issued 0");
  expect_part(below(127, 128), "threads 96-126 wait at wgmma with");
}

TEST(WgmmaReport, ThreadsThatDisagree) {
  const auto from = [](unsigned thread) {
    return report_of_products([&](auto& d) { start_product(d, threadIdx.x < thread ? 0 : 32); });
  };
  expect_part(from(5), "lanes 0 and 5 disagree on wgmma's operands");
  expect_part(from(64), "warps 0 and 2 disagreeing on wgmma's operands");
  expect_part(report_for(128, [] { detail::sim::wgmma_wait(threadIdx.x == 9 ? 1 : 0); }),
              "lanes 0 and 9 disagree on the count of wgmma_wait");
}

TEST(WgmmaReport, BadInputs) {
  const auto at = [](u32 offset, u32 swizzle) {
    return report_of_products([&](auto& d) { start_product(d, offset, swizzle); });
  };
  expect_part(at(6144 + 96, 128), "no error");
  expect_part(at(8, 128), "is not aligned to 16 bytes");
  expect_part(at(128, 128), "wgmma's B starts 128 bytes past a multiple of 1024");
  expect_part(at(48, 64), "starts 48 bytes past a multiple of 512");
  expect_part(at(0, 16), "a swizzle of 16 bytes");
  expect_part(at(7168, 128), "the end of wgmma's B");
  const DeviceArray<u8> global(std::vector<u8>(8192));
  const auto with_a = [&](bool in_global, u32 box_bytes) {
    return report_of_products([&](auto& d) {
      const ptx::SharedMatrix a(in_global ? global.data() : aligned_shared(), 32, box_bytes);
      ptx::wgmma<Half, Half, true, false>(d, a, {aligned_shared(), 32, 0}, true);
    });
  };
  expect_part(with_a(true, 512), "is not in shared memory");
  expect_part(with_a(false, 520), "has boxes 520 bytes apart");
  expect_part(with_a(false, 4096), "the end of wgmma's A");
}

TEST(SetmaxnregReport, BadCalls) {
  const auto report = [](unsigned block, unsigned callers, int count) {
    return report_for(block, [&] {
      if (threadIdx.x < callers) detail::sim::set_register_count(count);
    });
  };
  expect_part(report(256, 128, 24), "no error");
  for (const int count : {16, 44, 264})
    expect_part(report(128, 128, count), "a multiple of 8 from 24 to 256");
  expect_part(report(128, 1, 40), "setmaxnreg needs all 32 lanes");
  expect_part(report(64, 64, 40), "needs the whole warpgroup");
}

}  // namespace
}  // namespace inlay::test
