// CUDA's builtins. The simulator and a GPU must both pass.

#include "common.hpp"

namespace inlay::test {
namespace {

constexpr unsigned all = 0xffffffff;

__device__ int thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }

__global__ void number_threads(int* out) {
  const int block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
  const int before = block * blockDim.x * blockDim.y * blockDim.z + thread_rank();
  __syncthreads();
  out[before] += 1 + block * 1000 + thread_rank();
}

TEST(Indices, EveryThreadOfA3DGridRunsOnce) {
  EXPECT_EQ(output_of(number_threads, {dim3(2, 3, 4), dim3(5, 3, 7)}, size_t{24} * 105),
            tabulate<int>(24 * 105, [](int i) { return 1 + i / 105 * 1000 + i % 105; }));
}

__global__ void first_of_warp(int* out) { out[thread_rank()] = __shfl_sync(all, thread_rank(), 0); }

TEST(Indices, WarpsAreCutFromA3DBlockAlongXFirst) {
  EXPECT_EQ(output_of(first_of_warp, {1, dim3(5, 3, 7)}, 105),
            tabulate<int>(105, [](int i) { return i / 32 * 32; }));
}

/// The first `active` threads rotate their values three times. The others exit, at once or after one barrier.
__global__ void __launch_bounds__(1024) rotate(int* out, int active) {
  __shared__ int values[1024];
  const int rank = thread_rank();
  if (rank >= active && rank % 2 == 0) return;
  __syncthreads();
  if (rank >= active) return;
  int value = rank;
  for (int round = 0; round < 3; ++round) {
    values[rank] = value;
    __syncthreads();
    value = values[(rank + 1) % active];
    __syncthreads();
  }
  out[blockIdx.x * active + rank] = value;
}

void check_rotation(int threads, int active) {
  EXPECT_EQ(output_of(rotate, {3, threads}, size_t{3} * active, active),
            tabulate<int>(3 * active, [&](int i) { return (i + 3) % active; }))
      << active << " of " << threads << " threads";
}

TEST(Barriers, HoldAtAnyBlockSize) {
  for (const int threads : {1, 7, 32, 33, 100, 1024}) check_rotation(threads, threads);
}

TEST(Barriers, DoNotWaitForThreadsThatExited) {
  for (const int active : {1, 20, 32, 45, 64}) check_rotation(150, active);
}

/// Each pair of warps has its own barrier, and rotates a different number of times.
__global__ void rotate_in_pairs(int* out) {
  __shared__ int values[192];
  const int rank = thread_rank();
  const int pair = rank / 64;
  const int size = blockDim.x - pair * 64 < 64 ? blockDim.x - pair * 64 : 64;
  int value = rank;
  for (int round = 0; round <= pair; ++round) {
    values[rank] = value;
    __barrier_sync_count(1 + pair, 64);
    value = values[pair * 64 + (rank % 64 + 1) % size];
    __barrier_sync_count(1 + pair, 64);
  }
  out[rank] = value;
}

TEST(Barriers, NamedOnesAreIndependentAndCountAPartialWarpAsWhole) {
  EXPECT_EQ(output_of(rotate_in_pairs, {1, 168}, 168), tabulate<int>(168, [](int i) {
              return i / 64 * 64 + (i % 64 + i / 64 + 1) % (i < 128 ? 64 : 40);
            }));
}

/// Each group of 8 lanes works under its own mask, a different number of times.
__global__ void rotate_in_groups(int* out) {
  __shared__ int values[64];
  const int rank = thread_rank();
  const unsigned mask = 0xffU << (rank % 32 / 8 * 8);
  int value = rank;
  for (int round = 0; round <= rank / 8; ++round) {
    values[rank] = __shfl_sync(mask, value, rank + 1, 8);
    __syncwarp(mask);
    value = values[rank / 8 * 8 + (rank + 1) % 8];
    __syncwarp(mask);
  }
  out[rank] = value;
}

TEST(Warps, GroupsOfLanesGoTheirOwnWays) {
  EXPECT_EQ(output_of(rotate_in_groups, {1, 64}, 64),
            tabulate<int>(64, [](int i) { return i / 8 * 8 + (i + 2 * (i / 8 + 1)) % 8; }));
}

template <class T>
__global__ void shuffle_four_ways(T* out, T unit, int operand, int width) {
  const int lane = thread_rank();
  const T value = unit * static_cast<T>(lane);
  out[lane] = __shfl_sync(all, value, operand, width);
  out[32 + lane] = __shfl_up_sync(all, value, operand, width);
  out[64 + lane] = __shfl_down_sync(all, value, operand, width);
  out[96 + lane] = __shfl_xor_sync(all, value, operand, width);
}

template <class T>
void check_shuffles(T unit) {
  for (const int width : {1, 2, 8, 32}) {
    for (const int operand : {0, 1, 5, 8, 19, 31}) {
      const auto expected = tabulate<T>(128, [&](int i) {
        const int lane = i % 32;
        const int sources[] = {lane - lane % width + operand % width,
                               lane % width < operand ? lane : lane - operand,
                               lane % width + operand >= width ? lane : lane + operand,
                               (lane ^ operand) / width > lane / width ? lane : lane ^ operand};
        const int source = sources[i / 32];
        return unit * static_cast<T>(source);
      });
      EXPECT_EQ(output_of(shuffle_four_ways<T>, {1, 32}, 128, unit, operand, width), expected)
          << "operand " << operand << ", width " << width;
    }
  }
}

TEST(Warps, Shuffle32Bits) {
  check_shuffles(-3);
  check_shuffles(0.1f);
}

TEST(Warps, Shuffle64Bits) {
  check_shuffles(0x100000003LL);
  check_shuffles(0.1);
}

__global__ void vote(unsigned* out) {
  const int rank = thread_rank();
  if (rank == 3) return;
  out[rank] = __ballot_sync(all, rank % 3 == 0 ? 1 : 0);
  out[40 + rank] = __any_sync(all, rank == 35 ? 1 : 0) != 0 ? 1 : 0;
  out[80 + rank] = __all_sync(all, rank != 35 ? 1 : 0) != 0 ? 1 : 0;
}

TEST(Warps, VotesLeaveOutLanesThatExitedOrNeverExisted) {
  const auto expected = tabulate<unsigned>(120, [](int i) -> unsigned {
    const unsigned results[3][2] = {{0x49249241, 0x92}, {0, 1}, {1, 0}};
    return i % 40 == 3 ? 0 : results[i / 40][i % 40 / 32];
  });
  EXPECT_EQ(output_of(vote, {1, 40}, 120), expected);
}

enum Space { neither, shared, global };

__device__ int space_of(const void* pointer) {
  return (__isShared(pointer) != 0 ? shared : 0) + (__isGlobal(pointer) != 0 ? global : 0);
}

__global__ void classify(int* out) {
  __shared__ int fixed[4];
  int local[4] = {};
  out[0] = space_of(&fixed[3]);
  out[1] = space_of(dynamic_shared() + 99);
  out[2] = space_of(out);
  out[3] = space_of(&local[1]);
}

TEST(Spaces, AreToldApart) {
  EXPECT_EQ(output_of(classify, {1, 1, 100}, 4), (std::vector<int>{shared, shared, global, neither}));
}

}  // namespace
}  // namespace inlay::test
