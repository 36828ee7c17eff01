// Every combination of element types, and what is rounded where.
#include <vector>

#include "cpu/harness.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Types);

using enum Arrangement;

std::vector<Type> every_type() {
#define INLAY_X(name, type, exponent, digits) name,
  constexpr std::array reals{INLAY_REAL_TYPES(INLAY_X)};
#undef INLAY_X
  std::vector<Type> types(reals.begin(), reals.end());
  for (const Type real : reals) {
    if (!real.is_integer()) types.push_back(complex_of(real));
  }
  return types;
}

bool can_hold(Type c, Type input) {
  return (c.complex || !input.complex) && (!c.is_integer() || input.is_integer());
}

TEST_P(Types, EveryCombination) {
  const std::vector<Type> types = every_type();
  unsigned round = 0;
  for (const Type a : types) {
    for (const Type b : types) {
      for (const Type c : types) {
        if (!can_hold(c, a) || !can_hold(c, b)) continue;
        const u64 choice = reference::random_word(5, ++round);
        Case shape{.a = a, .b = b, .c = c, .m = 5, .n = 3, .k = 4, .alpha = erase_scalar(-3)};
        for (int i = 0; i < 3; ++i) shape.arrangement[i] = arrangements[(choice >> 2 * i) % 4];
        if ((choice & 64) != 0) shape.beta = erase_scalar(2);
        if (!c.is_integer()) shape.alpha = {0.3, c.complex && (choice & 128) != 0 ? -0.6 : 0};
        ASSERT_TRUE(is_right(shape));
      }
    }
  }
}

TEST_P(Types, EveryInputOverSeveralPanelsAndBlocks) {
  for (const Type type : every_type()) {
    for (const Type c : {type, Type{Real::fp64, type.complex}}) {
      for (const Arrangement input : {columns, rows, reversed}) {
        ASSERT_TRUE(is_right({.a = type,
                              .c = c,
                              .m = 51,
                              .n = 10,
                              .k = 515,
                              .arrangement = {input, input, columns},
                              .beta = {1},
                              .samples = 100}));
      }
    }
  }
}

TEST_P(Types, EveryConjugation) {
  for (const Type real : {fp32, fp64, bf16}) {
    const Type complex = complex_of(real);
    for (const auto& [a, b] : {std::pair{complex, complex}, {complex, real}, {real, complex}, {real, real}}) {
      for (unsigned bits = 0; bits < 32; ++bits) {
        const Arrangement input = (bits & 8) != 0 ? rows : columns;
        const double imag = (bits & 16) != 0 ? 0.4 : 0;
        ASSERT_TRUE(is_right({.a = a,
                              .b = b,
                              .c = complex,
                              .m = 27,
                              .n = 10,
                              .k = 6,
                              .arrangement = {input, input, columns},
                              .conjugated = {(bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0},
                              .alpha = {0.7, imag},
                              .beta = {-1.1, -imag}}));
      }
    }
  }
}

void round_in_place(const Operand& x, Real real) {
  for (i64 col = 0; col < x.cols; ++col) {
    for (i64 row = 0; row < x.rows; ++row) {
      const std::complex<double> z = reference::get(x, {row, col});
      reference::set(x, {row, col},
                     {reference::round_to(real, z.real()), reference::round_to(real, z.imag())});
    }
  }
}

TEST_P(Types, PrecisionRoundsFp32InputsToNearest) {
  for (const auto& [precision, real] : {std::pair{Precision::tf32, Real::tf32},
                                        {Precision::fp16, Real::fp16},
                                        {Precision::bf16, Real::bf16}}) {
    for (const Type input : {fp32, complex_of(fp32)}) {
      for (const Type c : {input, Type{Real::fp64, input.complex}}) {
        for (const i64 n : {1, 13}) {
          const Trial trial(
              {.a = input, .c = c, .m = 50, .n = n, .k = 40, .arrangement = {n == 1 ? rows : columns}});
          const Guarded result = trial.run(isa(), 1, precision);
          EXPECT_FALSE(trial.judge(result)) << "nothing was rounded";
          round_in_place(trial.problem.a, real);
          round_in_place(trial.problem.b, real);
          EXPECT_TRUE(trial.judge(result));
        }
      }
    }
  }
}

TEST_P(Types, PrecisionLeavesOtherInputsAlone) {
  const Trial trial({.a = fp64, .m = 9, .n = 9, .k = 9});
  EXPECT_TRUE(trial.run(isa(), 1, Precision::bf16) == trial.run(isa()));
}

/// The first element of a product whose inputs are constant.
double constant_product(Isa isa, const Case& shape, double a, double b) {
  const Trial trial(shape);
  reference::fill(trial.problem.a, a);
  reference::fill(trial.problem.b, b);
  return reference::get(trial.run(isa).operand(), {}).real();
}

TEST_P(Types, Fp32KeepsEveryBitByDefault) { EXPECT_EQ(constant_product(isa(), {}, 1024.5, 1), 1024.5); }

TEST_P(Types, NarrowInputsAreSummedWide) {
  for (const i64 side : {1, 20}) {
    EXPECT_EQ(constant_product(isa(), {.a = bf16, .m = side, .n = side, .k = 512}, 1, 1), 512);
    EXPECT_EQ(constant_product(isa(), {.a = int8, .c = int32, .m = side, .n = side, .k = 999}, -128, -128),
              999 * 128 * 128);
  }
}

TEST_P(Types, NarrowOutputsNeverHoldPartialSums) {
  // The first half of each sum is far beyond fp16's range, and the second half cancels all of it but 1.
  for (const i64 side : {1, 20}) {
    constexpr i64 half = 5000;
    const Trial trial({.a = fp16, .m = side, .n = side, .k = 2 * half + 1});
    reference::fill(trial.problem.a, 1);
    for (i64 col = 0; col < side; ++col) {
      for (i64 p = 0; p <= 2 * half; ++p) {
        reference::set(trial.problem.b, {p, col}, p == half ? 1 : p < half ? 1024 : -1024);
      }
    }
    EXPECT_EQ(reference::get(trial.run(isa()).operand(), {side - 1, side - 1}).real(), 1);
  }
}

TEST_P(Types, IntegerScalarsKeepAllTheirBits) {
  for (const Type type : {int64, uint64, int32, uint8}) {
    for (const Arrangement c : {columns, spread}) {
      EXPECT_TRUE(is_right({.a = type,
                            .m = 9,
                            .n = 7,
                            .k = 5,
                            .arrangement = {columns, columns, c},
                            .alpha = erase_scalar((i64{1} << 62) + 1),
                            .beta = erase_scalar(-(i64{1} << 55) - 3)}));
    }
  }
}

TEST_P(Types, NegativeWholeScalarsWrapForUnsignedOutputs) {
  Trial trial({.a = uint32, .m = 9, .n = 7, .k = 5, .alpha = {-2}, .beta = {-1}});
  const Guarded result = trial.run(isa());
  trial.problem.alpha = erase_scalar(-2);
  trial.problem.beta = erase_scalar(-1);
  EXPECT_TRUE(trial.judge(result));
}

}  // namespace
}  // namespace inlay::detail::cpu
