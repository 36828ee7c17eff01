// Solver calls on test matrices in any memory, judged by LAPACK's scaled residuals.
#pragma once

#include <array>

#include "host/harness.hpp"
#include "reference/solve.hpp"

namespace inlay::test {

using detail::SolveCall;
using detail::Solver;

inline constexpr std::array all_solvers{Solver::trsm,
                                        Solver::potrf,
                                        Solver::potrs,
                                        Solver::posv,
                                        Solver::getrf,
                                        Solver::getrs,
                                        Solver::getrs_transposed,
                                        Solver::gesv,
                                        Solver::inverse};
inline constexpr std::array<Type, 4> solver_types{
    {{Real::fp32}, {Real::fp64}, {Real::fp32, true}, {Real::fp64, true}}};

struct SolveCase {
  Solver routine = Solver::gesv;
  Type type = {};  ///< Of a and b. Those of the sides are ignored.
  i64 n = 9;
  i64 cols = 2;  ///< The right-hand sides. An inverse has n.
  i64 batch = 5;
  Side a = {};  ///< If it is shared, so are the pivots.
  Side pivots = {};
  Side b = {};
  Side info = {};
  bool is_lower = true;
  bool is_unit = false;
  bool is_right = false;
  Scalar alpha = {1};  ///< With 0, a and b start as NaN.
  reference::Conditioning conditioning = {};
  std::vector<i64> failing = {};    ///< The items whose pivot n / 2 + 1 fails.
  std::size_t workspace_limit = 0;  ///< 0 leaves the context's.

  std::array<Side*, 4> sides() { return {&a, &pivots, &b, &info}; }
  SolveCase& in(Memory memory);
};

struct SolveOperands {
  Matrix a;
  Matrix pivots;
  Matrix b;
  Matrix info;  ///< 1 × 1 for each item.
  Report report = {};
};

bool have_same_bytes(const Matrix& x, const Matrix& y);

/// The inputs of a case. Whatever lies outside a triangle is NaN.
class Solve {
 public:
  explicit Solve(const SolveCase& given);

  const SolveOperands& before() const { return before_; }

  /// Makes the call, or hands it to `instead`, on copies of the inputs. If that throws, it expects them to be
  /// unchanged and throws on.
  SolveOperands run(Context context, Backend backend,
                    const std::function<void(SolveCall&)>& instead = {}) const;

  /// Expects right results and info, and everything else unchanged.
  void judge(const SolveOperands& after) const;

 private:
  SolveCall call_on(const std::array<Operand, 4>& operands) const;
  reference::SolveProblem item_of(const Matrix& a, const SolveOperands& rest, i64 item) const;

  SolveCase given_;
  Matrix original_;  ///< A itself, where the routine takes its factors.
  SolveOperands before_;
};

Report expect_solved(const Context& context, Backend backend, const SolveCase& given);

/// The tests that both backends pass.
class EverySolver : public EveryBackend {
 protected:
  void check(const SolveCase& given) const { expect_solved(context(), GetParam(), given); }
};

/// The tests that the GPU's passes too.
class GpuSolver : public EverySolver {};

/// A case that compiles one kernel on a GPU.
struct TableRow {
  Backend backend;
  SolveCase given;
};

class SolverTable : public testing::TestWithParam<TableRow> {};

/// The case with a layout, a triangle, a conditioning and so on that `seed` picks.
SolveCase varied(SolveCase given, Memory memory, detail::u64 seed);

/// Each routine at each size.
std::vector<TableRow> solver_table(Backend backend);
std::string row_name(const testing::TestParamInfo<TableRow>& info);

}  // namespace inlay::test
