// The host's choice of kernel: it must fit the GPU, and compile.
#include <gmock/gmock.h>

#include "host/own/batched.hpp"
#include "host/own/pipelined.hpp"
#include "jit/compiler.hpp"

namespace inlay::detail {
namespace {

cuda::DeviceFacts gpu(int sm, int shared_kib) {
  cuda::DeviceFacts facts;
  facts.sm = sm;
  facts.multiprocessors = 132;
  facts.shared_bytes_per_block = shared_kib * 1024;
  return facts;
}

GemmProblem dense(Type type, i64 m, i64 n, i64 k) {
  const auto operand = [&](i64 rows, i64 cols) {
    return Operand{type, nullptr, rows, cols, 1, rows, 1000, rows * cols};
  };
  return {{1}, operand(m, k), operand(k, n), {0}, operand(m, n)};
}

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

/// The signature of a tight product with the tile that the model chooses. `tn` makes K contiguous in A.
PipelinedSignature chosen(Type input, Type output, Extents size, bool tn = true, int sm = 90,
                          i64 spare = 1 << 30) {
  GemmProblem problem = dense(input, size.m, size.n, size.k);
  problem.c.type = output;
  for (Operand* operand : {&problem.a, &problem.b, &problem.c}) operand->data = reinterpret_cast<void*>(256);
  if (tn) problem.a = {input, problem.a.data, size.m, size.k, size.k, 1, 1000, size.m * size.k};
  PipelinedSignature signature =
      pipelined_signature(canonical(problem, Order::col_major), Precision::native, sm);
  if (!can_use_wgmma(signature.request())) {
    signature = pipelined_signature(canonical(problem, Order::row_major), Precision::native, sm);
  } else {
    std::swap(size.m, size.n);
  }
  signature.tile = choose_tile(signature.request(), size, spare, gpu(sm, 227));
  return signature;
}

constexpr Type bf16{Real::bf16};
constexpr Extents large{4096, 4096, 4096, 1};

TEST(TileChoice, FollowsTheShape) {
  const auto tile = [](Extents size, i64 spare = 1 << 30) {
    return chosen(bf16, bf16, size, true, 90, spare).tile;
  };
  EXPECT_EQ(std::tuple(tile(large).rows, tile(large).cols, tile(large).cluster), std::tuple(128, 256, 2));
  EXPECT_EQ(tile({1024, 1024, 1024, 1}).rows * tile({1024, 1024, 1024, 1}).cols, 128 * 64);
  EXPECT_EQ(tile({8192, 16, 8192, 1}).rows, 64);
  EXPECT_GT(tile({256, 256, 65536, 1}).splits, 4);
  EXPECT_EQ(tile({256, 256, 65536, 1}, 0).splits, 1);
  EXPECT_EQ(tile({256, 256, 65536, 1000}).splits, 1);
}

TEST(TileChoice, EveryTileFitsItsTarget) {
  for (const int sm : {75, 80, 90}) {
    for (const Type type : {Type{Real::int8}, bf16, {Real::fp32}, {Real::fp64}, {Real::fp64, true}}) {
      for (const bool tn : {false, true}) {
        const PipelinedSignature signature = chosen(type, type, large, tn, sm);
        for (TileChoice tile : tiles_for(signature.request())) {
          tile.step = signature.tile.step;
          const PipelinePlan plan = plan_pipeline(with_tile(signature.request(), tile));
          EXPECT_GE(plan.depth, 2) << signature.instantiation() << tile.rows << " x " << tile.cols;
          EXPECT_LE(plan.shared_bytes, shared_budget(sm, tile.blocks));
        }
      }
    }
  }
}

struct Shipped {
  const char* name;
  Type input;
  Type output;
  bool tn;
  int sm;
  std::size_t tiles;  ///< How many of the largest to compile, besides the choice for a large product.
};

class ShippedKernels : public testing::TestWithParam<Shipped> {};

TEST_P(ShippedKernels, NeitherSpillNorSerialise) {
  if (!INLAY_WITH_CUDA) GTEST_SKIP() << "This build has no CUDA toolkit.";
  const Shipped& given = GetParam();
  PipelinedSignature signature = chosen(given.input, given.output, large, given.tn, given.sm);
  const auto candidates = tiles_for(signature.request());
  for (std::size_t i = 0; i <= std::min(given.tiles, candidates.size()); ++i) {
    if (i > 0)
      signature.tile = {candidates[i - 1].rows,  candidates[i - 1].cols, signature.tile.step, 0, 0, 1,
                        candidates[i - 1].blocks};
    const std::string& log = jit::compile({"inlay/kernels/gemm.cuh",
                                           signature.instantiation(),
                                           {given.sm},
                                           signature.definitions(),
                                           {"--ptxas-options=-v"}})
                                 .log;
    EXPECT_THAT(log, testing::HasSubstr(" 0 bytes stack frame, 0 bytes spill")) << signature.definitions();
    EXPECT_THAT(log, testing::Not(testing::ContainsRegex("Performance Loss|ignored")))
        << signature.definitions();
  }
}

INSTANTIATE_TEST_SUITE_P(On, ShippedKernels,
                         testing::Values(Shipped{"bf16", bf16, bf16, true, 90, 99},
                                         Shipped{"fp16_nn", {Real::fp16}, {Real::fp32}, false, 90, 0},
                                         Shipped{"tf32", {Real::tf32}, {Real::fp32}, true, 90, 0},
                                         Shipped{"tf32_nn", {Real::tf32}, {Real::fp32}, false, 90, 99},
                                         Shipped{"fp8", {Real::e4m3}, bf16, true, 90, 99},
                                         Shipped{"int8", {Real::int8}, {Real::int32}, true, 90, 0},
                                         Shipped{"fp32", {Real::fp32}, {Real::fp32}, true, 90, 99},
                                         Shipped{"fp64", {Real::fp64}, {Real::fp64}, false, 90, 99},
                                         Shipped{"fp16_sm75", {Real::fp16}, {Real::fp16}, false, 75, 0},
                                         Shipped{"bf16_sm80", bf16, bf16, true, 80, 2},
                                         Shipped{"fp64_sm80", {Real::fp64}, {Real::fp64}, false, 80, 0},
                                         Shipped{"fp32_sm120", {Real::fp32}, {Real::fp32}, false, 120, 2}),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace inlay::detail
