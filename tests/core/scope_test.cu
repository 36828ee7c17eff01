// Each scope's ranks, size and barrier, in flat and in three-dimensional blocks.
#include <gtest/gtest.h>

#include <inlay/core/scope.cuh>
#include <inlay/launch.cuh>
#include <vector>

#include "support/device_array.hpp"

namespace inlay::test {
namespace {

__device__ int thread_number() {
  return static_cast<int>((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

struct OneThread {
  __device__ static auto scope() { return this_thread(); }
};
template <int Lanes>
struct Group {
  __device__ static auto scope() { return this_group<Lanes>(); }
};
struct Warp {
  __device__ static auto scope() { return this_warp(); }
};
struct TwoWarps {
  __device__ static auto scope() { return this_warps<2>(1 + thread_number() / 64); }
};
struct AnyBlock {
  __device__ static auto scope() { return this_block(); }
};
struct Unsynced {
  __device__ static auto scope() { return unsynced(this_block<105>()); }
};
struct Team {
  __device__ static auto scope() { return this_team<7>(); }
};

struct Seen {
  int rank;
  int size;
  int passed;
};

/// Thread numbers go round each scope, a step at a time. The n-th scope takes n + 1 steps, so a barrier
/// that held other scopes' threads would be met unequally often.
template <class Who, bool Passes>
__global__ void look_around(Seen* seen) {
  __shared__ int slots[1024];
  const auto scope = Who::scope();
  const int me = thread_number();
  const int size = scope.size();
  int held = me;
  for (int step = 0; Passes && step <= me / size; ++step) {
    slots[me] = held;
    scope.sync();
    held = slots[me - scope.rank() + (scope.rank() + 1) % size];
    scope.sync();
  }
  seen[blockIdx.x * 1024 + me] = {scope.rank(), size, held};
}

template <class Who, bool Passes = true>
void check(int size, std::initializer_list<dim3> blocks) {
  constexpr size_t orders = 3;
  for (const dim3 block : blocks) {
    const DeviceArray out(std::vector<Seen>(orders * 1024));
    launch(look_around<Who, Passes>, {orders, block}, out.data());
    const auto seen = out.to_host();
    for (size_t order = 0; order < orders; ++order) {
      for (int me = 0; me < static_cast<int>(block.x * block.y * block.z); ++me) {
        const Seen& mine = seen[order * 1024 + me];
        const int steps = Passes ? me / size + 1 : 0;
        ASSERT_EQ(mine.rank, me % size) << "thread " << me;
        ASSERT_EQ(mine.size, size) << "thread " << me;
        ASSERT_EQ(mine.passed, me / size * size + (me + steps) % size) << "thread " << me;
      }
    }
  }
}

TEST(Scopes, Thread) { check<OneThread>(1, {dim3(5), dim3(2, 3, 2)}); }
TEST(Scopes, GroupOfTwo) { check<Group<2>>(2, {dim3(38), dim3(3, 2, 7)}); }
TEST(Scopes, GroupOfEight) { check<Group<8>>(8, {dim3(72), dim3(3, 4, 6)}); }
TEST(Scopes, Warp) { check<Warp>(32, {dim3(96), dim3(6, 4, 4)}); }
TEST(Scopes, Warps) { check<TwoWarps>(64, {dim3(192), dim3(12, 4, 4)}); }
TEST(Scopes, Block) {
  check<AnyBlock>(1, {dim3(1)});
  check<AnyBlock>(105, {dim3(105), dim3(5, 3, 7)});
  check<AnyBlock>(1024, {dim3(1024), dim3(4, 4, 64)});
}
TEST(Scopes, UnsyncedKeepsItsExplicitBarrier) { check<Unsynced>(105, {dim3(105), dim3(5, 3, 7)}); }
TEST(Scopes, Team) { check<Team, false>(7, {dim3(42), dim3(5, 3, 7)}); }

}  // namespace
}  // namespace inlay::test
