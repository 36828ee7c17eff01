// The form that owns the tile loop, on every engine, type and order.
#include "pipeline/harness.cuh"

namespace inlay::test {
namespace {

template <class Shape, int Sm, bool ByWgmma, class A, class B, class C, int RowMajor>
void check_pipeline(int sum_digits = 0) {
  std::vector<Case> cases = aligned_cases();
  cases.push_back(ragged_case());
  if (Sm != 90) cases.push_back(Case(70, 37, 131).padded(1, 1));
  for (Case given : cases) {
    given.sum_digits = sum_digits;
    check_batches<A, B, C, RowMajor>(given, [](const auto& a, const auto& b, const auto& c) {
      const auto pipeline = make_pipeline<Shape, Sm>(a, b, c);
      using P = detail::Bare<decltype(pipeline)>;
      static_assert(P::uses_wgmma == ByWgmma);
      launch(multiply<P>, launch_for(pipeline), pipeline);
    });
  }
}

using Large = PipelineShape<128, 256>;
using Int8 = signed char;

struct Shallow : PipelineShape<64, 48> {
  static constexpr int depth = 2;
  static constexpr int blocks = 2;
};
struct WithoutALoader : PipelineShape<128, 64> {
  static constexpr int threads = 256;
  static constexpr int depth = 3;
};
struct OddBlock : PipelineShape<40, 24> {
  static constexpr int threads = 50;
  static constexpr int step = 12;
  static constexpr int depth = 4;
};

TEST_F(Hopper, KContiguous) { check_pipeline<Large, 90, true, Half, Half, Half, rows_of_a | rows_of_c>(); }
TEST_F(Hopper, KStrided) {
  check_pipeline<PipelineShape<128, 80>, 90, true, BFloat16, BFloat16, float, rows_of_b>();
}
TEST_F(Hopper, TwoStages) { check_pipeline<Shallow, 90, true, Half, Half, Half, 0>(); }
TEST_F(Hopper, Int8InAFixedBlock) {
  check_pipeline<WithoutALoader, 90, true, Int8, unsigned char, int, rows_of_a | rows_of_c>();
}
struct AThreadForEachRow : PipelineShape<256, 48> {
  static constexpr int threads = 256, depth = 2;
};
TEST_F(Hopper, WarpgroupsInterleaveTwoProducts) {
  check_pipeline<AThreadForEachRow, 90, true, Half, Half, float, rows_of_a>();
}
TEST_F(Hopper, Fp8) {
  check_pipeline<PipelineShape<64, 208>, 90, true, Float8E4M3, Float8E5M2, float, rows_of_a | rows_of_c>(14);
}

template <class Shape, int RowMajor>
void check_rounded_to_tf32() {
  for (Case given : {Case(80, 48, 624), ragged_case()}) {
    given.precision = Precision::tf32;
    check_batches<float, float, float, RowMajor>(given, [](const auto& a, const auto& b, const auto& c) {
      const auto pipeline = make_pipeline<Shape, 90>(converted<TFloat32>(a), converted<TFloat32>(b), c);
      using P = detail::Bare<decltype(pipeline)>;
      static_assert(P::uses_wgmma);
      launch(multiply<P>, launch_for(pipeline), pipeline);
    });
  }
}

TEST_F(Hopper, Fp32IsRoundedToTf32) { check_rounded_to_tf32<Shallow, rows_of_a>(); }
TEST_F(Hopper, Tf32AcrossKPassesThroughRegisters) { check_rounded_to_tf32<WithoutALoader, 0>(); }

template <int Rows, int Cols>
struct InTurns : PipelineShape<Rows, Cols> {
  static constexpr int teams = 2;
  static constexpr int depth = 3;
};

TEST_F(Hopper, TeamsTakeTilesInTurn) {
  check_pipeline<InTurns<128, 80>, 90, true, Half, Half, Half, rows_of_c>();
  check_rounded_to_tf32<InTurns<64, 48>, rows_of_c>();
}

TEST_F(Hopper, TallTiles) {
  check_pipeline<PipelineShape<256, 48>, 90, true, Half, Half, float, rows_of_a | rows_of_c>();
  check_pipeline<PipelineShape<192, 48>, 90, true, Half, Half, Half, rows_of_b>();
}

template <class P>
__global__ void __launch_bounds__(P::threads, P::blocks)
    update(const __grid_constant__ P pipeline, float alpha, float beta) {
  pipeline.for_each_tile(dynamic_shared(),
                         [&](const auto& tile, const auto& sums) { tile.store(alpha, sums, beta); });
}

template <class Shape, int Sm>
void check_update() {
  const Form form{detail::type_of<Half>(), detail::type_of<Half>(), detail::type_of<float>(), rows_of_c};
  for (const float beta : {0.F, -0.75F}) {
    check_product(form, Case(144, 304, 48).scaled(1.5, beta), [&](const detail::GemmProblem& p) {
      const auto pipeline = make_pipeline<Shape, Sm>(
          batch_of<const Half, false>(p.a), batch_of<const Half, false>(p.b), batch_of<float, true>(p.c));
      launch(update<detail::Bare<decltype(pipeline)>>, launch_for(pipeline), pipeline, 1.5F, beta);
    });
  }
}

TEST_F(Hopper, WholeAndCutTilesAreUpdated) { check_update<Shallow, 90>(); }
TEST(AnyGpu, WholeAndCutTilesAreUpdated) { check_update<Large, 75>(); }

template <class Base, int Down, int Across, int Deep>
struct Clustered : Base {
  static constexpr int cluster = Down;
  static constexpr int cluster_across = Across;
  static constexpr int cluster_deep = Deep;
};

TEST_F(Hopper, ClustersShareLoads) {
#if defined(INLAY_SIMULATED)
  GTEST_SKIP() << "The simulator has no clusters.";
#else
  check_pipeline<Clustered<PipelineShape<64, 96>, 2, 2, 1>, 90, true, Half, Half, float, rows_of_a>();
  check_pipeline<Clustered<InTurns<64, 96>, 2, 1, 1>, 90, true, Half, Half, Half, rows_of_b | rows_of_c>();
#endif
}

TEST_F(Hopper, ClustersAddUpPartsOfK) {
#if defined(INLAY_SIMULATED)
  GTEST_SKIP() << "The simulator has no clusters.";
#else
  check_pipeline<Clustered<Shallow, 1, 1, 5>, 90, false, double, double, double, 0>();
  // Two clusters take all the tiles, so that sums and loads pass through the ring in turn.
  for (const Case& given : aligned_cases()) {
    check_batches<Half, Half, Half, rows_of_c>(given, [](const auto& a, const auto& b, const auto& c) {
      const auto pipeline = make_pipeline<Clustered<PipelineShape<128, 48>, 1, 2, 3>, 90>(a, b, c);
      Launch few = launch_for(pipeline);
      few.grid = 2 * few.cluster;
      launch(multiply<detail::Bare<decltype(pipeline)>>, few, pipeline);
    });
  }
#endif
}

TEST(AnyGpu, Fp16) { check_pipeline<PipelineShape<64, 64>, 80, false, Half, Half, Half, rows_of_a>(); }
TEST(AnyGpu, Fp32InAnOddBlock) { check_pipeline<OddBlock, 75, false, float, float, float, rows_of_b>(); }
TEST_F(Hopper, Fp64) { check_pipeline<Shallow, 90, false, double, double, double, rows_of_c>(); }
TEST_F(Hopper, Fp32) {
  check_pipeline<PipelineShape<36, 40>, 90, false, float, float, float, rows_of_a | rows_of_b>();
}

TEST(AnyGpu, TheTargetFollowsTheGpuAndTheOperands) {
  for (const int offset : {0, 1}) {
    check_batches<Half, Half, Half, 0>(Case(80, 48, 64).padded(0, offset), [&](auto... operands) {
      const auto run = [&](const auto& pipeline) {
        using P = detail::Bare<decltype(pipeline)>;
        EXPECT_EQ(P::uses_wgmma, offset == 0 && detail::runs_sm90a_code<void>());
        launch(multiply<P>, launch_for(pipeline), pipeline);
      };
      with_pipeline<Shallow>(run, operands...);
    });
  }
}

template <class... Operands>
std::string refusal(const Operands&... operands) {
  try {
    make_pipeline<Large, 90>(operands...);
  } catch (const Error& error) {
    return error.what();
  }
  return "none";
}

TEST(AnyGpu, BadOperandsAreRefusedByName) {
  Half* data = reinterpret_cast<Half*>(256);
  const auto a = matrix(data, 8, 16);
  EXPECT_EQ(refusal(a, a),
            "cannot make a pipeline: A's columns differ from B's rows; A is 1 of 8 x 16, B is 1 of 8 x 16");
  const auto holds = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  EXPECT_PRED2(holds, refusal(a, transposed(a), a), "C must have A's rows and B's columns");
  EXPECT_PRED2(holds, refusal(batched(a, 2), batched(transposed(a), 3)), "batches of different sizes");
  EXPECT_PRED2(holds, refusal(batched(a, 2), transposed(a), matrix(data, 8, 8)), "C needs an item for each");
  EXPECT_PRED2(holds, refusal(matrix(data, 8, 16, 9), transposed(a)), "multiples of 16 bytes");
}

}  // namespace
}  // namespace inlay::test
