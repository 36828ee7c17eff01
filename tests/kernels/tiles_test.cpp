// The host's choice of a pipeline's tile and of the backend. Every tile must fit its GPU, and compile well.
#include <gmock/gmock.h>

#include "host/own/pipelined.hpp"
#include "host/own/repack.hpp"
#include "host/own_gemm.hpp"
#include "jit/compiler.hpp"
#include "kernels/problems.hpp"

namespace inlay::detail {
namespace {

constexpr Type bf16{Real::bf16};
constexpr Type fp32{Real::fp32};
constexpr Type fp64{Real::fp64};
constexpr Workload large{4096, 4096, 4096, 1};

/// A tight product. `tn` makes K contiguous in A.
GemmProblem product(Type input, Type output, const Workload& size, bool tn = true) {
  GemmProblem problem = dense(input, size.m, size.n, size.k);
  problem.c.type = output;
  if (tn) problem.a = {input, nullptr, size.m, size.k, size.k, 1, 0, size.m * size.k};
  for (Operand* operand : {&problem.a, &problem.b, &problem.c}) {
    operand->data = reinterpret_cast<void*>(256);
    operand->batch = size.batch;
  }
  return problem;
}

PipelinedSignature sign(Type input, Type output, bool tn = true, int sm = 90) {
  const GemmProblem problem = product(input, output, large, tn);
  const auto signature = pipelined_signature(canonical(problem, Order::col_major), Precision::native, sm);
  if (runs_on_wgmma(signature.request())) return signature;
  return pipelined_signature(canonical(problem, Order::row_major), Precision::native, sm);
}

TileChoice tile_for(const Workload& work, i64 spare = 1 << 30) {
  return choose_tile(sign(bf16, bf16).request(), work, spare, gpu(90, 227)).tile;
}

TEST(TileChoice, FollowsTheShape) {
  const TileChoice wide = tile_for(large);
  EXPECT_EQ(std::tuple(wide.rows, wide.cols, wide.cluster.size()), std::tuple(128, 256, 2));
  EXPECT_EQ(tile_for({1024, 1024, 1024, 1}).rows * tile_for({1024, 1024, 1024, 1}).cols, 128 * 64);
  EXPECT_EQ(tile_for({16, 8192, 8192, 1}).flipped, 1);
  EXPECT_EQ(tile_for({4096, 3072, 768, 1}).teams, 2);
  EXPECT_GT(tile_for({128, 128, 128, 8192}).tiles_each, 0);
}

TEST(TileChoice, SplitsOnlyWhereThatHelpsAndThereIsRoom) {
  EXPECT_GT(tile_for({128, 128, 4096, 1}, 0).cluster.deep, 2);
  EXPECT_EQ(tile_for({4096, 4096, 128, 1}).cluster.deep, 1);
  EXPECT_GT(tile_for({256, 256, 65536, 1}).splits, 4);
  EXPECT_EQ(tile_for({256, 256, 65536, 1}, 0).splits, 1);
  EXPECT_EQ(tile_for({256, 256, 65536, 1000}).splits, 1);
}

TEST(TileChoice, ClustersPromotedSumsOnlyInLongProductsOrForStraddlingLines) {
  const auto blocks = [](const Workload& work) {
    return choose_tile(sign({Real::e4m3}, bf16).request(), work, 0, gpu(90, 227)).tile.cluster.size();
  };
  EXPECT_EQ(blocks({3072, 3072, 3840, 1}), 1);
  EXPECT_EQ(blocks({3072, 3072, 3856, 1, 16, 16}), 2);
  EXPECT_EQ(blocks({8192, 8192, 8192, 1}), 2);
}

TEST(TileChoice, EveryTileFitsItsTarget) {
  for (const int sm : {75, 80, 90}) {
    for (const Type type : {Type{Real::int8}, bf16, {Real::tf32}, fp32, fp64, {Real::fp64, true}}) {
      for (const bool tn : {false, true}) {
        const PipelinedSignature signature = sign(type, type, tn, sm);
        for (const TileChoice& tile : tiles_for(signature.request(), Epilogue::plain)) {
          const PipelinePlan plan = plan_pipeline(with_tile(signature.request(), tile));
          EXPECT_GE(plan.depth, 2) << signature.instantiation() << tile.rows << " x " << tile.cols;
          EXPECT_LE(plan.shared_bytes, shared_budget(sm, tile.blocks));
        }
      }
    }
  }
}

TEST(Advantage, IsClaimedOnlyWhereItWasMeasured) {
  const auto wins = [](Type type, const Workload& size, int sm = 90) {
    return own_gemm_is_faster(product(type, type, size), Precision::native, gpu(sm, 227));
  };
  EXPECT_TRUE(wins(bf16, {8192, 8192, 8192, 1}));
  EXPECT_TRUE(wins(bf16, {4095, 4097, 4099, 1}));
  EXPECT_TRUE(wins(fp32, {96, 96, 96, 7000}));
  EXPECT_TRUE(wins(fp64, {27, 27, 99, 7000}, 80));
  // One small odd input costs us little, and keeps cuBLAS from its fast kernels.
  EXPECT_TRUE(
      own_gemm_is_faster(product(bf16, bf16, {4640, 40, 5007, 1}, false), Precision::native, gpu(90, 227)));
  EXPECT_TRUE(wins(bf16, {448, 320, 7808, 1}));
  EXPECT_FALSE(wins(bf16, {256, 256, 65536, 1}));
  EXPECT_FALSE(wins(bf16, {87, 217, 122, 1}));
  EXPECT_FALSE(wins(fp64, {27, 27, 99, 1}));
  EXPECT_FALSE(wins(fp64, large));
  EXPECT_FALSE(wins(fp32, large));
  EXPECT_FALSE(wins(bf16, {8192, 8192, 8192, 1}, 80));
  EXPECT_FALSE(wins({Real::fp32, true}, {1024, 1024, 1024, 1}));
}

TEST(Advantage, HoldsInOtherLayoutsUnlessLinesStraddleTheCaches) {
  const auto wins = [](const Workload& size) {
    return own_gemm_is_faster(product(bf16, bf16, size, false), Precision::native, gpu(90, 227));
  };
  EXPECT_TRUE(wins({8192, 8192, 8192, 1}));
  EXPECT_FALSE(wins({8392, 1912, 6264, 1}));
}

TEST(Advantage, OperandsThatWillBeStagedCountAsAligned) {
  GemmProblem problem = product(bf16, bf16, large);
  const double placed = forecast_pipelined(problem, Precision::native, gpu(90, 227)).microseconds;
  problem.a.data = problem.b.data = problem.c.data = nullptr;
  EXPECT_EQ(forecast_pipelined(problem, Precision::native, gpu(90, 227)).microseconds, placed);
}

TEST(Advantage, OnlyOneOfTwoTf32InputsAcrossKIsRepacked) {
  const auto repacked = [](bool a_along_k, bool b_along_k) {
    GemmProblem problem = product(fp32, fp32, {8192, 1024, 4096, 1}, a_along_k);
    if (!b_along_k) problem.b = {fp32, problem.b.data, 4096, 1024, 1024, 1};
    imagine_repacked(problem, Precision::tf32, 90);
    return std::pair(problem.a.type != fp32, problem.b.type != fp32);
  };
  EXPECT_EQ(repacked(false, true), std::pair(false, false));
  EXPECT_EQ(repacked(true, false), std::pair(false, false));
  EXPECT_EQ(repacked(false, false), std::pair(false, true));
}

struct Shipped {
  const char* name;
  Type input;
  Type output;
  FinishSignature finish;
  bool tn;
  int sm;
  int least_results;  ///< Smaller tiles have registers to spare, and are left out for time.
};

class ShippedKernels : public testing::TestWithParam<Shipped> {};

TEST_P(ShippedKernels, NeitherSpillNorSerialise) {
  if (!INLAY_WITH_CUDA) GTEST_SKIP() << "This build has no CUDA toolkit.";
  const Shipped& given = GetParam();
  PipelinedSignature signature = sign(given.input, given.output, given.tn, given.sm);
  signature.finish = given.finish;
  const bool is_heavy = given.finish.addend == Addend::output || given.finish.activation > Activation::relu;
  const Epilogue epilogue = is_heavy                                 ? Epilogue::heavy
                            : given.finish.addend == Addend::nothing ? Epilogue::plain
                                                                     : Epilogue::light;
  int compiled = 0;
  for (const TileChoice& tile : tiles_for(signature.request(), epilogue)) {
    if (tile.rows * tile.cols * tile.teams * tile.blocks < given.least_results) continue;
    signature.tile = tile;
    signature.tile.cluster = clusters_for(signature.request()).back();
    SCOPED_TRACE(signature.definitions());
    const std::string& log = jit::compile({"inlay/kernels/gemm.cuh",
                                           signature.instantiation(),
                                           {given.sm},
                                           signature.definitions(),
                                           {"--ptxas-options=-v"}})
                                 .log;
    EXPECT_THAT(log, testing::HasSubstr(" 0 bytes stack frame, 0 bytes spill"));
    EXPECT_THAT(log, testing::Not(testing::ContainsRegex("Performance Loss|ignored")));
    ++compiled;
  }
  EXPECT_GT(compiled, 0);
}

constexpr FinishSignature with_beta{Addend::output, Activation::none, {}};
constexpr FinishSignature relu{Addend::bias_of_col, Activation::relu, bf16, 1};
constexpr FinishSignature gelu{Addend::bias_of_col, Activation::gelu, bf16, 1};

constexpr Shipped shipped[] = {{"bf16", bf16, bf16, {}, true, 90, 0},
                               {"bf16_relu", bf16, bf16, relu, true, 90, 192 * 192},
                               {"bf16_gelu", bf16, bf16, gelu, true, 90, 256 * 144},
                               {"fp16_nn_beta", {Real::fp16}, fp32, with_beta, false, 90, 256 * 144},
                               {"tf32", {Real::tf32}, fp32, {}, true, 90, 256 * 192},
                               {"tf32_nn", {Real::tf32}, fp32, {}, false, 90, 128 * 224},
                               {"tf32_nn_beta", {Real::tf32}, fp32, with_beta, false, 90, 128 * 224},
                               {"fp8", {Real::e4m3}, bf16, {}, true, 90, 128 * 192},
                               {"fp8_relu", {Real::e4m3}, bf16, relu, true, 90, 128 * 256},
                               {"fp8_beta", {Real::e4m3}, bf16, with_beta, true, 90, 128 * 256},
                               {"int8", {Real::int8}, {Real::int32}, {}, true, 90, 256 * 208},
                               {"fp32", fp32, fp32, {}, true, 90, 128 * 128},
                               {"fp32_nn_beta", fp32, fp32, with_beta, false, 90, 128 * 256},
                               {"fp64_beta", fp64, fp64, with_beta, false, 90, 96 * 96},
                               {"fp16_sm75", {Real::fp16}, {Real::fp16}, {}, false, 75, 128 * 256},
                               {"bf16_sm80", bf16, bf16, {}, true, 80, 128 * 256},
                               {"fp64_sm80", fp64, fp64, {}, false, 80, 128 * 128},
                               {"fp32_sm120", fp32, fp32, {}, false, 120, 128 * 256}};

INSTANTIATE_TEST_SUITE_P(On, ShippedKernels, testing::ValuesIn(shipped),
                         [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace inlay::detail
