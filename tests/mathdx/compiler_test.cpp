// What the real compiler makes of generated code.
#include <gmock/gmock.h>

#include "mathdx/random_calls.hpp"
#include "support/linker.hpp"

namespace inlay::test {
namespace {

using testing::HasSubstr;

cublasdxDescriptor tiny(long long k = 1) {
  return describe({{CUBLASDX_OPERATOR_API, {CUBLASDX_API_SMEM}},
                   {CUBLASDX_OPERATOR_SIZE, {1, 1, k}},
                   {CUBLASDX_OPERATOR_EXECUTION, {COMMONDX_EXECUTION_THREAD}},
                   {CUBLASDX_OPERATOR_SM, {750}}});
}

TEST(Compiler, GivesPtxForTheDescriptorsTarget) {
  const cublasdxDescriptor h = tiny();
  commondxCode code = 0;
  must(commondxCreateCode(&code));
  must(commondxSetCodeOptionInt64(code, COMMONDX_OPTION_TARGET_CODE, COMMONDX_CODE_TYPE_PTX));
  must(cublasdxFinalizeCode(code, h));
  size_t size = 0;
  must(commondxGetCodePTXSize(code, &size));
  std::string ptx(size, '?');
  must(commondxGetCodePTX(code, size, ptx.data()));
  EXPECT_EQ(ptx.find('\0'), size - 1);
  EXPECT_THAT(ptx, HasSubstr(".target sm_75"));
  EXPECT_THAT(ptx, HasSubstr(".func " + descriptor_symbol(h) + "("));
  long long isa = 0;
  must(commondxGetCodeOptionInt64(code, COMMONDX_OPTION_CODE_ISA, &isa));
  EXPECT_GE(isa, 12000);
  EXPECT_EQ(commondxGetCodeLTOIRSize(code, &size), COMMONDX_INVALID_VALUE);
}

TEST(Compiler, TakesAMacrosNameAndOptionsOfTwoWords) {
  const cublasdxDescriptor h = tiny();
  must(cublasdxSetOptionStr(h, COMMONDX_OPTION_SYMBOL_NAME, "CUDART_VERSION"));
  must(cublasdxSetOptionStr(h, COMMONDX_OPTION_EXTRA_NVRTC_ARGS, "--ftz=true"));
  const commondxCode code = new_code();
  for (const char* word : {"-D", "FIRST=1", "-D", "SECOND=1", "--ftz=true"})
    must(commondxSetCodeOptionStr(code, COMMONDX_OPTION_EXTRA_NVRTC_ARGS, word));
  must(cublasdxFinalizeCode(code, h));

  size_t count = 0;
  size_t size = 0;
  must(commondxGetCodeNumLTOIRs(code, &count));
  ASSERT_EQ(count, 1);
  must(commondxGetCodeLTOIRSizes(code, count, &size));
  std::string image(size, '?');
  void* data = image.data();
  must(commondxGetCodeLTOIRs(code, count, &data));
  EXPECT_EQ(image, lto_ir(code));
}

TEST(Compiler, LetsTwoMeaningsOfAChosenSymbolClash) {
  std::vector<std::string> codes;
  for (const int k : {1, 2}) {
    const cublasdxDescriptor h = tiny(k);
    must(cublasdxSetOptionStr(h, COMMONDX_OPTION_SYMBOL_NAME, "product"));
    size_t size = 0;
    must(cublasdxGetLTOIRSize(h, &size));
    must(cublasdxGetLTOIR(h, size, codes.emplace_back(size, '\0').data()));
  }
  EXPECT_THAT(link_for_sm90a(codes).log, HasSubstr("'product': symbol multiply defined"));
}

TEST(Compiler, ReportsAnOptionThatItLacks) {
  const commondxCode code = new_code();
  must(commondxSetCodeOptionStr(code, COMMONDX_OPTION_EXTRA_NVRTC_ARGS, "--no-such-option"));
  EXPECT_EQ(cublasdxFinalizeCode(code, tiny()), COMMONDX_COMPILATION_ERROR);
  EXPECT_THAT(last_error(), HasSubstr("--no-such-option"));
}

/// INLAY_TEST_SEEDS asks for more descriptors.
TEST(Compiler, TakesWhateverTheLibraryAccepts) {
  const char* wanted = std::getenv("INLAY_TEST_SEEDS");
  std::size_t count = 0;
  for (int seed = 1; seed <= (wanted == nullptr ? 2 : std::stoi(wanted)); ++seed) {
    Handles made;
    const Handles functions = RandomCalls(seed).functions(40, made);
    const commondxCode code = new_code();
    EXPECT_EQ(cublasdxFinalizeDeviceFunctions(code, functions.size(), functions.data()), COMMONDX_SUCCESS)
        << "seed " << seed << ": " << last_error();
    count += functions.size();
  }
  EXPECT_GT(count, 10);
}

}  // namespace
}  // namespace inlay::test
