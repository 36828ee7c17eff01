// Sizes on both sides of every tile and block edge, in every arrangement.
#include <cstring>
#include <random>
#include <tuple>

#include "cpu/harness.hpp"
#include "cpu/plan.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Shapes);

using enum Arrangement;

TEST_P(Shapes, EverySizeOfTile) {
  for (const Type type : main_types) {
    const Geometry tile = geometry(type);
    for (i64 m = 1; m <= tile.rows + 1; ++m) {
      for (i64 n = 1; n <= tile.cols + 1; ++n) {
        ASSERT_TRUE(is_right({.a = type, .m = m, .n = n, .k = 5}));
        ASSERT_TRUE(is_right({.a = type, .m = m, .n = n, .k = 1, .alpha = {-3}, .beta = {2}}));
      }
    }
  }
}

/// A column-major A is read in place, and a row-major one is packed unless it is a vector.
void expect_the_bits_of_packed_tiles(Case shape, Isa isa) {
  const Trial in_place(shape);
  const Guarded result = in_place.run(isa);
  ASSERT_TRUE(in_place.judge(result));
  shape.arrangement[0] = rows;
  ASSERT_TRUE(Trial(shape).run(isa) == result) << describe(shape);
}

TEST_P(Shapes, StripsOfEveryHeightAndWidthHaveTheBitsOfPackedTiles) {
  for (const Type type : {fp32, fp64}) {
    const Geometry tile = geometry(type);
    for (i64 m = 2; m <= 3 * i64{tile.rows}; m += tile.lanes / 2 + 1 - m % 2) {
      for (i64 n = 2; n <= 17; ++n) {
        Case shape{.a = type, .m = m, .n = n, .k = 6, .batch = 2, .samples = 40};
        shape.beta = {(m + n) % 3 == 0 ? 0.7 : 0};
        ASSERT_NO_FATAL_FAILURE(expect_the_bits_of_packed_tiles(shape, isa()));
      }
    }
  }
}

TEST_P(Shapes, ShallowStripsOfEveryDepthHaveThemToo) {
  for (const Type type : {fp32, fp64}) {
    for (i64 m = 1; m <= geometry(type).lanes; ++m) {
      for (i64 k = 1; k <= 17; ++k) {
        for (const i64 n : {1, 2, 3, 4, 5, 6, 7, 19}) {
          Case shape{.a = type, .m = m, .n = n, .k = k, .batch = 3, .samples = 40};
          if ((m + n) % 3 != 0) shape.alpha = {-1.3};
          if ((m + n) % 3 == 1) shape.beta = {0.7};
          ASSERT_NO_FATAL_FAILURE(expect_the_bits_of_packed_tiles(shape, isa()));
        }
      }
    }
  }
}

TEST_P(Shapes, RowsJustPastAVector) {
  for (const Type type : {fp32, fp64, int32, complex_of(fp32)}) {
    const i64 lanes = geometry(type).lanes;
    for (const i64 m : {i64{2}, lanes + 1, 2 * lanes + 2, 4 * lanes + 1}) {
      for (const i64 n : {2, 7, 16}) {
        ASSERT_TRUE(is_right(
            {.a = type, .m = m, .n = n, .k = 64 + n, .batch = 2, .alpha = {2}, .beta = {n % 2 * 3.0}}));
      }
    }
  }
}

TEST_P(Shapes, BatchesThatArePrefetched) {
  for (const Type type : {fp32, fp64}) {
    for (const i64 side : {3, 8, 13, 16, 32}) {
      const i64 batch = level2_cache_bytes() / (3 * side * side * type.bytes()) + 2;
      const Trial trial({.a = type, .m = side, .n = side, .k = side, .batch = batch, .samples = 1000});
      const Guarded prefetched = trial.run(isa(), 1);
      ASSERT_TRUE(trial.judge(prefetched));
      ASSERT_TRUE(trial.run(isa(), 2) == prefetched) << side;  // which fits in the caches of two
    }
  }
}

TEST_P(Shapes, ShortBatchesThatArePrefetched) {
  for (const Type type : {fp32, fp64}) {
    for (const i64 side : {14, 16, 19, 24, 27, 32}) {
      for (const i64 batch : {2, 3, 17}) {
        EXPECT_TRUE(is_right({.a = type, .m = side, .n = side, .k = side, .batch = batch}, 2));
      }
    }
  }
}

TEST_P(Shapes, OutputsThatBypassTheCache) {
  using reference::Matrix;
  // The last takes one pass of one kernel.
  for (const auto& [type, m, n] : {std::tuple{fp32, 13, 11}, {fp64, 13, 11}, {fp32, 4, 4}}) {
    const reference::Shape shape{m, n, (64 << 20) / (i64{m} * n * type.bytes()) + 5};
    const Matrix a = Matrix::random(type, {m, 2, shape.batch}, 1);
    const Matrix b = Matrix::random(type, {2, n}, 2);
    const auto run = [&](int threads) {
      Matrix c(a.operand().type, shape, {.offset = 1, .tail = 16});
      gemm({{-2}, a.operand(), b.operand(), {0}, c.operand()}, Precision::native, isa(), threads);
      return c;
    };
    const Matrix cached = run(1);
    ASSERT_EQ(std::memcmp(run(2).allocation(), cached.allocation(), cached.allocation_bytes()), 0);
  }
}

TEST_P(Shapes, EverySizeOfTileOverTwoBlocksOfDepth) {
  for (const Type type : {fp32, fp64}) {
    const Geometry tile = geometry(type);
    for (i64 m = 1; m <= tile.rows; m += 3) {
      for (i64 n = 1; n <= tile.cols; ++n) {
        ASSERT_TRUE(
            is_right({.a = type, .m = m, .n = n, .k = tile.depth + 1, .alpha = {0.3}, .beta = {-1.7}}));
      }
    }
  }
}

TEST_P(Shapes, AroundBlocksOfDepth) {
  for (const Type type : main_types) {
    const Geometry tile = geometry(type);
    const i64 block = type.complex ? tile.depth / 2 : tile.depth;
    for (const i64 k : {block - 1, block, block + 1, 2 * block, 2 * block + 1}) {
      for (const Arrangement inputs : {columns, rows}) {
        ASSERT_TRUE(is_right({.a = type,
                              .m = tile.rows + 3,
                              .n = 2 * tile.cols + 1,
                              .k = k,
                              .arrangement = {inputs, inputs, columns},
                              .alpha = {2},
                              .beta = {static_cast<double>(k % 2)}}));
      }
    }
  }
}

TEST_P(Shapes, AroundBlocksOfRows) {
  for (const Type type : {fp32, fp64, complex_of(fp32), bf16}) {
    const Geometry tile = geometry(type);
    Case shape{.a = type, .n = 2 * tile.cols + 1, .k = tile.depth + 2, .beta = {0.5}, .samples = 1500};
    const GemmProblem tall{{1},
                           {type, nullptr, 1 << 20, shape.k, 1, 1 << 20},
                           {type, nullptr, shape.k, shape.n},
                           {0},
                           {type, nullptr, 1 << 20, shape.n}};
    const i64 words =
        make_plan(tall, Precision::native, sum_type(type, type, type), tile, tile, 1).block_rows;
    for (const i64 extra : {0, 1}) {
      for (const Arrangement b : {columns, rows}) {
        shape.m = words / (type.complex ? 2 : 1) + extra;
        shape.arrangement[1] = b;
        ASSERT_TRUE(is_right(shape));
      }
    }
  }
}

TEST_P(Shapes, SidesThatTakeSeveralTasks) {
  for (const Type type : {fp32, complex_of(fp64), int8}) {
    for (const i64 side : {1056, 1057, 1152, 1153, 2113, 4200}) {
      for (const Arrangement b : {columns, rows}) {
        const std::array arrangement{columns, b, columns};
        ASSERT_TRUE(
            is_right({.a = type, .m = side, .n = 17, .k = 2, .arrangement = arrangement, .samples = 3000}));
        ASSERT_TRUE(is_right({.a = type, .m = 3, .n = side, .k = 9, .arrangement = arrangement}));
      }
    }
  }
}

TEST_P(Shapes, LargeInEveryDirection) {
  ASSERT_TRUE(is_right({.m = 1500, .n = 1100, .k = 1030, .alpha = {0.7}, .beta = {1}, .samples = 4000}, 2));
}

TEST_P(Shapes, EveryArrangement) {
  for (const Type type : main_types) {
    const Geometry tile = geometry(type);
    for (const Arrangement a : arrangements) {
      for (const Arrangement b : arrangements) {
        for (const Arrangement c : arrangements) {
          ASSERT_TRUE(is_right({.a = type,
                                .m = tile.rows + 5,
                                .n = tile.cols + 3,
                                .k = 11,
                                .batch = 2,
                                .arrangement = {a, b, c},
                                .beta = {a == c ? 0.0 : -2.0}}));
        }
      }
    }
  }
}

TEST_P(Shapes, DotProductsOfEveryLength) {
  for (const Type type : {fp32, fp64, int32, int64, fp16}) {
    for (i64 k = 28; k <= 100; ++k) {
      ASSERT_TRUE(
          is_right({.a = type, .m = 1 + k % 9, .k = k, .arrangement = {rows}, .beta = {k % 2 * 3.0}}));
    }
  }
}

TEST_P(Shapes, VectorsAndThinMatrices) {
  constexpr std::array<std::array<i64, 3>, 7> sizes{
      {{1, 1, 8193}, {6, 1, 4097}, {1, 5, 4096}, {203, 1, 77}, {1, 203, 77}, {150, 2, 90}, {2, 150, 90}}};
  for (const Type type : main_types) {
    for (const auto [m, n, k] : sizes) {
      for (const Arrangement input : arrangements) {
        const Arrangement output = input == reversed ? rows : columns;
        ASSERT_TRUE(is_right({.a = type, .m = m, .n = n, .k = k, .arrangement = {input, input, output}}));
      }
      ASSERT_TRUE(
          is_right({.a = type, .m = m, .n = n, .k = k, .arrangement = {rows}, .alpha = {2}, .beta = {3}}));
    }
  }
}

TEST_P(Shapes, RandomProblems) {
  std::mt19937 random(7);
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  const auto size = [&](unsigned bits) { return 1 + static_cast<i64>(random() % (2U << random() % bits)); };
  for (int round = 0; round < 300; ++round) {
    Case shape{
        .a = pick(main_types), .m = size(8), .n = size(8), .k = size(10), .batch = size(2), .samples = 300};
    if (shape.c.complex && round % 3 != 0) (round % 3 == 1 ? shape.a : shape.b).complex = false;
    for (Arrangement& arrangement : shape.arrangement) arrangement = pick(arrangements);
    for (bool& conjugated : shape.conjugated) conjugated = random() % 4 == 0;
    shape.alpha = {pick(std::array{1.0, -2.0}), shape.c.complex ? pick(std::array{0.0, 0.3}) : 0};
    shape.beta = {pick(std::array{0.0, 1.0, 3.0}), shape.c.complex ? pick(std::array{0.0, 0.0, 0.7}) : 0};
    ASSERT_TRUE(is_right(shape, round % 10 == 0 ? 3 : 1));
  }
}

}  // namespace
}  // namespace inlay::detail::cpu
