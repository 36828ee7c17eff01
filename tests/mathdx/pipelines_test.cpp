// Device and tile pipelines, under both protocols.
#include <gmock/gmock.h>

#include "mathdx/program.hpp"

namespace inlay::test {
namespace {

using detail::Real;
using reference::Matrix;

constexpr reference::Order in_rows = reference::Order::row_major;

/// What every test has: a kernel that makes the device pipeline, and the start of one that takes a tile.
constexpr const char* pipeline_preamble = R"(
  FUNCTION OPEN(P, P, char*, int*, int*); FUNCTION CLOSE(P); FUNCTION EXECUTE(P, T); FUNCTION UNMAKE(P);
  KERNEL unmake(Arguments x) { UNMAKE({x.state}); }
  #define STORAGE alignas(SUMS_ALIGNMENT) char sum_bytes[SUMS_BYTES]; alignas(TILE_ALIGNMENT) char tile_bytes[TILE_BYTES]; \
    const T sums{sum_bytes}; const P device{x.state}, tile{tile_bytes}
  #define TILE_KERNEL KERNEL __launch_bounds__(THREADS, 1)
)";

struct PipelineCase {
  PipelineCase(Operators operators, cublasdxTensor a, cublasdxTensor b, long long depth,
               cublasdxBlockSizeStrategy strategy) {
    operators.insert({{CUBLASDX_OPERATOR_WITH_PIPELINE, {1}},
                      {CUBLASDX_OPERATOR_ENABLE_INPUT_STREAMING, {1}},
                      {CUBLASDX_OPERATOR_ALIGNMENT, {16, 16, 16}}});
    h = describe(operators);
    sums = tensor(h, CUBLASDX_TENSOR_SUGGESTED_ACCUMULATOR_C);
    made = pipelines(h, a, b, depth, strategy);
    threads = trait(made.device, CUBLASDX_PIPELINE_TRAIT_BLOCK_DIM, 3)[0];
  }

  void add_to(Generated& test) const {
    test.add("MAKE", function(h, CUBLASDX_DEVICE_FUNCTION_CREATE, {}, {made.device}));
    test.add("UNMAKE", function(h, CUBLASDX_DEVICE_FUNCTION_DESTROY, {}, {made.device}));
    test.add("OPEN", function(h, CUBLASDX_DEVICE_FUNCTION_CREATE, {}, {made.tile}));
    test.add("CLOSE", function(h, CUBLASDX_DEVICE_FUNCTION_DESTROY, {}, {made.tile}));
    test.add("EXECUTE", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {sums}, {made.tile}));
    test.define_storage("SUMS", sums);
    test.define("TILE_BYTES", trait(made.tile, CUBLASDX_PIPELINE_TRAIT_STORAGE_BYTES)[0]);
    test.define("TILE_ALIGNMENT", trait(made.tile, CUBLASDX_PIPELINE_TRAIT_STORAGE_ALIGNMENT_BYTES)[0]);
    test.define("THREADS", threads);
  }

  void run(Machine& machine, Arguments arguments, unsigned down, unsigned across) const {
    const std::vector<char> garbage(trait(made.device, CUBLASDX_PIPELINE_TRAIT_STORAGE_BYTES)[0], '?');
    arguments.state = machine.upload(garbage.data(), garbage.size());
    machine.launch("make", {{1, 1, 1}, {1, 1, 1}}, arguments);
    const long long bytes = trait(made.device, CUBLASDX_PIPELINE_TRAIT_BUFFER_SIZE)[0];
    machine.launch("run", {{down, across, 1}, {static_cast<unsigned>(threads), 1, 1}, bytes}, arguments);
    machine.launch("unmake", {{1, 1, 1}, {1, 1, 1}}, arguments);
  }

  cublasdxDescriptor h;
  cublasdxTensor sums;
  Pipelines made{};
  long long threads;
};

TEST_P(Generated, APipelineInAFixedBlockOnWgmma) {
  const PipelineCase pipeline(
      {{CUBLASDX_OPERATOR_SIZE, {128, 32, 32}},
       {CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_I8, COMMONDX_PRECISION_I8, COMMONDX_PRECISION_I32}},
       {CUBLASDX_OPERATOR_BLOCK_DIM, {128, 1, 1}}},
      strided(COMMONDX_R_8I, {256, 400}, {400, 1}), strided(COMMONDX_R_8I, {400, 64}, {1, 400}), 4,
      CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED);
  EXPECT_EQ(pipeline.threads, 128);
  EXPECT_THAT(pipeline_name(pipeline.made.device), testing::HasSubstr("wgmma"));
  pipeline.add_to(*this);
  add("CREATE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_CREATE, {pipeline.sums}, {pipeline.made.tile}));
  add("REWIND", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_RESET, {}, {pipeline.made.tile}));
  add("FINISH", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_FINISH_ACCUMULATION, {pipeline.sums}));
  add("STORE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_COPY,
                        {pipeline.sums, strided(COMMONDX_R_32I, {128, 32}, {64, 1})}));
  if (!build(std::string(pipeline_preamble) + R"(
    FUNCTION MAKE(P, T, T); FUNCTION CREATE(P, T); FUNCTION REWIND(P); FUNCTION FINISH(T); FUNCTION STORE(T, T);
    KERNEL make(Arguments x) { MAKE({x.state}, {x.a}, {x.b}); }
    TILE_KERNEL run(Arguments x) {
      STORAGE;
      int row = blockIdx.x, col = blockIdx.y;
      OPEN(device, tile, shared_bytes(), &row, &col);
      CREATE(tile, sums);
      EXECUTE(tile, sums);
      REWIND(tile);
      EXECUTE(tile, sums);
      FINISH(sums);
      STORE(sums, {x.c + 4 * (128 * 64 * row + 32 * col)});
      CLOSE(tile);
    })"))
    return;

  const Problem problem{Matrix::random({Real::int8}, {256, 400}, 1, {in_rows}),
                        Matrix::random({Real::int8}, {400, 64}, 2),
                        Matrix({Real::int32}, {256, 64}, {in_rows}),
                        {2},
                        {0}};
  const Arguments arguments = upload(problem);
  pipeline.run(*machine_, arguments, 2, 2);
  judge(problem, arguments, product_of(problem));
}

TEST_P(Generated, APipelineTakesTf32AcrossKOnWgmma) {
  const PipelineCase pipeline({{CUBLASDX_OPERATOR_SIZE, {64, 32, 32}},
                               {CUBLASDX_OPERATOR_ARRANGEMENT, {0, 0, 0}},
                               {CUBLASDX_OPERATOR_PRECISION,
                                {COMMONDX_PRECISION_TF32, COMMONDX_PRECISION_TF32, COMMONDX_PRECISION_F32}}},
                              strided(COMMONDX_R_32TF, {64, 200}, {1, 64}),
                              strided(COMMONDX_R_32TF, {200, 32}, {1, 200}), 3,
                              CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED);
  EXPECT_THAT(pipeline_name(pipeline.made.device), testing::HasSubstr("wgmma"));
  pipeline.add_to(*this);
  add("CREATE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_CREATE, {pipeline.sums}, {pipeline.made.tile}));
  add("STORE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_COPY,
                        {pipeline.sums, strided(COMMONDX_R_32F, {64, 32}, {1, 64})}));
  if (!build(std::string(pipeline_preamble) + R"(
    FUNCTION MAKE(P, T, T); FUNCTION CREATE(P, T); FUNCTION STORE(T, T);
    KERNEL make(Arguments x) { MAKE({x.state}, {x.a}, {x.b}); }
    TILE_KERNEL run(Arguments x) {
      STORAGE;
      int first = 0;
      OPEN(device, tile, shared_bytes(), &first, &first);
      CREATE(tile, sums);
      EXECUTE(tile, sums);
      STORE(sums, {x.c});
      CLOSE(tile);
    })"))
    return;

  const Problem problem{Matrix::random({Real::fp32}, {64, 200}, 1),
                        Matrix::random({Real::fp32}, {200, 32}, 2),
                        Matrix({Real::fp32}, {64, 32}),
                        {1},
                        {0}};
  const Arguments arguments = upload(problem);
  pipeline.run(*machine_, arguments, 1, 1);
  judge(problem, arguments, product_of(problem), {Precision::tf32});
}

TEST_P(Generated, APipelineWithALoaderAndACallback) {
  const PipelineCase pipeline({{CUBLASDX_OPERATOR_SIZE, {64, 16, 64}},
                               {CUBLASDX_OPERATOR_ARRANGEMENT, {0, 0, 0}},
                               {CUBLASDX_OPERATOR_PRECISION,
                                {COMMONDX_PRECISION_BF16, COMMONDX_PRECISION_BF16, COMMONDX_PRECISION_F32}}},
                              strided(COMMONDX_R_16BF, {runtime, runtime}, {1, runtime}),
                              strided(COMMONDX_R_16BF, {runtime, runtime}, {1, runtime}),
                              LIBMATHDX_MAX_PIPELINE_DEPTH, CUBLASDX_BLOCK_SIZE_STRATEGY_HEURISTIC);
  EXPECT_EQ(pipeline.threads, 256);
  pipeline.add_to(*this);
  const cublasdxDeviceFunction epilogue =
      function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_EPILOGUE, {pipeline.sums}, {pipeline.made.tile});
  must(cublasdxSetDeviceFunctionOptionStr(epilogue, CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK, "callback"));
  add("EPILOGUE", epilogue);
  add("CREATE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_CREATE, {pipeline.sums}, {pipeline.made.tile}));
  add("UPDATE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_AXPBY,
                         {pipeline.sums, strided(COMMONDX_R_32F, {runtime, runtime}, {1, runtime})}));
  if (!build(std::string(pipeline_preamble) + R"(
    struct Output { Ragged c; void *alpha, *beta; };
    FUNCTION MAKE(P, Ragged, Ragged); FUNCTION CREATE(P, T); FUNCTION EPILOGUE(P, T, void*);
    FUNCTION UPDATE(void*, T, void*, Ragged);
    FUNCTION callback(T sums, Output* output) {
      if (threadIdx.x >= 128) __trap();
      UPDATE(output->alpha, sums, output->beta, output->c);
    }
    KERNEL make(Arguments x) { MAKE({x.state}, {x.a, {x.n[0], x.n[2]}, {72}}, {x.b, {x.n[2], x.n[1]}, {1104}}); }
    TILE_KERNEL run(Arguments x) {
      STORAGE;
      int row = blockIdx.x, col = blockIdx.y;
      OPEN(device, tile, shared_bytes(), &row, &col);
      CREATE(tile, sums);
      EXECUTE(tile, sums);
      Output output{{x.c + 4 * (64 * row + 16 * col * x.n[0]), {x.n[0] - 64 * row, x.n[1] - 16 * col}, {x.n[0]}}, x.alpha, x.beta};
      EPILOGUE(tile, sums, &output);
      CLOSE(tile);
    })"))
    return;

  for (const int k : {1099, 0}) {
    const Problem problem{Matrix::random({Real::bf16}, {67, k}, 1, {{}, 72}),
                          Matrix::random({Real::bf16}, {k, 21}, 2, {{}, 1104}),
                          Matrix::random({Real::fp32}, {67, 21}, 3),
                          {3},
                          {-2}};
    const Arguments arguments = upload(problem, {67, 21, k});
    pipeline.run(*machine_, arguments, 2, 2);
    judge(problem, arguments, product_of(problem), {.random_inputs = true});
  }
}

/// C = A(0)·B(1) + A(1)·B(2), with an accumulator that is made before any pipeline.
TEST_P(Generated, APipelineOfBatchesOnCopies) {
  const PipelineCase pipeline({{CUBLASDX_OPERATOR_SIZE, {16, 8, 8}},
                               {CUBLASDX_OPERATOR_ARRANGEMENT, {0, 1, 0}},
                               {CUBLASDX_OPERATOR_BLOCK_DIM, {40, 1, 1}}},
                              strided(COMMONDX_R_32F, {32, 27, 2}, {1, 33, 33LL * 27}),
                              strided(COMMONDX_R_32F, {27, 8, 3}, {8, 1, 27LL * 8}), 3,
                              CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED);
  EXPECT_EQ(pipeline.threads, 40);
  pipeline.add_to(*this);
  const cublasdxTensor fragment = tensor(pipeline.h, CUBLASDX_TENSOR_SUGGESTED_RMEM_C);
  add("CREATE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_CREATE, {pipeline.sums}));
  add("RESET",
      function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_RESET, {}, {pipeline.made.device, pipeline.made.tile}));
  add("RESULTS", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_COPY, {pipeline.sums, fragment}));
  add("STORE", function(pipeline.h, CUBLASDX_DEVICE_FUNCTION_COPY,
                        {fragment, tensor(pipeline.h, CUBLASDX_TENSOR_GMEM_C)}, {pipeline.made.tile}));
  define_storage("FRAGMENT", fragment);
  if (!build(std::string(pipeline_preamble) + R"(
    FUNCTION MAKE(P, T, T); FUNCTION CREATE(T); FUNCTION RESET(P, P, int*, int*); FUNCTION RESULTS(T, T);
    FUNCTION STORE(P, T, Leading);
    KERNEL make(Arguments x) { MAKE({x.state}, {x.a}, {x.b}); }
    TILE_KERNEL run(Arguments x) {
      STORAGE;
      alignas(FRAGMENT_ALIGNMENT) char fragment[FRAGMENT_BYTES];
      int row[] = {static_cast<int>(blockIdx.x), 0}, col[] = {0, 1};
      CREATE(sums);
      OPEN(device, tile, shared_bytes(), row, col);
      EXECUTE(tile, sums);
      row[1] = 1, col[1] = 2;
      RESET(device, tile, row, col);
      EXECUTE(tile, sums);
      RESULTS(sums, {fragment});
      STORE(tile, {fragment}, {x.c + 4 * 16 * blockIdx.x, {32}});
      CLOSE(tile);
    })"))
    return;

  const Problem problem{Matrix::random({Real::fp32}, {32, 54}, 1, {{}, 33}),
                        Matrix::random({Real::fp32}, {81, 8}, 2, {in_rows}),
                        Matrix({Real::fp32}, {32, 8}),
                        {1},
                        {0}};
  const Arguments arguments = upload(problem);
  pipeline.run(*machine_, arguments, 2, 1);
  detail::GemmProblem seen = product_of(problem);
  seen.b.data = reference::address_of(seen.b, {27, 0});
  seen.b.rows = 54;
  judge(problem, arguments, seen);
}

}  // namespace
}  // namespace inlay::test
