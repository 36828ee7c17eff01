#include "cli/bench/solver_bench.hpp"

#include <gtest/gtest.h>

#include <array>

#include "bench/fake_solvers.hpp"

namespace inlay::cli::bench {
namespace {

class OnAFakeGpu : public testing::Test {
 protected:
  static void SetUpTestSuite() { fake::install_solvers(); }

  void solve(const SolveProblem& problem) const { fake::solve(bench.gpu().stream(), problem, 2); }

  SolverBench bench;
};

TEST_F(OnAFakeGpu, EveryOperationIsTimedOnFreshInputsBesideItsPeer) {
  for (const Solver routine : {Solver::potrf, Solver::trsm, Solver::getrf, Solver::gesv, Solver::posv}) {
    for (const Systems& systems :
         {Systems{{routine}, fp32, true, 3, 260}, Systems{{routine}, fp64, false, 5, 7}}) {
      SCOPED_TRACE(systems.name());
      bench.prepare(systems);
      const Row row = bench.measure([&](const SolveProblem& problem) { solve(problem); });
      EXPECT_EQ(row.fault.value_or(""), "");
      EXPECT_EQ(row.peer, is_cholesky(routine) ? "cuSOLVER" : "cuBLAS") << row.note;
      EXPECT_EQ(row.ms, 2);
      EXPECT_EQ(row.peer_ms, writes_a(routine) && has_b(routine) ? 6 : 3);
      for (const double error : {row.error, row.peer_error.value_or(0)}) {
        EXPECT_GT(error, 0);
        EXPECT_LT(error, systems.element == fp32 ? 1e-6 : 1e-15);
      }
    }
  }
}

TEST_F(OnAFakeGpu, ASkippedItemOrInfoIsAFault) {
  bench.prepare({{Solver::posv}, fp32, false, 4, 300});
  const auto fault_of = [&](const auto& change) {
    const auto changed = [&](SolveProblem problem) {
      change(problem);
      solve(problem);
    };
    return bench.measure(changed, WithPeer::no).fault.value_or("");
  };
  EXPECT_EQ(fault_of([](SolveProblem&) {}), "");
  EXPECT_TRUE(fault_of([](SolveProblem& problem) {
                --problem.a.batch;
              }).starts_with("in item 299 of posv fp32 col 4, the scaled residual is"));
  EXPECT_EQ(fault_of([](SolveProblem& problem) { problem.info.batch = 0; }),
            "in item 0 of posv fp32 col 4, info is -1");
}

TEST_F(OnAFakeGpu, ThePeersChunksCoverTheBatch) {
  const Systems systems{{Solver::gesv}, fp32, false, 1, grid_items + 5};
  const Gpu& gpu = bench.gpu();
  const cuda::Buffer memory = gpu.allocate(4 * systems.a_bytes());
  auto* const a = static_cast<float*>(memory.data());
  const SolveProblem problem =
      systems.on({a, a + systems.batch, a + 2 * systems.batch, a + 3 * systems.batch});
  gpu.fill_random(memory, fp32.type);
  SolverPeer peer(gpu);
  peer.variants(problem).at(1).run(systems.batch);
  const std::vector<i64> items{0, grid_items, systems.batch - 1};
  for (const std::byte byte : gpu.fetch(problem.info, items)) EXPECT_EQ(byte, std::byte{0});
  EXPECT_EQ(gpu.fetch(problem.pivots, items)[2 * sizeof(int)], std::byte{1});
}

TEST(Systems, AreWhatTheHostApiTakes) {
  for (const Operation operation : all_operations()) {
    const Systems systems{operation, fp32, operation.is_latency, 6, 3};
    const DistinctItems distinct(systems);
    reference::Matrix a = distinct.a();
    reference::Matrix b = distinct.b();
    std::array<int, 18> pivots{};
    std::array info{-1, -1, -1};
    const Addresses result{a.allocation(), b.allocation(), pivots.data(), info.data()};
    EXPECT_FALSE(distinct.residual(systems, 0, result).passed());
    detail::solve(Context::cpu(), call_of(systems.on(result)), {});
    EXPECT_TRUE(distinct.residual(systems, 0, result).passed()) << systems.name();
    EXPECT_EQ(info[2], has_info(operation.routine) ? 0 : -1);
  }
}

TEST(Systems, CountEachMatrixReadOnceAndEachWrittenOnce) {
  EXPECT_EQ((Systems{{Solver::getrf}, fp32, false, 4, 10}.traffic()), 10 * 4 * 2 * 16);
  EXPECT_EQ((Systems{{Solver::trsm}, fp64, false, 4, 10}.traffic()), 10 * 8 * 3 * 16);
  EXPECT_EQ((Systems{{Solver::posv}, fp32, true, 4, 10}.traffic()), 10 * 4 * 2 * (16 + 4));
}

}  // namespace
}  // namespace inlay::cli::bench
