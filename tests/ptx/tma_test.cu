// mbarrier, TMA and clusters against plain loops. The simulator and a GPU must both pass.

#include <cstring>
#include <inlay/ptx/cluster.cuh>
#include <random>

#include "hopper.cuh"

namespace inlay::test {
namespace {

using Mbarrier = Sm90aTest;
using TmaLoad = Sm90aTest;
using TmaStore = Sm90aTest;
using Bytes = std::vector<u8>;

/// In each round every thread writes a value and reads another warp's. The barrier is then set up anew.
__global__ void pass_values([[maybe_unused]] u32* totals) {
#if INLAY_HAS_SM90A
  __shared__ ptx::Mbarrier barrier;
  __shared__ u32 values[2][96];
  for (int life = 0; life < 2; ++life) {
    if (threadIdx.x == 0) ptx::mbarrier_init(&barrier, 96);
    __syncthreads();
    ptx::mbarrier_wait(&barrier, 1);  // the phase before the first is over
    for (u32 round = 0; round < 5; ++round) {
      values[round % 2][threadIdx.x] = threadIdx.x << round;
      ptx::mbarrier_arrive(&barrier);
      ptx::mbarrier_wait(&barrier, round % 2);
      totals[threadIdx.x] += values[round % 2][95 - threadIdx.x];
    }
    __syncthreads();
    if (threadIdx.x == 0) ptx::mbarrier_invalidate(&barrier);
  }
#endif
}

TEST_F(Mbarrier, OrdersThreadsPhaseByPhase) {
  const DeviceArray<u32> totals(std::vector<u32>(96));
  launch(pass_values, {1, 96}, totals.data());
  const auto found = totals.to_host();
  for (u32 i = 0; i < 96; ++i) ASSERT_EQ(found[i], 2 * 31 * (95 - i)) << "thread " << i;
}

Bytes random_bytes(size_t count, unsigned seed) {
  std::minstd_rand generator(seed);
  Bytes bytes(count);
  for (u8& byte : bytes) byte = static_cast<u8>(generator() % 255 + 1);
  return bytes;
}

/// Three items of 11 lines, with at least 16 bytes of padding after each line and more after each item.
TensorShape padded_shape(u32 element_bytes, u32 length, u32 box_bytes, u32 box_lines, bool swizzles) {
  const detail::u64 line_bytes = (size_t{length} * element_bytes + 31) / 16 * 16;
  return {nullptr,
          length,
          11,
          3,
          line_bytes,
          11 * line_bytes + 32,
          element_bytes,
          box_bytes / element_bytes,
          box_lines,
          swizzles,
          false};
}

u32 box_bytes(const TensorShape& shape) { return shape.box_length * shape.box_lines * shape.element_bytes; }

/// Calls visit(offset in shared memory, offset in the tensor) for each byte of the box that is in the tensor.
template <class Visit>
void for_each_byte(const TensorShape& shape, ptx::Corner at, Visit visit) {
  const long line = long{shape.box_length} * shape.element_bytes;
  for (long i = 0; i < box_bytes(shape); ++i) {
    const long x = long{at.element} * shape.element_bytes + i % line;
    const long y = at.line + i / line;
    if (x < 0 || x >= long{shape.length} * shape.element_bytes || y < 0 || y >= shape.lines) continue;
    if (at.item < 0 || at.item >= long{shape.items}) continue;
    visit(shape.swizzles ? swizzled_offset(i, 128) : i,
          at.item * shape.item_bytes + y * shape.line_bytes + x);
  }
}

testing::Message describe(const TensorShape& shape, ptx::Corner at) {
  return testing::Message() << shape.length << " elements of " << shape.element_bytes << " bytes, box "
                            << shape.box_length << " x " << shape.box_lines
                            << (shape.swizzles ? " swizzled" : "") << " at " << at.element << ", " << at.line
                            << ", " << at.item;
}

/// The load starts before its bytes are expected. An unswizzled box lies at an odd multiple of 128 bytes.
__global__ void load_box([[maybe_unused]] u8* out, [[maybe_unused]] const TensorMap* map,
                         [[maybe_unused]] ptx::Corner at, [[maybe_unused]] u32 bytes,
                         [[maybe_unused]] bool swizzles) {
#if INLAY_HAS_SM90A
  __shared__ ptx::Mbarrier barrier;
  u8* const box = aligned_shared() + (swizzles ? 0 : 128);
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&barrier, 1);
    ptx::mbarrier_init_fence();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::tensor_map_acquire(map);
    ptx::tensor_map_prefetch(map);
    ptx::tma_load(box, map, at, &barrier);
    ptx::mbarrier_arrive_expecting(&barrier, bytes);
  }
  ptx::mbarrier_wait(&barrier, 0);
  for (u32 i = threadIdx.x; i < bytes; i += blockDim.x) out[i] = box[i];
#endif
}

Bytes loaded(TensorShape shape, const Bytes& tensor, ptx::Corner at) {
  const DeviceArray<u8> memory(tensor);
  shape.data = memory.data();
  const DeviceMap map(shape);
  const DeviceArray<u8> out(Bytes(box_bytes(shape), 1));
  launch(load_box, {1, 64, 1024 + out.size()}, out.data(), map.get(), at, box_bytes(shape), shape.swizzles);
  return out.to_host();
}

/// The tensor ends where its allocation does.
void check_load(const TensorShape& shape, ptx::Corner at) {
  const Bytes tensor =
      random_bytes((shape.items - 1) * shape.item_bytes + (shape.lines - 1) * shape.line_bytes +
                       size_t{shape.length} * shape.element_bytes,
                   1);
  Bytes expected(box_bytes(shape));
  for_each_byte(shape, at, [&](size_t shared, size_t global) { expected[shared] = tensor[global]; });
  EXPECT_EQ(loaded(shape, tensor, at), expected) << describe(shape, at);
}

void check_loads(u32 box_line_bytes, u32 box_lines, bool swizzles) {
  for (const int size : {1, 2, 4, 8}) {
    const TensorShape shape = padded_shape(size, 168 / size + 1, box_line_bytes, box_lines, swizzles);
    const int chunk = 16 / size;
    for (const ptx::Corner at : {ptx::Corner{0, 0, 0},
                                 {chunk, 1, 1},
                                 {9 * chunk, 7, 2},
                                 {-chunk, -2, 1},
                                 {11 * chunk, 0, 0},
                                 {0, 11, 0},
                                 {0, 0, 3},
                                 {0, 0, -1}}) {
      check_load(shape, at);
    }
  }
}

TEST_F(TmaLoad, FillsTheEdgesWithZeros) { check_loads(48, 5, false); }
TEST_F(TmaLoad, Swizzles) { check_loads(128, 10, true); }
TEST_F(TmaLoad, TakesABoxLargerThanTheTensor) { check_load(padded_shape(1, 3, 256, 256, false), {0, 0, 2}); }

TEST_F(TmaLoad, TakesItemsThatInterleaveOrCoincide) {
  for (const u32 item_bytes : {32, 0})
    check_load({nullptr, 16, 5, 3, 96, item_bytes, 2, 16, 8, false, false}, {0, 1, 2});
}

std::vector<u32> rounded(std::vector<u32> words) {
  Bytes bytes(4 * words.size());
  std::memcpy(bytes.data(), words.data(), bytes.size());
  const auto length = static_cast<u32>(words.size());
  bytes = loaded({nullptr, length, 1, 1, bytes.size(), bytes.size(), 4, length, 1, false, true}, bytes, {});
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

TEST_F(TmaLoad, RoundsToTheNearestTFloat32) {
  EXPECT_EQ(rounded({0x3f800fff, 0x3f801001, 0xbf801001, 0x3fffffff}),
            (std::vector<u32>{0x3f800000, 0x3f802000, 0xbf802000, 0x40000000}));
}

TEST_F(TmaLoad, RoundsTiesToEven) {
  EXPECT_EQ(rounded({0x3f801000, 0x3f803000, 0xbf801000, 0xbf803000}),
            (std::vector<u32>{0x3f800000, 0x3f804000, 0xbf800000, 0xbf804000}));
}

TEST_F(TmaLoad, RoundsAtTheEndsOfTheRange) {
  EXPECT_EQ(rounded({0x00003001, 0x80000000, 0x7f7fffff, 0xff800000}),
            (std::vector<u32>{0x00004000, 0x80000000, 0x7f800000, 0xff800000}));
}

TEST_F(TmaLoad, RoundingKeepsNan) {
  for (const u32 word : rounded({0x7fc00000, 0x7fffffff, 0xffffffff, 0x7f800001})) {
    EXPECT_GT(word & 0x7fffffff, 0x7f800000U);
  }
}

/// Reuses the box as soon as the store has read it.
__global__ void store_box([[maybe_unused]] const u8* in, [[maybe_unused]] const TensorMap* map,
                          [[maybe_unused]] ptx::Corner at, [[maybe_unused]] u32 bytes) {
#if INLAY_HAS_SM90A
  u8* const box = aligned_shared();
  for (u32 i = threadIdx.x; i < bytes; i += blockDim.x) box[i] = in[i];
  ptx::async_proxy_fence();
  __syncthreads();
  if (threadIdx.x == 0) {
    ptx::tensor_map_acquire(map);
    ptx::tma_store(box, map, at);
    ptx::tma_store_commit();
    ptx::tma_store_wait_read<0>();
  }
  __syncthreads();
  for (u32 i = threadIdx.x; i < bytes; i += blockDim.x) box[i] = 0;
#endif
}

/// Every byte around the tensor's lines, rounded up to 16 bytes, and one more item, must stay as it was.
void check_store(TensorShape shape, ptx::Corner at) {
  const Bytes box = random_bytes(box_bytes(shape), 2);
  Bytes expected = random_bytes((shape.items + 1) * shape.item_bytes, 3);
  const DeviceArray<u8> in(box);
  const DeviceArray<u8> tensor(expected);
  shape.data = tensor.data();
  const DeviceMap map(shape);
  launch(store_box, {1, 64, alignment_slack + box.size()}, in.data(), map.get(), at, box_bytes(shape));
  shape.length = detail::round_up(shape.length, 16 / shape.element_bytes);
  for_each_byte(shape, at, [&](size_t shared, size_t global) { expected[global] = box[shared]; });
  const Bytes found = tensor.to_host();
  std::string wrong;
  for (size_t i = 0; i < found.size() && wrong.size() < 200; ++i) {
    if (found[i] == expected[i]) continue;
    const size_t in_item = i % shape.item_bytes;
    wrong += " " + std::to_string(in_item / shape.line_bytes) + ":" +
             std::to_string(in_item % shape.line_bytes) + "=" + std::to_string(found[i]);
  }
  EXPECT_EQ(wrong, "") << "These are line:byte=value, for " << describe(shape, at);
}

TEST_F(TmaStore, ClipsToTheTensor) {
  for (const int size : {1, 2, 4, 8}) {
    const int chunk = 16 / size;
    for (const ptx::Corner at : {ptx::Corner{0, 0, 0},
                                 {chunk, 1, 1},
                                 {9 * chunk, 7, 2},
                                 {11 * chunk, 0, 0},
                                 {0, 11, 0},
                                 {0, 0, 3}}) {
      check_store(padded_shape(size, 11 * chunk, 48, 5, false), at);
      check_store(padded_shape(size, 11 * chunk, 128, 10, true), at);
    }
  }
}

TEST_F(TmaStore, WritesLinesUpToAMultipleOf16Bytes) {
  for (const int size : {1, 2, 4, 8}) {
    check_store(padded_shape(size, 32 / size + 1, 48, 5, false), {0, 0, 0});
    check_store(padded_shape(size, 48 / size - 1, 128, 10, true), {0, 0, 0});
  }
}

#if !defined(INLAY_SIMULATED)

using Cluster = Sm90aTest;

/// In each round, both blocks of a pair load one line for the two of them, into the same buffer.
__global__ void share_lines([[maybe_unused]] u8* out, [[maybe_unused]] const TensorMap* map) {
#if INLAY_HAS_SM90A
  __shared__ ptx::Mbarrier full;
  __shared__ ptx::Mbarrier empty;
  __shared__ __align__(128) u8 lines[256];
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&full, 1);
    ptx::mbarrier_init(&empty, ptx::cluster_size());
    ptx::mbarrier_init_fence();
    ptx::tensor_map_acquire(map);
  }
  ptx::cluster_sync();
  const int own = blockIdx.x % 2;
  for (int round = 0; round < 4; ++round) {
    if (threadIdx.x == 0) {
      ptx::mbarrier_wait(&empty, (round + 1) % 2);
      ptx::mbarrier_arrive_expecting(&full, sizeof(lines));
      ptx::tma_multicast(0b11, lines + 128 * own, map, {0, 2 * round + own, static_cast<int>(blockIdx.x / 2)},
                         &full);
    }
    ptx::mbarrier_wait(&full, round % 2);
    out[(blockIdx.x * 4 + round) * 256 + threadIdx.x] = lines[threadIdx.x];
    __syncthreads();
    if (threadIdx.x < 2) ptx::mbarrier_arrive_in(threadIdx.x, &empty);
  }
  ptx::cluster_sync();
#endif
}

TEST_F(Cluster, MulticastsToBothBlocks) {
  const Bytes tensor = random_bytes(3 * 1024, 4);
  const DeviceArray<u8> in(tensor);
  const DeviceMap map({in.data(), 128, 8, 3, 128, 1024, 1, 128, 1, false, false});
  const DeviceArray<u8> out(Bytes(6 * 1024));
  cudaLaunchAttribute pairs{};
  pairs.id = cudaLaunchAttributeClusterDimension;
  pairs.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{6, 256, 0, nullptr, &pairs, 1};
  ASSERT_EQ(cudaLaunchKernelEx(&config, share_lines, out.data(), map.get()), cudaSuccess);
  const Bytes found = out.to_host();
  for (size_t i = 0; i < found.size(); ++i)
    ASSERT_EQ(found[i], tensor[i / 2048 * 1024 + i % 1024]) << "byte " << i;
}

#endif

}  // namespace
}  // namespace inlay::test
