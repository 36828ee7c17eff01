// The host's choice of a solver's kernel.
#include "host/own/solve_plan.hpp"

#include <gtest/gtest.h>

#include "kernels/problems.hpp"

namespace inlay::detail {
namespace {

SolveProblem packed_systems(Solver routine, Type type, i64 n) {
  const auto batch_of = [&](Type element, i64 cols) {
    return Operand{element, nullptr, n, cols, 1, n, 1000, n * cols};
  };
  const bool is_square = routine == Solver::trsm || routine == Solver::inverse;
  return canonical(
      {routine, batch_of(type, n), batch_of({Real::int32}, 1), batch_of(type, is_square ? n : 1)});
}

TEST(SolvePlan, SmallSystemsAreStagedAndFitTheSmallestGpu) {
  const cuda::DeviceFacts facts = gpu(75, 64);
  for (const Solver routine : {Solver::trsm, Solver::potrf, Solver::getrf, Solver::gesv, Solver::inverse}) {
    for (const Type type : {Type{Real::fp32}, {Real::fp64}, {Real::fp64, true}}) {
      for (int n = 1; n <= 32; ++n) {
        const SolveSignature signature = solve_signature(packed_systems(routine, type, n), facts);
        const SolvePlan plan = plan_solve(signature);
        EXPECT_EQ(signature.is_staged, 1) << plan.instantiation;
        EXPECT_LE(plan.shared_bytes, facts.shared_bytes_per_block) << plan.instantiation;
      }
    }
  }
}

TEST(SolvePlan, TeamsShareOnlyAMatrixThatTheyDoNotFactor) {
  for (const Solver routine : {Solver::trsm, Solver::inverse}) {
    SolveProblem problem = packed_systems(routine, {Real::fp32}, 8);
    problem.a.batch_stride = 0;
    EXPECT_EQ(staged_signature(problem).a.items, routine == Solver::trsm ? Items::repeated : Items::strided);
  }
}

}  // namespace
}  // namespace inlay::detail
