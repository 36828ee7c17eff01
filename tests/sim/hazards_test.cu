// A kernel that lacks a barrier or a wait must give a wrong result, and the right one with it.

#include <cmath>
#include <cstdlib>
#include <inlay/ptx/cp_async.cuh>
#include <inlay/ptx/ldmatrix.cuh>
#include <inlay/sim/order.hpp>
#include <set>

#include "common.hpp"

namespace inlay::test {
namespace {

namespace ptx = detail::ptx;
using sim::Order;

constexpr Order fixed_orders[] = {Order::forward, Order::reverse, Order::random};

/// `kernel(out, true)` must be right in every order, and `kernel(out, false)` wrong in every one.
void expect_caught(void (*kernel)(int*, bool), int threads, const std::vector<int>& right) {
  for (const Order order : fixed_orders) {
    sim::set_order(order);
    EXPECT_EQ(output_of(kernel, {1, threads, 512}, right.size(), true), right);
    EXPECT_NE(output_of(kernel, {1, threads, 512}, right.size(), false), right);
  }
}

__global__ void read_other_warp(int* out, bool sync) {
  int* const values = dynamic_shared<int>();
  values[threadIdx.x] = threadIdx.x;
  __syncwarp();
  if (sync) __syncthreads();
  out[threadIdx.x] = values[threadIdx.x ^ 32];
}

TEST(Hazards, MissingBarrierBeforeARead) {
  expect_caught(read_other_warp, 64, tabulate<int>(64, [](int i) { return i ^ 32; }));
}

/// Shuffles come between the read and the write, so only a warp that runs far ahead shows the fault.
__global__ void overwrite_other_warp(int* out, bool sync) {
  int* const values = dynamic_shared<int>();
  values[threadIdx.x] = threadIdx.x;
  __syncthreads();
  int value = values[threadIdx.x ^ 32];
  for (int i = 0; i < 10; ++i) value = __shfl_xor_sync(~0U, value, 1);
  if (sync) __syncthreads();
  values[threadIdx.x] = 0;
  out[threadIdx.x] = value;
}

TEST(Hazards, MissingBarrierBeforeAWrite) {
  expect_caught(overwrite_other_warp, 64, tabulate<int>(64, [](int i) { return i ^ 32; }));
}

__global__ void read_other_lane(int* out, bool sync) {
  int* const values = dynamic_shared<int>();
  values[threadIdx.x] = threadIdx.x;
  if (sync) __syncwarp();
  out[threadIdx.x] = values[threadIdx.x ^ 1];
}

TEST(Hazards, MissingSyncwarp) {
  expect_caught(read_other_lane, 32, tabulate<int>(32, [](int i) { return i ^ 1; }));
}

__global__ void load_matrix(int* out, bool sync) {
  int* const values = dynamic_shared<int>();
  values[threadIdx.x] = threadIdx.x;
  if (sync) __syncwarp();
  unsigned words[1];
  ptx::ldmatrix<false>(words, values + (7 - size_t{threadIdx.x} % 8) * 4);
  out[threadIdx.x] = static_cast<int>(words[0]);
}

TEST(Hazards, MissingSyncwarpBeforeLdmatrix) {
  expect_caught(load_matrix, 32, tabulate<int>(32, [](int i) { return (7 - i / 4) * 4 + i % 4; }));
}

/// Notes what three destinations hold after each step. The source is out[0].
__global__ void watch_copies(int* out) {
  int* const values = dynamic_shared<int>();
  int* seen = out + 1;
  const auto look = [&] {
    for (int i = 0; i < 3; ++i) *seen++ = values[i];
  };
  out[0] = 7;
  values[0] = values[1] = values[2] = 0;
  for (int i = 0; i < 3; ++i) {
    ptx::cp_async<4>(values + i, out);
    if (i < 2) ptx::cp_async_commit();
  }
  __syncthreads();
  look();
  ptx::cp_async_wait<1>();
  look();
  ptx::cp_async_wait<0>();
  look();
  ptx::cp_async_commit();
  ptx::cp_async_commit();
  ptx::cp_async_wait<1>();
  look();
}

TEST(Hazards, ACopyIsGarbageUntilItsGroupIsCommittedAndAwaited) {
  EXPECT_EQ(output_of(watch_copies, {1, 1, 12}, 13),
            (std::vector{7, -1, -1, -1, 7, -1, -1, 7, 7, -1, 7, 7, 7}));
}

__global__ void read_others_copy(int* out, bool sync) {
  int* const values = dynamic_shared<int>();
  out[threadIdx.x] = threadIdx.x;
  ptx::cp_async<4>(values + threadIdx.x, out + threadIdx.x);
  ptx::cp_async_commit();
  __syncthreads();
  ptx::cp_async_wait<0>();
  if (sync) __syncthreads();
  out[threadIdx.x] = values[threadIdx.x ^ 32];
}

TEST(Hazards, AWaitCoversOnlyTheThreadsOwnCopies) {
  expect_caught(read_others_copy, 64, tabulate<int>(64, [](int i) { return i ^ 32; }));
}

/// Leaves a copy in flight, which the next block must not receive.
__global__ void read_unwritten(double* out) {
  auto* const values = dynamic_shared<double>();
  ptx::cp_async_wait<0>();
  out[blockIdx.x] = values[1];
  ptx::cp_async<8>(values + 1, nullptr, false);
  ptx::cp_async_commit();
  values[1] = 1;
}

TEST(Hazards, EveryBlockFindsNanInDynamicSharedMemory) {
  for (const double value : output_of(read_unwritten, {3, 1, 16}, 3)) EXPECT_TRUE(std::isnan(value));
}

__global__ void read_absent_lane(float* out) { out[threadIdx.x] = __shfl_down_sync(~0U, 1.f, 1); }

TEST(Hazards, AShuffleFromAnAbsentLaneGivesNan) {
  const auto values = output_of(read_absent_lane, {1, 2}, 2);
  EXPECT_EQ(values[0], 1);
  EXPECT_TRUE(std::isnan(values[1]));
}

/// out[0] counts the threads, and the rest lists them as they run.
__global__ void sign_in(int* out) { out[++out[0]] = blockIdx.x * blockDim.x + threadIdx.x; }

std::vector<int> order_of_threads(int blocks) {
  const auto list = output_of(sign_in, {blocks, 70}, 1 + size_t{70} * blocks);
  return {list.begin() + 1, list.end()};
}

const auto ascending = [](int count) { return tabulate<int>(count, [](int i) { return i; }); };
const auto descending = [](int count) { return tabulate<int>(count, [&](int i) { return count - 1 - i; }); };

TEST(Orders, CanBePinned) {
  sim::set_order(Order::forward);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(order_of_threads(2), ascending(140));
  sim::set_order(Order::reverse);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(order_of_threads(2), descending(140));
}

TEST(Orders, RandomOnesFollowTheSeed) {
  sim::set_order(Order::random, 1);
  const auto first = order_of_threads(1);
  EXPECT_TRUE(std::is_permutation(first.begin(), first.end(), ascending(70).begin()));
  EXPECT_NE(order_of_threads(1), first);
  sim::set_order(Order::random, 9);
  EXPECT_NE(order_of_threads(1), first);
  sim::set_order(Order::random, 1);
  EXPECT_EQ(order_of_threads(1), first);
}

/// Sets INLAY_SIM_ORDER for one test.
class OrderVariable : public testing::Test {
 protected:
  static void set(const char* value) { setenv("INLAY_SIM_ORDER", value, 1); }
  void SetUp() override {
    if (const char* value = std::getenv("INLAY_SIM_ORDER")) before_ = value;
  }
  void TearDown() override { set(before_.c_str()); }

 private:
  std::string before_;
};

TEST_F(OrderVariable, WithoutItAnyThreeLaunchesOrBlocksCoverAllOrders) {
  set("");
  const auto expect_all = [](const std::set<std::vector<int>>& seen) {
    EXPECT_EQ(seen.size(), 3U);
    EXPECT_EQ(seen.count(ascending(70)) + seen.count(descending(70)), 2U);
  };
  expect_all({order_of_threads(1), order_of_threads(1), order_of_threads(1)});
  const auto list = order_of_threads(3);
  const auto block = [&](int index) {
    return tabulate<int>(70, [&](int i) { return list[index * 70 + i] % 70; });
  };
  expect_all({block(0), block(1), block(2)});
}

TEST_F(OrderVariable, ReplacesOnlyTheVaryingOrder) {
  set("reverse");
  for (int round = 0; round < 3; ++round) EXPECT_EQ(order_of_threads(1), descending(70));
  sim::set_order(Order::forward);
  EXPECT_EQ(order_of_threads(1), ascending(70));
}

TEST_F(OrderVariable, AnUnknownValueIsRefused) {
  set("sideways");
  EXPECT_EQ(error_of(sign_in, {}, nullptr),
            "INLAY_SIM_ORDER is 'sideways': use forward, reverse, random or varying");
}

}  // namespace
}  // namespace inlay::test
