// Traits, names and symbols; and each refusal, with its numbers and without a compiler.
#include <gmock/gmock.h>
#include <libmathdx.h>

#include <set>

#include "mathdx/client.hpp"
#include "mathdx/fake_compiler.hpp"

namespace inlay::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

template <class Call>
std::string refusal_of(const Call& call) {
  const long before = compilations();
  try {
    call();
  } catch (const std::runtime_error& error) {
    EXPECT_THAT(error.what(), StartsWith("COMMONDX_INVALID_VALUE"));
    EXPECT_EQ(compilations(), before);
    return error.what();
  }
  return "it was accepted";
}
#define EXPECT_REFUSED(cause, ...) EXPECT_THAT(refusal_of([&] { __VA_ARGS__; }), HasSubstr(cause))

const std::pair<const cublasdxOperatorType, Integers> on_pointers{CUBLASDX_OPERATOR_API, {CUBLASDX_API_SMEM}};
const std::pair<const cublasdxOperatorType, Integers> pipelined{CUBLASDX_OPERATOR_WITH_PIPELINE, {1}};
const std::pair<const cublasdxOperatorType, Integers> in_halves{
    CUBLASDX_OPERATOR_PRECISION, {COMMONDX_PRECISION_F16, COMMONDX_PRECISION_F16, COMMONDX_PRECISION_F32}};
const std::pair<const cublasdxOperatorType, Integers> well_aligned{CUBLASDX_OPERATOR_ALIGNMENT, {16, 16, 16}};

void finalize(commondxCode code, const Handles& functions) {
  must(cublasdxFinalizeDeviceFunctions(code, functions.size(), functions.data()));
}

TEST(Traits, OfADescriptor) {
  const cublasdxDescriptor h = describe({in_halves, {CUBLASDX_OPERATOR_SIZE, {64, 24, 32}}});
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_VALUE_TYPE), Integers({COMMONDX_R_16F, COMMONDX_R_16F, COMMONDX_R_32F}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_ARRANGEMENT), Integers({1, 0, 0}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_LEADING_DIMENSION), Integers({32, 32, 64}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_SUGGESTED_LEADING_DIMENSION), Integers({40, 40, 72}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_ALIGNMENT), Integers({2, 2, 4}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_BLOCK_DIM), Integers({128, 1, 1}));

  const Integers block{8, 4, 2};
  must(cublasdxSetOperatorInt64s(h, CUBLASDX_OPERATOR_BLOCK_DIM, 3, block.data()));
  must(cublasdxSetOperatorInt64(h, CUBLASDX_OPERATOR_TYPE, CUBLASDX_TYPE_COMPLEX));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_MAX_THREADS_PER_BLOCK, 1), Integers({64}));
  EXPECT_EQ(trait(h, CUBLASDX_TRAIT_SUGGESTED_BLOCK_DIM), Integers({128, 1, 1}));
  std::array<commondxValueType, 3> types{};
  must(cublasdxGetTraitCommondxDataTypes(h, CUBLASDX_TRAIT_VALUE_TYPE, 3, types.data()));
  EXPECT_THAT(types, testing::ElementsAre(COMMONDX_C_16F, COMMONDX_C_16F, COMMONDX_C_32F));
}

TEST(Traits, OfTensors) {
  const cublasdxDescriptor h = describe({in_halves, well_aligned, {CUBLASDX_OPERATOR_SIZE, {64, 24, 32}}});
  const auto facts = [](cublasdxTensor t) {
    return Integers{
        trait(t, CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES), trait(t, CUBLASDX_TENSOR_TRAIT_ALIGNMENT_BYTES),
        trait(t, CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE), trait(t, CUBLASDX_TENSOR_TRAIT_MEMORY_SPACE)};
  };
  const cublasdxTensor a = tensor(h, CUBLASDX_TENSOR_SUGGESTED_SMEM_A);
  EXPECT_EQ(facts(a), Integers({4096, 16, 2048, CUBLASDX_MEMORY_SPACE_SMEM}));
  EXPECT_EQ(facts(like(a, COMMONDX_R_8I)), Integers({2048, 1, 2048, CUBLASDX_MEMORY_SPACE_SMEM}));
  EXPECT_EQ(facts(tensor(h, CUBLASDX_TENSOR_GMEM_C)), Integers({6144, 4, 1536, CUBLASDX_MEMORY_SPACE_GMEM}));
  EXPECT_EQ(facts(strided(COMMONDX_C_32F, {3, 2}, {1, 10})),
            Integers({104, 8, 6, CUBLASDX_MEMORY_SPACE_GMEM}));
  EXPECT_EQ(trait(tensor(h, CUBLASDX_TENSOR_RMEM_C), CUBLASDX_TENSOR_TRAIT_STORAGE_BYTES),
            4 * trait(tensor(h, CUBLASDX_TENSOR_ACCUMULATOR_C), CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE));

  const cublasdxTensor same = tensor(h, CUBLASDX_TENSOR_SUGGESTED_SMEM_A);
  const cublasdxTensor plain = tensor(h, CUBLASDX_TENSOR_SMEM_A);
  EXPECT_EQ(tensor_name(a), tensor_name(same));
  EXPECT_NE(tensor_name(a), tensor_name(plain));
  EXPECT_EQ(trait(a, CUBLASDX_TENSOR_TRAIT_UID), trait(same, CUBLASDX_TENSOR_TRAIT_UID));
  EXPECT_NE(trait(a, CUBLASDX_TENSOR_TRAIT_UID), trait(plain, CUBLASDX_TENSOR_TRAIT_UID));
}

TEST(Pipelines, TakeTmaOnlyWhereItCanRun) {
  const auto name = [](const Operators& more, long long leading, long long alignment = 0) {
    Operators operators = more;
    operators.insert({in_halves, pipelined, well_aligned, {CUBLASDX_OPERATOR_SIZE, {128, 128, 32}}});
    const Integers shape{512, 512};
    const Integers strides{leading, 1};
    cublasdxTensor a = 0;
    cublasdxPipeline device = 0;
    must(cublasdxCreateTensorStrided(CUBLASDX_MEMORY_SPACE_GMEM, COMMONDX_R_16F, nullptr, 2, shape.data(),
                                     strides.data(), &a));
    must(cublasdxCreateDevicePipeline(describe(operators), CUBLASDX_DEVICE_PIPELINE_SUGGESTED, 4,
                                      CUBLASDX_BLOCK_SIZE_STRATEGY_FIXED, a, a, &device));
    if (alignment > 0)
      must(cublasdxSetTensorOptionInt64(a, CUBLASDX_TENSOR_OPTION_ALIGNMENT_BYTES, alignment));
    must(cublasdxFinalizePipelines(1, &device));
    must(cublasdxDestroyTensor(a));
    return pipeline_name(device);
  };
  EXPECT_THAT(name({}, 512), HasSubstr("TMA"));
  EXPECT_THAT(name({}, runtime), HasSubstr("TMA"));
  EXPECT_THAT(name({}, 513), HasSubstr("cp.async"));
  EXPECT_THAT(name({}, 0), HasSubstr("cp.async"));
  EXPECT_THAT(name({}, 512, 8), HasSubstr("cp.async"));
  EXPECT_THAT(name({{CUBLASDX_OPERATOR_SM, {900}}}, 512), HasSubstr("cp.async"));
  EXPECT_THAT(name({{CUBLASDX_OPERATOR_BLOCK_DIM, {384, 1, 1}}}, 512), HasSubstr("cp.async"));
}

TEST(Symbols, AreEqualJustWhereTheCodeIs) {
  const auto copy = [](const Operators& operators, long long alignment) {
    const cublasdxDescriptor h = describe(operators);
    must(cublasdxSetOptionStr(h, COMMONDX_OPTION_SYMBOL_NAME, "matmul"));
    const cublasdxDeviceFunction f =
        function(h, CUBLASDX_DEVICE_FUNCTION_COPY,
                 {tensor(h, CUBLASDX_TENSOR_GMEM_A), tensor(h, CUBLASDX_TENSOR_SMEM_A)});
    must(cublasdxSetDeviceFunctionOptionInt64(f, CUBLASDX_DEVICE_FUNCTION_OPTION_COPY_ALIGNMENT, alignment));
    return function_symbol(f);
  };
  EXPECT_THAT(copy({}, 4), StartsWith("cublasdx_copy_"));
  EXPECT_EQ(copy({}, 4), copy({}, 4));
  const std::set<std::string> all{copy({}, 4), copy({}, 16), copy({in_halves}, 4),
                                  copy({{CUBLASDX_OPERATOR_BLOCK_DIM, {64, 1, 1}}}, 4)};
  EXPECT_EQ(all.size(), 4);

  const cublasdxDescriptor h = describe({on_pointers});
  const std::string before = descriptor_symbol(h);
  must(cublasdxSetOptionStr(h, COMMONDX_OPTION_EXTRA_NVRTC_ARGS, "--ftz=true"));
  EXPECT_NE(descriptor_symbol(h), before);
}

TEST(Names, OfEnumeratorsAndVersions) {
  EXPECT_STREQ(commondxStatusToStr(COMMONDX_COMPILATION_ERROR), "COMMONDX_COMPILATION_ERROR");
  EXPECT_STREQ(cublasdxTensorTraitToStr(static_cast<cublasdxTensorTrait>(4)),
               "CUBLASDX_TENSOR_TRAIT_OPAQUE_NAME");
  EXPECT_STREQ(cublasdxTensorTraitToStr(static_cast<cublasdxTensorTrait>(3)), "UNKNOWN");
  int version = 0;
  must(mathdxGetVersion(&version));
  EXPECT_EQ(version, 401);
}

TEST(Refusals, OfHandles) {
  const cublasdxDescriptor h = describe();
  const cublasdxTensor a = tensor(h, CUBLASDX_TENSOR_SMEM_A);
  EXPECT_REFUSED(std::to_string(a) + " is no descriptor: it is a tensor", must(cublasdxDestroyDescriptor(a)));
  EXPECT_REFUSED("7 is no tensor: this library never gave out", must(cublasdxDestroyTensor(7)));
  must(cublasdxDestroyDescriptor(h));
  EXPECT_REFUSED("that handle was destroyed", must(cublasdxDestroyDescriptor(h)));
  EXPECT_REFUSED("that handle was destroyed", function(h, CUBLASDX_DEVICE_FUNCTION_COPY_WAIT, {}));
  EXPECT_EQ(trait(a, CUBLASDX_TENSOR_TRAIT_LOGICAL_SIZE), 64);
}

TEST(Refusals, OfPointersCountsAndBuffers) {
  const cublasdxDescriptor h = describe({on_pointers});
  EXPECT_REFUSED("cublasdxCreateDescriptor: 'the output' is null", must(cublasdxCreateDescriptor(nullptr)));
  EXPECT_REFUSED("'array' is null", must(cublasdxSetOperatorInt64s(h, CUBLASDX_OPERATOR_SIZE, 3, nullptr)));
  EXPECT_REFUSED("CUBLASDX_OPERATOR_SIZE takes 3 values, not 1",
                 must(cublasdxSetOperatorInt64(h, CUBLASDX_OPERATOR_SIZE, 3)));
  EXPECT_REFUSED("takes 1 or 3 values, not 2", describe({{CUBLASDX_OPERATOR_PRECISION, {5, 5}}}));
  EXPECT_REFUSED("CUBLASDX_TRAIT_SIZE has 3 values, not 2", trait(h, CUBLASDX_TRAIT_SIZE, 2));
  must(cublasdxSetOptionStr(h, COMMONDX_OPTION_SYMBOL_NAME, "four"));
  std::string buffer = "????";
  EXPECT_REFUSED("has 4 bytes, but 5 are needed",
                 must(cublasdxGetTraitStr(h, CUBLASDX_TRAIT_SYMBOL_NAME, 4, buffer.data())));
  EXPECT_EQ(buffer, "????");

  commondxStatusType status = COMMONDX_SUCCESS;
  EXPECT_EQ(commondxGetLastErrorStr(&status, 4, buffer.data()), COMMONDX_INVALID_VALUE);
  EXPECT_THAT(last_error(), StartsWith("cublasdxGetTraitStr: "));
}

TEST(Refusals, OfOperators) {
  const auto size_of = [](const Operators& operators) { trait(describe(operators), CUBLASDX_TRAIT_SIZE); };
  for (const auto op : {CUBLASDX_OPERATOR_FUNCTION, CUBLASDX_OPERATOR_SIZE, CUBLASDX_OPERATOR_PRECISION,
                        CUBLASDX_OPERATOR_SM, CUBLASDX_OPERATOR_EXECUTION, CUBLASDX_OPERATOR_API})
    EXPECT_REFUSED(std::string("lacks ") + cublasdxOperatorTypeToStr(op), size_of({{op, {}}}));
  EXPECT_REFUSED("from 1 to 1048576, not 0", size_of({{CUBLASDX_OPERATOR_SIZE, {1, 0, 1}}}));
  EXPECT_REFUSED("is 90, but it is 100 times", size_of({{CUBLASDX_OPERATOR_SM, {90}}}));
  EXPECT_REFUSED("not 32 x 32 x 2", size_of({{CUBLASDX_OPERATOR_BLOCK_DIM, {32, 32, 2}}}));
  EXPECT_REFUSED("of C is 15, but its columns have 16",
                 size_of({{CUBLASDX_OPERATOR_LEADING_DIMENSION, {4, 4, 15}}}));
  EXPECT_REFUSED("of B is 2 bytes, but an element of fp32 needs 4",
                 size_of({{CUBLASDX_OPERATOR_ALIGNMENT, {4, 2, 4}}}));
  EXPECT_REFUSED("A is int8 and C is fp32", size_of({{CUBLASDX_OPERATOR_PRECISION, {7, 7, 5}}}));
  EXPECT_REFUSED("set one", size_of({{CUBLASDX_OPERATOR_ARRANGEMENT, {0, 0, 0}},
                                     {CUBLASDX_OPERATOR_TRANSPOSE_MODE, {0, 0}}}));
}

TEST(Refusals, OfTilesThatCannotFit) {
  const cublasdxDescriptor h =
      describe({on_pointers, {CUBLASDX_OPERATOR_SIZE, {128, 128, 64}}, {CUBLASDX_OPERATOR_SM, {860}}});
  EXPECT_REFUSED("needs 131072 bytes of shared memory, but SM 860 has 101376",
                 must(cublasdxFinalizeCode(new_code(), h)));
  const cublasdxDescriptor large = describe({{CUBLASDX_OPERATOR_SIZE, {512, 512, 8}}});
  EXPECT_REFUSED("needs 1048576 bytes, but a block's shared memory has at most 232448",
                 tensor(large, CUBLASDX_TENSOR_SMEM_C));
  EXPECT_REFUSED("each of 256 threads would hold 4096 bytes", tensor(large, CUBLASDX_TENSOR_ACCUMULATOR_C));
  const cublasdxTensor any = strided(COMMONDX_R_32F, {runtime, runtime}, {runtime, 1});
  const Operators tall{pipelined, {CUBLASDX_OPERATOR_SIZE, {2048, 1, 8}}, {CUBLASDX_OPERATOR_SM, {750}}};
  EXPECT_REFUSED("bytes of shared memory, but SM 750 has 65536", pipelines(describe(tall), any, any));
}

TEST(Refusals, OfNamesThatAreNoIdentifiers) {
  const cublasdxDescriptor h = describe({pipelined});
  const cublasdxTensor any = strided(COMMONDX_R_32F, {64, 64}, {64, 1});
  const cublasdxDeviceFunction epilogue =
      function(h, CUBLASDX_DEVICE_FUNCTION_EPILOGUE, {tensor(h, CUBLASDX_TENSOR_ACCUMULATOR_C)},
               {pipelines(h, any, any).tile});
  const std::map<std::string, std::string> names{
      {"", "has 0 characters"},         {"f(); void g", "byte 40 at position 1"},
      {"2x", "byte 50 at position 0"},  {"é", "byte 195 at position 0"},
      {"a\n", "byte 10 at position 1"}, {"for", "reserved word"},
      {"__LINE__", "reserved word"},    {"INLAY_FN", "reserved word"}};
  for (const auto& name : names) {
    EXPECT_REFUSED(name.second,
                   must(cublasdxSetOptionStr(h, COMMONDX_OPTION_SYMBOL_NAME, name.first.c_str())));
    for (const auto option :
         {CUBLASDX_DEVICE_FUNCTION_OPTION_SYMBOL_NAME, CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK})
      EXPECT_REFUSED(name.second,
                     must(cublasdxSetDeviceFunctionOptionStr(epilogue, option, name.first.c_str())));
  }
  EXPECT_REFUSED("needs CUBLASDX_DEVICE_FUNCTION_OPTION_CALLBACK", finalize(new_code(), {epilogue}));
}

TEST(Refusals, OfFunctions) {
  const cublasdxDescriptor h = describe();
  const cublasdxTensor a = tensor(h, CUBLASDX_TENSOR_SMEM_A);
  const cublasdxTensor b = tensor(h, CUBLASDX_TENSOR_SMEM_B);
  const cublasdxTensor c = tensor(h, CUBLASDX_TENSOR_RMEM_C);
  const cublasdxTensor other =
      tensor(describe({{CUBLASDX_OPERATOR_BLOCK_DIM, {64, 1, 1}}}), CUBLASDX_TENSOR_RMEM_C);
  EXPECT_REFUSED("takes 3 tensors and 0 pipelines here, not 2 and 0",
                 function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {a, b}));
  EXPECT_REFUSED("A is 4 x 8, but must be 16 x 4", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {b, a, c}));
  EXPECT_REFUSED("C lies in other threads", function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {a, b, other}));
  EXPECT_REFUSED("lie in different threads", function(h, CUBLASDX_DEVICE_FUNCTION_AXPBY, {c, other}));
  EXPECT_REFUSED("16 x 4 cannot be copied into one of 4 x 8",
                 function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {a, b}));
  EXPECT_REFUSED("complex-fp32 cannot become fp32",
                 function(h, CUBLASDX_DEVICE_FUNCTION_COPY, {like(a, COMMONDX_C_32F), a}));
  EXPECT_REFUSED("takes an accumulator, not the fragment", function(h, CUBLASDX_DEVICE_FUNCTION_CREATE, {c}));
  EXPECT_REFUSED("comes too late",
                 must(cublasdxSetTensorOptionInt64(a, CUBLASDX_TENSOR_OPTION_ALIGNMENT_BYTES, 16)));
  EXPECT_REFUSED("OPTION_NUM_THREADS",
                 finalize(new_code(), {function(LIBMATHDX_NONE, CUBLASDX_DEVICE_FUNCTION_COPY, {a, a})}));

  const Handles twins{function(h, CUBLASDX_DEVICE_FUNCTION_CLEAR, {a}),
                      function(h, CUBLASDX_DEVICE_FUNCTION_CLEAR, {b})};
  for (const long long f : twins)
    must(cublasdxSetDeviceFunctionOptionStr(f, CUBLASDX_DEVICE_FUNCTION_OPTION_SYMBOL_NAME, "zero"));
  EXPECT_REFUSED("two different functions have the symbol 'zero'", finalize(new_code(), twins));
}

TEST(Refusals, OfPipelinesAndTargets) {
  const Operators operators{in_halves, pipelined, well_aligned, {CUBLASDX_OPERATOR_SIZE, {64, 64, 64}}};
  const cublasdxDescriptor h = describe(operators);
  const cublasdxTensor a = strided(COMMONDX_R_16F, {64, 128}, {128, 1});
  const cublasdxTensor b = strided(COMMONDX_R_16F, {128, 64}, {64, 1});
  EXPECT_REFUSED("A is 64 x 128 and B is 64 x 128", pipelines(h, a, a));
  EXPECT_REFUSED("needs CUBLASDX_OPERATOR_WITH_PIPELINE", pipelines(describe(), a, b));
  const Pipelines made = pipelines(h, a, b);
  const cublasdxTensor foreign = tensor(describe(), CUBLASDX_TENSOR_ACCUMULATOR_C);
  EXPECT_REFUSED("is not the pipeline's",
                 function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {foreign}, {made.tile}));
  EXPECT_REFUSED("not a device pipeline",
                 function(h, CUBLASDX_DEVICE_FUNCTION_EXECUTE, {foreign}, {made.device}));

  const Handles open{function(h, CUBLASDX_DEVICE_FUNCTION_CREATE, {}, {made.tile})};
  const commondxCode code = new_code();
  size_t size = 0;
  EXPECT_REFUSED("not generated yet", must(commondxGetCodeLTOIRSize(code, &size)));
  must(commondxSetCodeOptionInt64(code, COMMONDX_OPTION_TARGET_SM, 900));
  EXPECT_REFUSED("not SM 900 with COMMONDX_ARCH_MODIFIER_GENERIC", finalize(code, open));
  must(commondxSetCodeOptionInt64(code, COMMONDX_OPTION_TARGET_SM, 990));
  EXPECT_REFUSED("SM 990, which NVRTC 13.0 does not know",
                 must(cublasdxFinalizeCode(code, describe({on_pointers}))));
}

}  // namespace
}  // namespace inlay::test
