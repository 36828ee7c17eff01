// Random products in guarded memory, run on each instruction set and judged by the reference.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <string>

#include "cpu/gemm.hpp"
#include "cpu/kernels.hpp"
#include "reference/judge.hpp"
#include "reference/matrix.hpp"
#include "reference/random.hpp"

namespace inlay::detail::cpu {

#define INLAY_X(name, type, exponent, digits) inline constexpr Type name{Real::name};
INLAY_REAL_TYPES(INLAY_X)
#undef INLAY_X

constexpr Type complex_of(Type real) { return {real.real, true}; }

/// One type for each way through the kernels.
inline constexpr std::array main_types{fp32, fp64, int32, int64, complex_of(fp32), complex_of(fp64), fp16};

enum class Arrangement {
  columns,   ///< Column-major, with padding.
  rows,      ///< Row-major, with padding.
  spread,    ///< Neither stride is 1.
  reversed,  ///< Every stride is negative.
};
inline constexpr std::array arrangements{Arrangement::columns, Arrangement::rows, Arrangement::spread,
                                         Arrangement::reversed};

/// An operand whose elements, and the padding around them, start as NaN.
class Guarded {
 public:
  Guarded(Type type, reference::Shape shape, Arrangement arrangement);

  Operand operand() const;

  /// Whether every byte outside the elements is untouched.
  bool padding_intact() const;

  bool operator==(const Guarded& other) const;

 private:
  reference::Shape shape_;
  Arrangement arrangement_;
  reference::Matrix matrix_;
};

struct Case {
  Type a = fp32;
  Type b = a;
  Type c = a;
  i64 m = 1;
  i64 n = 1;
  i64 k = 1;
  i64 batch = 1;
  std::array<Arrangement, 3> arrangement{};
  std::array<bool, 3> conjugated{};
  Scalar alpha{1};
  Scalar beta{0};
  i64 samples = 0;  ///< How many elements to judge; 0 is all.
};

std::string describe(const Case& shape);

/// A case's operands. A and B are random; so is C, unless beta is 0.
class Trial {
 public:
  explicit Trial(const Case& shape);
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;

  /// Runs `problem` on a copy of C, which it returns.
  Guarded run(Isa isa, int threads = 1, Precision precision = Precision::native) const;

  testing::AssertionResult judge(const Guarded& result) const;

  /// A test may change the scalars, the inputs and the values in C.
  GemmProblem problem;
  reference::Criteria criteria;

 private:
  Case case_;
  Guarded a_;
  Guarded b_;
  Guarded c_;
};

/// Runs once for each instruction set, and skips those that the CPU lacks.
class EachIsa : public testing::TestWithParam<Isa> {
 protected:
  void SetUp() override;

  static Isa isa() { return GetParam(); }

  /// Of the outer-product kernels for a product of three matrices of `type`.
  static Geometry geometry(Type type);

  static testing::AssertionResult is_right(const Case& shape, int threads = 1);
};

// NOLINTBEGIN(bugprone-macro-parentheses): Suite is a name
#define INLAY_ON_EACH_ISA(Suite)                                 \
  using Suite = EachIsa;                                         \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(all_isas), \
                           [](const auto& test) { return std::string(name_of(test.param)); })
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace inlay::detail::cpu
