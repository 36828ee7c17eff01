// The host's plan for small products: it must fit the GPU.
#include <gtest/gtest.h>

#include "host/own/batched.hpp"
#include "inlay/tile/plan.hpp"
#include "kernels/problems.hpp"

namespace inlay::detail {
namespace {

BatchedSignature sign(const GemmProblem& problem, int sm = 90) {
  return batched_signature(canonical(problem, Order::row_major), Precision::native, sm);
}

void expect_to_fit(Type type, int m, int n, int k, const cuda::DeviceFacts& facts) {
  const GemmProblem problem = dense(type, m, n, k);
  if (!is_small(problem, facts)) return;
  const BatchedSignature signature = sign(problem, facts.sm);
  const BatchedPlan plan = plan_batched(signature, facts);
  ASSERT_LE(plan.shared_bytes, facts.shared_bytes_per_block) << plan.instantiation;
  ASSERT_LE(plan.threads, 1024) << plan.instantiation;
  const PlanRequest team{{type, m}, {type, n}, signature.sum(), plan.threads / plan.items,
                         facts.sm,  Keep::all};
  ASSERT_GT(choose_plan(team).rows, 0) << plan.instantiation;
}

TEST(KernelPlan, EverySmallShapeFitsItsGpu) {
  const auto sides = {1, 2, 3, 7, 8, 15, 16, 33, 45, 64, 127, 256, 257};
  for (const auto& facts : {gpu(75, 64), gpu(86, 99), gpu(90, 227)}) {
    for (const Type type : {Type{Real::int8}, {Real::fp16}, {Real::fp32}, {Real::fp64}, {Real::fp64, true}}) {
      for (const int m : sides) {
        for (const int n : sides) {
          for (const int k : sides) ASSERT_NO_FATAL_FAILURE(expect_to_fit(type, m, n, k, facts));
        }
      }
    }
  }
}

TEST(KernelPlan, AlignmentIsPromisedOnlyWhereItHolds) {
  GemmProblem problem = dense({Real::fp16}, 8, 8, 8);
  EXPECT_EQ(sign(problem).a.items, Items::packed);
  problem.a.batch_stride = 66;
  problem.b.data = reinterpret_cast<void*>(8);
  problem.c.indirect = true;
  const BatchedSignature signature = sign(problem);
  EXPECT_EQ(signature.a.items, Items::strided);
  EXPECT_EQ(signature.a.alignment, 4);
  EXPECT_EQ(signature.b.alignment, 8);
  EXPECT_EQ(signature.c.alignment, 2);
}

TEST(KernelPlan, ARowMajorOutputBecomesTheTransposedProduct) {
  GemmProblem problem = dense({Real::fp32}, 3, 4, 5);
  problem.c.row_stride = 4;
  problem.c.col_stride = 1;
  const BatchedSignature signature = sign(problem);
  EXPECT_EQ(std::tuple(signature.m, signature.n, signature.k), std::tuple(4, 3, 5));
  EXPECT_EQ(signature.a.order, Order::row_major);
  EXPECT_EQ(signature.c.order, Order::col_major);
}

}  // namespace
}  // namespace inlay::detail
