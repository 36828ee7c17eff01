// inlay::launch. The simulator and a GPU must both pass.

#include <cstdint>
#include <thread>

#include "common.hpp"

namespace inlay::test {
namespace {

struct Pair {
  char tag;
  double value;
};

__global__ void add(double* out, const __grid_constant__ Pair pair, long long integer, float counter) {
  counter += 1;
  __syncthreads();
  out[threadIdx.x] = pair.tag + pair.value + static_cast<double>(integer) + counter;
}

__global__ void nothing() {}

TEST(Launch, ConvertsArgumentsAndGivesEachThreadACopy) {
  EXPECT_EQ(output_of(add, {1, 40}, 40, Pair{1, 0.5}, -20, 300), std::vector(40, 282.5));
  EXPECT_EQ(error_of(nothing, {}), "no error");
}

__global__ void reverse_in_shared(int* out, int count) {
  __shared__ int offset;
  int* const values = dynamic_shared<int>();
  if (threadIdx.x == 0) offset = static_cast<int>(reinterpret_cast<std::uintptr_t>(values) % 128);
  for (int i = threadIdx.x; i < count; i += blockDim.x) values[i] = i;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += blockDim.x) out[i] = values[count - 1 - i] + offset;
}

void check_shared(int count) {
  EXPECT_EQ(output_of(reverse_in_shared, {1, 64, count * sizeof(int)}, count, count),
            tabulate<int>(count, [&](int i) { return count - 1 - i; }))
      << count * sizeof(int) << " bytes";
}

TEST(Launch, GivesAlignedSharedMemoryPastTheDefaultLimit) {
  for (const int count : {1, 12 * 1024, 15 * 1024, 3}) check_shared(count);
}

TEST(Launch, RefusesTooMuchSharedMemoryAndGivesAllThatItSaysItHas) {
  const std::string error = error_of(reverse_in_shared, {1, 64, 1000000}, nullptr, 0);
  const std::string start = "the launch needs 1000000 bytes of dynamic shared memory, but only ";
  ASSERT_EQ(error.substr(0, start.size()), start);
  const size_t available = std::stoul(error.substr(start.size()));
  EXPECT_CONTAINS(error_of(reverse_in_shared, {1, 64, available + 1}, nullptr, 0), "but only");
  EXPECT_CONTAINS(error_of(reverse_in_shared, {1, 64, size_t{1} << 32}, nullptr, 0),
                  "needs 4294967296 bytes");
  check_shared(static_cast<int>(available / sizeof(int)));
}

TEST(Launch, RefusesShapesThatNoGpuTakes) {
  EXPECT_CONTAINS(error_of(nothing, {1, 0}), "blocks of 0 x 1 x 1 threads");
  EXPECT_CONTAINS(error_of(nothing, {1, 1025}), "blocks of 1025 x 1 x 1 threads");
  EXPECT_CONTAINS(error_of(nothing, {1, dim3(32, 33)}), "blocks of 32 x 33 x 1 threads");
  EXPECT_CONTAINS(error_of(nothing, {1, dim3(1, 1, 65)}), "blocks of 1 x 1 x 65 threads");
  EXPECT_CONTAINS(error_of(nothing, {1, dim3(65536, 65536)}), "blocks of 65536 x 65536 x 1 threads");
  EXPECT_CONTAINS(error_of(nothing, {0, 1}), "a grid of 0 x 1 x 1 blocks");
  EXPECT_CONTAINS(error_of(nothing, {dim3(1, 65536), 1}), "a grid of 1 x 65536 x 1 blocks");
}

__global__ void number_blocks(int* out) { out[blockIdx.x] += blockIdx.x; }

TEST(Launch, RunsMoreThan65536Blocks) {
  EXPECT_EQ(output_of(number_blocks, {70000, 1}, 70000), tabulate<int>(70000, [](int i) { return i; }));
}

TEST(Launch, WorksFromSeveralHostThreads) {
  std::vector<std::thread> threads(4);
  int count = 0;
  for (std::thread& thread : threads) {
    thread = std::thread([own = count += 3500] {
      for (int round = 0; round < 10; ++round) check_shared(own);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

#if !defined(INLAY_SIMULATED)

__global__ void __launch_bounds__(32) bounded() {}

TEST(Launch, ReportsTheDriversRefusalOnce) {
  EXPECT_CONTAINS(error_of(bounded, {1, 64}), "cannot launch the kernel: ");
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

#endif

}  // namespace
}  // namespace inlay::test
