// Faults that end a launch, and what is said of each.

#include <inlay/ptx/cp_async.cuh>
#include <inlay/ptx/ldmatrix.cuh>
#include <inlay/ptx/mma.cuh>
#include <inlay/sim/order.hpp>
#include <numeric>

#include "common.hpp"

namespace inlay::test {
namespace {

namespace ptx = detail::ptx;

/// Fills a large frame, so that red zones left on a reused stack would trip it.
__global__ void healthy(int* out) {
  int local[256];
  std::iota(local, local + 256, static_cast<int>(threadIdx.x));
  __syncthreads();
  out[threadIdx.x] = __shfl_xor_sync(~0U, local[threadIdx.x], 1);
}

/// The report of a faulty kernel. The simulator must work afterwards.
template <class... Arguments>
std::string report_of(const Launch& config, void (*kernel)(Arguments...), Arguments... arguments) {
  sim::set_order(sim::Order::forward);
  std::string error = error_of(kernel, config, arguments...);
  EXPECT_EQ(output_of(healthy, {1, 160}, 160), tabulate<int>(160, [](int i) { return 2 * (i ^ 1); }));
  return error;
}

__global__ void scatter() {
  if (blockIdx.x == 0) return;
  if (threadIdx.x < 32) {
    __barrier_sync_count(3, 64);
  } else if (threadIdx.x == 40) {
    __shfl_sync(0x300, 1, 0);
  } else if (threadIdx.x < 96) {
    __syncthreads();
  }
}

TEST(Deadlock, SaysWhoWaitsAtWhat) {
  EXPECT_EQ(
      report_of({2, 128}, scatter),
      "deadlock in block 1 (forward order): threads 0-31 wait at barrier 3 for 64 threads; threads 32-39, "
      "41-95 wait at __syncthreads; thread 40 waits at __shfl_sync with mask 0x00000300; threads 96-127 "
      "exited");
}

__global__ void disagree_on_mask() { __syncwarp(threadIdx.x < 16 ? 0xffffffff : 0xfffffffe); }

TEST(Deadlock, LanesMustAgreeOnTheMask) {
  EXPECT_CONTAINS(report_of({1, 32}, disagree_on_mask),
                  "threads 16-31 wait at __syncwarp with mask 0xfffffffe");
}

TEST(Deadlock, CanHappenAnyNumberOfTimes) {
  for (int round = 0; round < 50; ++round) EXPECT_CONTAINS(report_of({2, 1024}, scatter), "deadlock");
}

__global__ void multiply(unsigned lanes, bool wait) {
  float d[4] = {};
  if (threadIdx.x < lanes) ptx::mma<Half, Half>(d, {0, 0, 0, 0}, {0, 0});
  if (wait) __syncthreads();
}

TEST(MissingLanes, InAPartialWarp) {
  EXPECT_EQ(report_of({1, 40}, multiply, 40U, false),
            "thread 39 of block 0 (forward order): mma.sync needs all 32 lanes, but lanes 0xffffff00 of warp "
            "1 have "
            "exited or lie outside the block");
}

TEST(MissingLanes, ThatExit) {
  EXPECT_CONTAINS(report_of({1, 32}, multiply, 31U, false), "lanes 0x80000000 of warp 0");
}

TEST(MissingLanes, ThatBranchAround) {
  EXPECT_CONTAINS(report_of({1, 32}, multiply, 8U, true), "threads 0-7 wait at mma.sync");
}

__global__ void load(size_t offset, size_t unused_offset) {
  unsigned words[1];
  ptx::ldmatrix<true>(words, dynamic_shared() + (threadIdx.x < 8 ? offset : unused_offset));
}

TEST(MissingLanes, AtLdmatrix) {
  EXPECT_CONTAINS(report_of({1, 8, 16}, load, size_t{0}, size_t{0}), "ldmatrix.x1.trans needs all 32 lanes");
}

TEST(Addresses, OfLdmatrix) {
  const auto report = [](size_t offset, size_t unused) {
    return report_of({1, 32, 40}, load, offset, unused);
  };
  EXPECT_EQ(report(16, 0), "no error");
  EXPECT_CONTAINS(report(8, 0), "is not aligned to 16 bytes");
  EXPECT_CONTAINS(report(32, 0), "takes 16 bytes at offset 32 of dynamic shared memory, which has only 40");
  EXPECT_CONTAINS(report(64, 0), "is not in shared memory");
  EXPECT_CONTAINS(report(0, 64), "thread 8 of block 0 (forward order): the unused row of ldmatrix");
}

enum Place { shared, global, stack };

__global__ void copy(char* memory, Place to, int to_offset, Place from, int from_offset) {
  __shared__ __align__(16) char fixed[32];
  alignas(16) char local[32] = {};
  char* const places[] = {fixed, memory, local};
  ptx::cp_async<8>(places[to] + to_offset, places[from] + from_offset);
}

TEST(Addresses, OfCpAsync) {
  const DeviceArray<char> memory(std::vector<char>(32));
  const auto expect = [&](auto to, int to_offset, auto from, int from_offset, const char* role,
                          const char* fault) {
    const std::string report = report_of({}, copy, memory.data(), to, to_offset, from, from_offset);
    EXPECT_CONTAINS(report, role);
    EXPECT_CONTAINS(report, fault);
  };
  EXPECT_EQ(report_of({}, copy, memory.data(), shared, 8, global, 24), "no error");
  expect(shared, 4, global, 0, "the destination of cp.async", "is not aligned to 8 bytes");
  expect(shared, 0, global, 4, "the source of cp.async", "is not aligned to 8 bytes");
  expect(global, 0, global, 0, "the destination of cp.async", "is not in shared memory");
  expect(stack, 0, global, 0, "the destination of cp.async", "is not in shared memory");
  expect(shared, 0, shared, 8, "the source of cp.async", "is not in global memory");
  expect(shared, 0, stack, 0, "the source of cp.async", "is not in global memory");
}

__global__ void named_barrier(unsigned id, unsigned first_count, unsigned other_count) {
  __barrier_sync_count(id, threadIdx.x < 32 ? first_count : other_count);
}

TEST(Operands, OfABarrier) {
  EXPECT_CONTAINS(report_of({1, 64}, named_barrier, 16U, 64U, 64U), "there is no barrier 16");
  EXPECT_CONTAINS(report_of({1, 40}, named_barrier, 1U, 40U, 40U),
                  "for 40 threads: it needs a positive multiple of 32");
  EXPECT_CONTAINS(report_of({1, 96}, named_barrier, 1U, 64U, 96U),
                  "barrier 1 was called for 96 threads while others wait at it for 64 threads");
}

__global__ void shuffle(unsigned mask, int width) { __shfl_xor_sync(mask, 1, 1, width); }

TEST(Operands, OfAShuffle) {
  EXPECT_CONTAINS(report_of({1, 32}, shuffle, 0xffffU, 32),
                  "lane 16 called __shfl_xor_sync with mask 0x0000ffff, which leaves it out");
  EXPECT_CONTAINS(report_of({1, 32}, shuffle, ~0U, 12), "__shfl_xor_sync was given the width 12");
}

__global__ void stop(bool by_throwing) {
  __syncthreads();
  if (threadIdx.y != 2 || blockIdx.y != 1) return;
  if (by_throwing) throw Error("thrown by the kernel");
  __trap();
}

TEST(Stopping, ByATrap) {
  EXPECT_EQ(report_of({dim3(1, 2), dim3(16, 4)}, stop, false),
            "thread (0, 2, 0) of block (0, 1, 0) (forward order): __trap() was called");
}

TEST(Stopping, ByAnException) {
  EXPECT_EQ(report_of({dim3(1, 2), dim3(16, 4)}, stop, true), "thrown by the kernel");
}

__global__ void nest() { launch(shuffle, {1, 32}, ~0U, 32); }

TEST(Misuse, ALaunchFromAKernel) { EXPECT_CONTAINS(report_of({}, nest), "a kernel cannot launch another"); }

TEST(Misuse, ABuiltinOutsideAKernel) {
  EXPECT_THROW(__syncthreads(), Error);
  EXPECT_THROW(dynamic_shared(), Error);
}

__global__ void write_shared(size_t index) { dynamic_shared()[index] = 1; }

__global__ void recurse(int depth) {
  volatile char frame[4000];
  frame[0] = 1;
  if (depth > 0) recurse(depth - 1);
  frame[1] = frame[0];
}

TEST(SanitizerDeathTest, SeesOneBytePastDynamicSharedMemory) {
  launch(write_shared, {1, 1, 100}, 99);
  EXPECT_DEATH(launch(write_shared, {1, 1, 100}, 100), "heap-buffer-overflow");
}

TEST(SanitizerDeathTest, SeesDynamicSharedMemoryThatWasNotAskedFor) {
  EXPECT_DEATH(launch(write_shared, {}, 0), "heap-buffer-overflow");
}

TEST(SanitizerDeathTest, SeesACopyPastItsSourceOrDestination) {
  const DeviceArray<char> memory(std::vector<char>(15));
  EXPECT_DEATH(launch(copy, {}, memory.data(), shared, 0, global, 8), "heap-buffer-overflow");
  EXPECT_DEATH(launch(copy, {}, memory.data(), shared, 32, global, 0), "global-buffer-overflow");
}

TEST(SanitizerDeathTest, SeesAStackOverflow) {
  launch(recurse, {}, 100);
  EXPECT_DEATH(launch(recurse, {}, 100000), "stack-overflow");
}

}  // namespace
}  // namespace inlay::test
