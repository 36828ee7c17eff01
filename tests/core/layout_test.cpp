// Layouts: their offsets, their storage, the runs that they promise, and their bank conflicts.
#include <gtest/gtest.h>

#include <functional>
#include <inlay/core/shared_layout.hpp>
#include <inlay/core/types.hpp>
#include <inlay/core/view.hpp>
#include <set>

namespace inlay {
namespace {

TEST(Strided, Offsets) {
  EXPECT_EQ((col_major<3, 4>()(2, 1)), 5);
  EXPECT_EQ((col_major<3, 4, 7>()(2, 1)), 9);
  EXPECT_EQ((row_major<3, 4>()(2, 1)), 9);
  EXPECT_EQ(row_major(3, Int<4>{}, 10)(2, 1), 21);
  EXPECT_EQ(strided(3, 4, -2, 0)(2, 1), -4);
}

TEST(Strided, OffsetsPass32Bits) {
  EXPECT_EQ(col_major(1 << 20, 1 << 20)(5, 1 << 19), (1LL << 39) + 5);
  EXPECT_EQ((row_major<1 << 20, 1 << 20>()(1 << 19, 5)), (1LL << 39) + 5);
  EXPECT_EQ(col_major(Int<2>{}, Int<2>{}, 4'000'000'000U)(1, 1), 4'000'000'001LL);
}

TEST(StorageSize, EndsAtTheLastElement) {
  static_assert(storage_size(col_major<3, 4>()) == 12);
  static_assert(storage_size(row_major<3, 4, 10>()) == 24);
  static_assert(storage_size(swizzled_row_major<Half, 8, 16>()) == 128);
  EXPECT_EQ(storage_size(col_major(0, 4, 9)), 0);
  EXPECT_EQ(storage_size(col_major(4, 0, 9)), 0);
  EXPECT_EQ(storage_size(col_major(1 << 20, 1 << 20)), 1LL << 40);
}

/// Any layout, so that the checks are compiled once.
struct Offsets {
  int rows;
  int cols;
  int run;
  std::function<long long(int, int)> at;
};

template <class Layout>
Offsets offsets(const Layout& layout) {
  return {layout.rows(), layout.cols(), detail::row_run_of<Layout>, layout};
}

void expect_runs(const Offsets& layout, int run) {
  ASSERT_EQ(layout.run, run);
  for (int col = 0; col < layout.cols; ++col) {
    for (int row = 0; row < layout.rows; ++row) {
      const long long start = layout.at(row / run * run, col);
      ASSERT_EQ(start % run, 0);
      ASSERT_EQ(layout.at(row, col), start + row % run);
    }
  }
}

/// Pieces of `bytes` from neighbouring columns, 128 bytes in all, take each of the 32 banks once.
void expect_no_conflict(const Offsets& layout, int element_bytes, int bytes) {
  const int columns = 128 / bytes;
  for (int first = 0; first + columns <= layout.cols; first += columns) {
    for (int row = 0; row < layout.rows; row += bytes / element_bytes) {
      std::set<long long> banks;
      for (int col = first; col < first + columns; ++col) {
        for (int word = 0; word < bytes / 4; ++word)
          banks.insert((layout.at(row, col) * element_bytes / 4 + word) % 32);
      }
      ASSERT_EQ(banks.size(), 32) << "at " << row << ", " << first;
    }
  }
}

/// TMA lays boxes `width` bytes tall end to end, then XORs an address's bits from 4 up with those from 7 up.
void expect_tma_pattern(const Offsets& layout, int element_bytes, int width) {
  std::set<long long> used;
  for (int col = 0; col < layout.cols; ++col) {
    for (int row = 0; row < layout.rows; ++row) {
      const int byte = row * element_bytes;
      const int plain = (byte / width * layout.cols + col) * width + byte % width;
      ASSERT_EQ(layout.at(row, col) * element_bytes, plain ^ (((plain >> 7) & (width / 16 - 1)) << 4));
      used.insert(layout.at(row, col));
    }
  }
  EXPECT_EQ(used.size(), layout.rows * layout.cols);
  EXPECT_EQ(*used.rbegin(), layout.rows * layout.cols - 1);
}

template <class T, int Rows, int Cols>
void check_swizzled(int width) {
  SCOPED_TRACE(testing::Message() << Rows << " x " << Cols << " of " << sizeof(T) << " bytes");
  for (const Offsets& layout : {offsets(swizzled_col_major<T, Rows, Cols>()),
                                offsets(detail::transpose(swizzled_row_major<T, Cols, Rows>()))}) {
    expect_tma_pattern(layout, sizeof(T), width);
    expect_runs(layout, 16 / sizeof(T));
    expect_no_conflict(layout, sizeof(T), 16);
  }
}

TEST(Swizzled, IsTheBijectionThatTmaKnows) {
  check_swizzled<Half, 16, 8>(32);
  check_swizzled<Half, 48, 24>(32);
  check_swizzled<Half, 32, 16>(64);
  check_swizzled<Half, 64, 16>(128);
  check_swizzled<Half, 192, 24>(128);
  check_swizzled<signed char, 192, 8>(64);
  check_swizzled<float, 64, 40>(128);
  check_swizzled<double, 4, 16>(32);
  check_swizzled<Complex<double>, 16, 8>(128);
}

TEST(Swizzled, AWindowPromisesOnlyTheRunsThatItKeeps) {
  Half storage[64 * 16];
  const auto whole = matrix(storage, swizzled_col_major<Half, 64, 16>());
  expect_runs(offsets(submatrix(whole, Int<16>{}, 3, 32, 8).layout()), 8);
  expect_runs(offsets(submatrix(whole, multiple_of<2>(6), 3, 32, 8).layout()), 2);
  expect_runs(offsets(submatrix(whole, 5, 3, 32, 8).layout()), 1);
}

TEST(Strided, PromisesTheRunsThatItsStridesAllow) {
  expect_runs(offsets(col_major<8, 3, 12>()), 4);
  expect_runs(offsets(col_major(8, 3, multiple_of<2>(10))), 2);
  expect_runs(offsets(col_major(8, 3, 16)), 1);
  expect_runs(offsets(row_major<8, 4>()), 1);
}

template <class T, int Rows>
void check_padded(int piece_bytes) {
  SCOPED_TRACE(testing::Message() << Rows << " rows of " << sizeof(T) << " bytes");
  constexpr int size = sizeof(T);
  for (const Offsets& layout : {offsets(padded_col_major<T, Rows, 16>()),
                                offsets(detail::transpose(padded_row_major<T, 16, Rows>()))}) {
    EXPECT_GE(layout.at(0, 1), Rows);
    EXPECT_LT(layout.at(0, 1), Rows + 2 * piece_bytes / size);
    expect_runs(layout, piece_bytes / size);
    expect_no_conflict(layout, size, piece_bytes);
  }
}

TEST(Padded, IsFreeOfBankConflicts) {
  check_padded<signed char, 128>(16);
  check_padded<Half, 1>(16);
  check_padded<Half, 27>(16);
  check_padded<Half, 64>(16);
  check_padded<float, 12>(16);
  check_padded<float, 32>(16);
  check_padded<double, 16>(32);
  check_padded<Complex<double>, 8>(64);
}

}  // namespace
}  // namespace inlay
