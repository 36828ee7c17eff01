// The host's choice of kernel: it must fit the GPU, and compile.
#include <gtest/gtest.h>

#include "host/own_gemm_plan.hpp"
#include "inlay/tile/plan.hpp"
#include "jit/compiler.hpp"

namespace inlay::detail {
namespace {

cuda::DeviceFacts gpu(int sm, int shared_kib) {
  cuda::DeviceFacts facts;
  facts.sm = sm;
  facts.multiprocessors = 100;
  facts.shared_bytes_per_block = shared_kib * 1024;
  return facts;
}

GemmProblem dense(Type type, i64 m, i64 n, i64 k) {
  const auto operand = [&](i64 rows, i64 cols) {
    return Operand{type, nullptr, rows, cols, 1, rows, 1000, rows * cols};
  };
  return {{1}, operand(m, k), operand(k, n), {0}, operand(m, n)};
}

GemmSignature sign(const GemmProblem& problem, const cuda::DeviceFacts& facts = gpu(90, 227)) {
  return signature_of(canonical(problem), Precision::native, facts);
}

void expect_to_fit(Type type, int m, int n, int k, const cuda::DeviceFacts& facts) {
  const GemmSignature signature = sign(dense(type, m, n, k), facts);
  const KernelPlan plan = plan_kernel(signature, facts);
  ASSERT_LE(plan.shared_bytes, facts.shared_bytes_per_block) << plan.instantiation;
  ASSERT_LE(plan.threads, 1024) << plan.instantiation;
  if (!signature.is_small()) return;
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
  const GemmSignature signature = sign(problem);
  EXPECT_EQ(signature.a.items, Items::strided);
  EXPECT_EQ(signature.a.alignment, 4);
  EXPECT_EQ(signature.b.alignment, 8);
  EXPECT_EQ(signature.c.alignment, 2);
}

TEST(KernelPlan, ARowMajorOutputBecomesTheTransposedProduct) {
  GemmProblem problem = dense({Real::fp32}, 3, 4, 5);
  problem.c.row_stride = 4;
  problem.c.col_stride = 1;
  const GemmSignature signature = sign(problem);
  EXPECT_EQ(std::tuple(signature.m, signature.n, signature.k), std::tuple(4, 3, 5));
  EXPECT_EQ(signature.a.order, Order::row_major);
  EXPECT_EQ(signature.c.order, Order::col_major);
}

TEST(KernelPlan, BothKernelsCompileForOldAndNewGpus) {
  if (!INLAY_WITH_CUDA) GTEST_SKIP() << "This build has no CUDA toolkit.";
  for (const auto& facts : {gpu(75, 64), gpu(120, 99)}) {
    for (const int m : {27, 300}) {
      const KernelPlan plan = plan_kernel(sign(dense({Real::fp16}, m, 20, 9), facts), facts);
      EXPECT_NO_THROW(jit::compile({plan.header, plan.instantiation, {facts.sm}}));
    }
  }
}

}  // namespace
}  // namespace inlay::detail
