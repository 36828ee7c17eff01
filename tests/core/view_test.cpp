// Views and batches: which element each names, and what it knows of its pointer.
#include <gtest/gtest.h>

#include <cstdint>
#include <inlay/core/batch.hpp>
#include <inlay/core/shared_layout.hpp>
#include <numeric>
#include <type_traits>
#include <utility>
#include <vector>

namespace inlay {
namespace {

/// Each element of `data` holds its own offset.
class Views : public testing::Test {
 protected:
  Views() { std::iota(storage.begin(), storage.end(), 0.F); }

  std::vector<float> storage = std::vector<float>(1024);
  float* data = storage.data();
};

template <class V>
std::pair<int, int> shape(const V& view) {
  return {view.rows(), view.cols()};
}

template <class V>
constexpr int alignment_of(const V& /*view*/) {
  return V::alignment;
}

TEST_F(Views, AreColumnMajorByDefault) {
  EXPECT_EQ((matrix<3, 4>(data)(2, 1)), 5);
  EXPECT_EQ((matrix<3, 4>(data, 10)(2, 1)), 12);
  EXPECT_EQ(matrix(data, 3, 4)(2, 1), 5);
  EXPECT_EQ(matrix(data, 3, 4, 10)(2, 1), 12);
  EXPECT_EQ(vector<4>(data, 3)(2), 6);
  EXPECT_EQ(vector(data + 9, 4, -3)(2), 3);
  matrix(data, row_major(3, 4))(2, 1) = -1;
  EXPECT_EQ(storage[9], -1);
}

template <class V>
void check_slicing(const V& view) {
  const auto part = submatrix(view, 3, 2, 5, 4);
  const auto inner = submatrix(transposed(part), 1, 2, 3, 2);
  ASSERT_EQ(shape(part), std::pair(5, 4));
  ASSERT_EQ(shape(transposed(inner)), std::pair(2, 3));
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 3; ++j) {
      EXPECT_EQ(part(i, j), view(3 + i, 2 + j));
      EXPECT_EQ(inner(j, i), view(5 + i, 3 + j));
      EXPECT_EQ(transposed(inner)(i, j), view(5 + i, 3 + j));
    }
  }
}

TEST_F(Views, SliceAndTranspose) {
  check_slicing(matrix(data, 9, 7, 11));
  check_slicing(matrix(data, swizzled_row_major<float, 8, 32>()));
}

TEST_F(Views, ATransformKeepsThePositionsThatItWasGiven) {
  const auto marked =
      transformed(matrix(data, 9, 7), [](float x, int i, int j) { return x + 100 * i + 1e4 * j; });
  EXPECT_EQ(marked(2, 3), 29 + 200 + 3e4);
  check_slicing(marked);
  check_slicing(transformed(transposed(marked), [](double x, int i, int j) { return x * i - j; }));
}

TEST_F(Views, ConvertAndConjugateAsTheyAreRead) {
  EXPECT_EQ(static_cast<float>(converted<BFloat16>(vector(data, 1024))(259)), 260);
  const Complex<float> z{1, 2};
  EXPECT_EQ(conjugated(vector<1>(&z))(0), (Complex<float>{1, -2}));
  EXPECT_EQ(converted<double>(conjugated(vector<1>(&z)))(0), (Complex<double>{1, -2}));
  EXPECT_EQ(&conjugated(conjugated(vector<1>(&z)))(0), &z);
  EXPECT_EQ(&conjugated(vector<1>(data))(0), data);
}

TEST_F(Views, TilesAreClippedAtTheFarEdges) {
  const auto whole = matrix(data, 10, 7);
  EXPECT_EQ(shape(tile<4, 3>(whole, 1, 1)), std::pair(4, 3));
  EXPECT_EQ(shape(tile<4, 3>(whole, 2, 1)), std::pair(2, 3));
  EXPECT_EQ(shape(tile<4, 3>(whole, 2U, 2U)), std::pair(2, 1));
  EXPECT_EQ(shape(tile<16, 16>(matrix<10, 7>(data), 0, 0)), std::pair(10, 7));
  EXPECT_EQ(&(tile<4, 3>(whole, 2, 1)(1, 2)), &whole(9, 5));
}

TEST_F(Views, TilesThatDivideHaveCompileTimeExtents) {
  const auto part = tile<4, 8>(matrix(data, Int<12>{}, multiple_of<8>(16)), 2, 1);
  static_assert(std::is_same_v<decltype(part.rows()), Int<4>> &&
                std::is_same_v<decltype(part.cols()), Int<8>>);
  EXPECT_EQ(part(0, 0), 8 + 8 * 12);
}

TEST_F(Views, KeepOnlyTheAlignmentThatTheyCanProve) {
  const auto wide = aligned<16>(matrix<16, 8>(data, multiple_of<2>(18)));
  EXPECT_EQ(alignment_of(matrix<16, 8>(data)), 4);
  EXPECT_EQ(alignment_of(aligned<8>(transposed(in_global(wide)))), 16);
  EXPECT_EQ(alignment_of(submatrix(wide, Int<4>{}, Int<0>{}, 2, 2)), 16);
  EXPECT_EQ(alignment_of(submatrix(wide, Int<2>{}, Int<0>{}, 2, 2)), 8);
  EXPECT_EQ(alignment_of(submatrix(wide, 4, Int<0>{}, 2, 2)), 4);
  EXPECT_EQ(alignment_of(submatrix(wide, Int<4>{}, 1, 2, 2)), 8);
  EXPECT_EQ(alignment_of(tile<4, 2>(wide, 1, 1)), 16);
  EXPECT_EQ(alignment_of(tile<4, 3>(wide, 1, 1)), 8);
  EXPECT_EQ(alignment_of(batched(wide, 2, Int<144>{})[1]), 16);
  EXPECT_EQ(alignment_of(batched(wide, 2, multiple_of<2>(146))[1]), 8);
  EXPECT_EQ(alignment_of(batched(wide, 2, 144)[1]), 4);
}

TEST_F(Views, OffsetsPass32Bits) {
  const auto distance = [&](const float* to) {
    return (reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(data)) / sizeof(float);
  };
  const auto huge = matrix(data, 1 << 20, 1 << 20);
  EXPECT_EQ(distance(huge.address(3, 1 << 13)), (1ULL << 33) + 3);
  EXPECT_EQ(distance(submatrix(transposed(huge), 1 << 13, 3, 2, 2).data()), (1ULL << 33) + 3);
  EXPECT_EQ(distance(tile<8, 8>(huge, 1, 1 << 10).data()), (1ULL << 33) + 8);
  EXPECT_EQ(distance(batched(matrix<8, 8>(data), 1LL << 33)[1LL << 32].data()), 1ULL << 38);
  EXPECT_EQ(distance(batched(matrix(data, 1 << 16, 1 << 16), 3)[2].data()), 1ULL << 33);
}

TEST_F(Views, StridedBatches) {
  EXPECT_EQ(batched(matrix<3, 4>(data), 5).size(), 5);
  EXPECT_EQ(batched(matrix<3, 4>(data), 5)[2](1, 1), 24 + 4);
  EXPECT_EQ(batched(matrix(data, 3, 4, 5), 5)[2](1, 1), 40 + 6);
  EXPECT_EQ(batched(matrix(data, row_major(3, 4, 6)), 5)[2](1, 1), 36 + 7);
  EXPECT_EQ(batched(vector(data, 3), 5)[2](1), 6 + 1);
  EXPECT_EQ(batched(matrix<3, 4>(data), 5, 0)[4](1, 1), 4);
  EXPECT_EQ(transposed(batched(matrix<3, 4>(data), 5, 100))[2](3, 1), 200 + 10);
}

TEST_F(Views, PointerBatches) {
  float* const pointers[] = {data + 500, data + 20};
  const auto batch = batched(pointers, row_major(3, 4), 2);
  EXPECT_EQ(batch.size(), 2);
  EXPECT_EQ(batch[0](1, 2), 506);
  EXPECT_EQ(transposed(batch)[1](3, 2), 31);
}

}  // namespace
}  // namespace inlay
