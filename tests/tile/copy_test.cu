// Cooperative copies, at every alignment and past every edge.
#include <gtest/gtest.h>

#include <inlay/inlay.cuh>
#include <inlay/launch.cuh>
#include <numeric>

#include "support/device_array.hpp"

namespace inlay::test {
namespace {

constexpr int tile_rows = 32;
constexpr int tile_cols = 8;

struct Source {
  int rows;
  int cols;
  int leading;
  int offset;
};

/// Global memory, to a tile of shared memory, to floats in the other order.
template <class T, class Layout, int Threads>
__global__ void round_trip(const T* from, Source source, Layout layout, float* to) {
  const auto staged = matrix(dynamic_shared<T>(), layout);
  const auto run = [&](const auto& block) {
    copy_async(block, matrix(from + source.offset, source.rows, source.cols, source.leading), staged);
    copy_wait(block);
    copy(block, staged, matrix(to, row_major<tile_rows, tile_cols>()));
  };
  if constexpr (Threads == 0) {
    run(this_block());
  } else {
    run(this_block<Threads>());
  }
}

template <class T, int Threads, class Layout>
void check_source(const Layout& layout, const Source& source) {
  SCOPED_TRACE(testing::Message() << source.rows << " x " << source.cols << ", leading " << source.leading
                                  << ", offset " << source.offset);
  std::vector<T> values(source.offset + storage_size(col_major(source.rows, source.cols, source.leading)));
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = convert<T>(1 + i % 127);
  const DeviceArray<T> from(values);
  const DeviceArray<float> to{std::vector<float>(std::size_t{tile_rows} * tile_cols, -1)};
  launch(round_trip<T, Layout, Threads>, {1, Threads == 0 ? 19 : Threads, sizeof(T) * storage_size(layout)},
         from.data(), source, layout, to.data());
  std::vector<float> expected(to.size());
  for (int i = 0; i < source.rows * source.cols; ++i) {
    const int row = i % source.rows;
    const int col = i / source.rows;
    expected[row * tile_cols + col] = convert<float>(values[source.offset + row + col * source.leading]);
  }
  EXPECT_EQ(to.to_host(), expected);
}

template <class T, int Threads, class Layout>
void check_layout(const Layout& layout) {
  for (const int rows : {0, 1, 17, 24, 32}) {
    for (const int cols : {0, 3, 8}) {
      for (const int leading : {rows, 33, 48}) {
        for (const int offset : {0, 1}) check_source<T, Threads>(layout, {rows, cols, leading, offset});
      }
    }
  }
}

TEST(Copy, Bytes) { check_layout<signed char, 32>(col_major<tile_rows, tile_cols>()); }
TEST(Copy, HalvesIntoASwizzledTile) {
  check_layout<Half, 24>(swizzled_col_major<Half, tile_rows, tile_cols>());
}
TEST(Copy, FloatsIntoTheOtherOrder) {
  check_layout<float, 64>(padded_row_major<float, tile_rows, tile_cols>());
}
TEST(Copy, DoublesInAnyBlock) { check_layout<double, 0>(padded_col_major<double, tile_rows, tile_cols>()); }

/// Each tile is read while the next is on its way.
__global__ void double_buffered(const float* from, int tiles, float* to) {
  const auto block = this_block<32>();
  const auto stages = batched(vector<64>(dynamic_shared<float>()), 2);
  const auto source = batched(vector<64>(from), tiles);
  copy_async(block, source[0], stages[0]);
  for (int i = 0; i < tiles; ++i) {
    copy_async(block, source[(i + 1) % tiles], stages[(i + 1) % 2]);
    copy_wait<1>(block);
    copy(block, stages[i % 2], batched(vector<64>(to + 63, -1), tiles, 64)[i]);
  }
  copy_wait(block);
}

TEST(Copy, AWaitMayLeaveTheLatestPending) {
  std::vector<float> values(320);
  std::iota(values.begin(), values.end(), 0.5F);
  const DeviceArray<float> from(values);
  const DeviceArray<float> to{std::vector<float>(values.size())};
  launch(double_buffered, {1, 32, 512}, from.data(), 5, to.data());
  const auto result = to.to_host();
  for (std::size_t i = 0; i < values.size(); ++i) EXPECT_EQ(result[i], values[i ^ 63U]) << i;
}

}  // namespace
}  // namespace inlay::test
