// Zero scalars, empty shapes, special values and batches.
#include <cmath>
#include <limits>
#include <vector>

#include "cpu/harness.hpp"

namespace inlay::detail::cpu {
namespace {

INLAY_ON_EACH_ISA(Semantics);

using enum Arrangement;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST_P(Semantics, ZeroAlphaNeverReadsTheInputs) {
  for (const Type type : main_types) {
    for (const double beta : {0, 1, -2}) {
      for (const Arrangement c : arrangements) {
        Trial trial({.a = type,
                     .m = 19,
                     .n = 7,
                     .k = 5,
                     .batch = 3,
                     .arrangement = {columns, columns, c},
                     .alpha = {0},
                     .beta = {beta}});
        trial.problem.a.data = nullptr;
        trial.problem.b.data = nullptr;
        ASSERT_TRUE(trial.judge(trial.run(isa())));
      }
    }
  }
}

TEST_P(Semantics, ZeroDepthScalesTheOutput) {
  for (const Type type : main_types) {
    for (const double beta : {0, 1, -2}) {
      const Scalar alpha{type.is_integer() ? 1 : infinity};
      Trial trial({.a = type,
                   .m = 19,
                   .n = 7,
                   .k = 0,
                   .batch = 2,
                   .alpha = alpha,
                   .beta = {beta, type.complex ? beta : 0}});
      trial.problem.a.data = nullptr;
      trial.problem.b.data = nullptr;
      ASSERT_TRUE(trial.judge(trial.run(isa())));
    }
  }
}

TEST_P(Semantics, AnEmptyOutputTouchesNothing) {
  for (const auto [m, n, batch] : {std::array<i64, 3>{0, 4, 2}, {4, 0, 2}, {4, 4, 0}}) {
    // Every pointer is null.
    const auto operand = [batch = batch](i64 rows, i64 cols) {
      return Operand{
          .type = fp32, .rows = rows, .cols = cols, .col_stride = rows, .batch = batch, .indirect = true};
    };
    EXPECT_NO_THROW(
        gemm({{1}, operand(m, 3), operand(3, n), {2}, operand(m, n)}, Precision::native, isa(), 2));
  }
}

TEST_P(Semantics, SpecialValuesReachOnlyTheirRowOrColumn) {
  for (const Type type : {fp32, fp64, fp16, complex_of(fp32)}) {
    for (const auto [m, n, k] : {std::array<i64, 3>{53, 11, 7}, {5, 3, 600}, {7, 1, 45}}) {
      for (const Arrangement a : {columns, rows}) {
        for (const double special : {infinity, -infinity, nan}) {
          Trial trial({.a = type, .m = m, .n = n, .k = k, .arrangement = {a}, .beta = {1}});
          reference::set(trial.problem.a, {m - 1, k - 1}, special);
          if (n > 1) reference::set(trial.problem.b, {0, 1}, special);
          reference::set(trial.problem.c, {2, 0}, special);
          ASSERT_TRUE(trial.judge(trial.run(isa())));
        }
      }
    }
  }
}

TEST_P(Semantics, ZeroTimesInfinityIsNan) {
  const Trial trial({.m = 3, .n = 3, .k = 3});
  reference::fill(trial.problem.a, infinity);
  reference::fill(trial.problem.b, 0);
  EXPECT_TRUE(std::isnan(reference::get(trial.run(isa()).operand(), {1, 1}).real()));
}

TEST_P(Semantics, ARealFactorKeepsTheTwoPartsApart) {
  for (const bool a_is_real : {false, true}) {
    for (const Arrangement c : {columns, spread}) {
      const Type complex = complex_of(fp32);
      const Trial trial({.a = a_is_real ? fp32 : complex,
                         .b = a_is_real ? complex : fp32,
                         .c = complex,
                         .m = 2,
                         .n = 2,
                         .arrangement = {columns, columns, c}});
      reference::fill(a_is_real ? trial.problem.a : trial.problem.b, 2);
      reference::fill(a_is_real ? trial.problem.b : trial.problem.a, {infinity, 3});
      EXPECT_EQ(reference::get(trial.run(isa()).operand(), {1, 1}), std::complex<double>(infinity, 6));
    }
  }
}

TEST_P(Semantics, InputsMayRepeatThroughZeroStrides) {
  for (const Type type : main_types) {
    for (const i64 n : {1, 21}) {
      for (unsigned zeros = 1; zeros < 16; ++zeros) {
        Trial trial({.a = type, .m = 21, .n = n, .k = 35});
        auto& [alpha, a, b, beta, c, bias, activation] = trial.problem;
        const std::array strides{&a.row_stride, &a.col_stride, &b.row_stride, &b.col_stride};
        for (unsigned i = 0; i < strides.size(); ++i) {
          if ((zeros >> i) % 2 == 1) *strides[i] = 0;
        }
        trial.criteria.random_inputs = false;
        ASSERT_TRUE(trial.judge(trial.run(isa()))) << "zero strides " << zeros;
      }
    }
  }
}

TEST_P(Semantics, BothInputsMayBeOneMatrix) {
  Trial trial({.m = 30, .n = 30, .k = 30});
  trial.problem.b = trial.problem.a;
  EXPECT_TRUE(trial.judge(trial.run(isa())));
}

TEST_P(Semantics, AnInputMayBeSharedByTheBatch) {
  for (const Type type : {fp32, fp16}) {
    for (Operand GemmProblem::*input : {&GemmProblem::a, &GemmProblem::b}) {
      for (const bool by_stride : {false, true}) {
        Trial trial({.a = type, .m = 9, .n = 8, .k = 7, .batch = 5});
        Operand& shared = trial.problem.*input;
        (by_stride ? shared.batch_stride : shared.batch) = by_stride ? 0 : 1;
        ASSERT_TRUE(trial.judge(trial.run(isa())));
      }
    }
  }
}

/// Makes `x` a pointer array over the same items in a shuffled order. The batch is not a multiple of 3.
void scatter(Operand& x, std::vector<void*>& pointers) {
  for (i64 item = 0; item < x.batch; ++item) {
    pointers.push_back(reference::address_of(x, {.item = (3 * item + 1) % x.batch}));
  }
  x.data = pointers.data();
  x.indirect = true;
}

TEST_P(Semantics, PointerArrays) {
  for (const Type type : {fp64, complex_of(fp16)}) {
    for (const double alpha : {0, 2}) {
      for (unsigned which = 1; which < 8; ++which) {
        Trial trial({.a = type,
                     .m = 9,
                     .n = 8,
                     .k = 7,
                     .batch = 700,
                     .alpha = {alpha},
                     .beta = {-1},
                     .samples = 2000});
        const Guarded result(type, {9, 8, 700}, columns);
        reference::fill_random(result.operand(), 4);
        reference::fill_random(trial.problem.c, 4);
        GemmProblem& before = trial.problem;
        Operand after = result.operand();
        std::array<std::vector<void*>, 4> pointers;
        if ((which & 1) != 0) scatter(before.a, pointers[0]);
        if ((which & 2) != 0) scatter(before.b, pointers[1]);
        if ((which & 4) != 0) {
          scatter(before.c, pointers[2]);
          scatter(after, pointers[3]);
        }
        gemm({before.alpha, before.a, before.b, before.beta, after}, Precision::native, isa(), 2);
        const reference::Verdict verdict = reference::judge(before, after, trial.criteria);
        ASSERT_TRUE(verdict.passed()) << verdict.worst << ", pointer arrays " << which;
        ASSERT_TRUE(result.padding_intact());
      }
    }
  }
}

TEST_P(Semantics, EveryItemOfAHugeBatch) {
  for (const i64 batch : {65535, 65536, 10'000'000}) {
    std::vector<u8> a(batch);
    for (i64 item = 0; item < batch; ++item) a[item] = static_cast<u8>(item % 83 + 1);
    std::vector<u8> c(batch);
    u8 b = 3;
    gemm({{1},
          {uint8, a.data(), 1, 1, 1, 1, batch, 1},
          {uint8, &b, 1, 1},
          {1},
          {uint8, c.data(), 1, 1, 1, 1, batch, 1}},
         Precision::native, isa(), 3);
    i64 wrong = 0;
    for (i64 item = 0; item < batch; ++item) wrong += c[item] != 3 * a[item] ? 1 : 0;
    EXPECT_EQ(wrong, 0) << "of " << batch;
  }
}

}  // namespace
}  // namespace inlay::detail::cpu
