// However a product is cut into pieces, they tile the result in order.
#include "arrays/matmul.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "reference/element.hpp"

namespace inlay::arrays {
namespace {

using detail::GemmProblem;
using npy::Header;

constexpr npy::Dtype float64{npy::Dtype::Kind::floating, 8};
constexpr PieceLimits unlimited{1e15, i64{1} << 50};

struct Pieces {
  std::vector<double> result;
  std::vector<i64> sizes;
};

Pieces multiply(const Header& a, const Header& b, PieceLimits limits) {
  std::vector<double> values(5000);
  std::iota(values.begin(), values.end(), 1);
  const detail::Operand start{float64.type(), values.data()};
  Pieces pieces;
  Matmul(a, b).for_each_piece(start, start, limits, [&](const GemmProblem& piece) {
    const i64 size = piece.c.batch * piece.c.rows * piece.c.cols;
    pieces.sizes.push_back(size);
    for (i64 index = 0; index < size; ++index) {
      const i64 col = index % piece.c.cols;
      const i64 row = index / piece.c.cols % piece.c.rows;
      const i64 item = index / piece.c.cols / piece.c.rows;
      double& sum = pieces.result.emplace_back();
      for (i64 k = 0; k < piece.a.cols; ++k) {
        sum += (reference::get(piece.a, {row, k, item}) * reference::get(piece.b, {k, col, item})).real();
      }
    }
  });
  return pieces;
}

TEST(Matmul, PiecesJoinUpToTheWhole) {
  const std::vector<std::pair<npy::Shape, npy::Shape>> shapes{{{600, 3}, {3, 4}},
                                                              {{7, 5, 3}, {7, 3, 4}},
                                                              {{7, 5, 3}, {3, 4}},
                                                              {{3}, {7, 3, 4}},
                                                              {{2, 1, 5, 3}, {7, 3, 4}}};
  for (const auto& [left, right] : shapes) {
    for (const bool fortran : {false, true}) {
      const Header a{float64, left, fortran};
      const Header b{float64, right, fortran};
      const Pieces whole = multiply(a, b, unlimited);
      for (const PieceLimits limits : {PieceLimits{1e15, 1}, PieceLimits{1e15, 9}, PieceLimits{130, 1500}}) {
        const Pieces cut = multiply(a, b, limits);
        EXPECT_EQ(cut.result, whole.result);
        EXPECT_EQ(cut.sizes.front(), *std::max_element(cut.sizes.begin(), cut.sizes.end()));
        EXPECT_LE(cut.sizes.front(), std::max<i64>(limits.elements, 4));
      }
    }
  }
}

TEST(Matmul, LongWorkIsCutEvenIfItFitsInMemory) {
  EXPECT_EQ(multiply({float64, {600, 3}}, {float64, {3, 4}}, {1, 1 << 20}).sizes,
            (std::vector<i64>{1024, 1024, 352}));
}

TEST(Matmul, EvenBatchAxesAreOneCall) {
  EXPECT_EQ(multiply({float64, {2, 7, 5, 3}}, {float64, {2, 7, 3, 4}}, unlimited).sizes.size(), 1U);
}

TEST(Matmul, OffsetsPass32Bits) {
  const Header a{float64, {3, 1 << 16, 1 << 16}};
  const Header b{float64, {3, 1 << 16, 1}};
  std::vector<i64> strides;
  Matmul(a, b).for_each_piece({}, {}, unlimited,
                              [&](const GemmProblem& piece) { strides.push_back(piece.a.batch_stride); });
  EXPECT_EQ(strides, std::vector<i64>{i64{1} << 32});
}

}  // namespace
}  // namespace inlay::arrays
