#include "jit/compiler.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <thread>

#include "cuda/library.hpp"
#include "inlay/host/options.hpp"
#include "jit/folder.hpp"

namespace inlay::detail::jit {
namespace {

class Compiler : public WithFolder {
  void SetUp() override {
    WithFolder::SetUp();
    if (!INLAY_WITH_CUDA) GTEST_SKIP() << cuda::nvrtc_status().failure;
  }
};

/// A kernel that stores `value`. Each test uses values of its own, as the cache in memory outlives it.
Request request_for(int value, Target target = {90, CodeKind::ptx}) {
  return {"inlay/core/batch.hpp", "store<inlay::Half, " + std::to_string(value) + ">", target,
          "template <class T, int Value> __global__ void store(T* x, int* y) {"
          "  inlay::matrix<2, 2>(x)(1, 1) = T(*y); *y = Value; }"};
}

bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

bool gives_right_code(int value) {
  return holds(compile(request_for(value)).image, std::to_string(value) + ";");
}

std::string error_of(const Request& request) {
  try {
    compile(request);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// Runs `test` in `count` processes at once, and returns how many of them found it true.
int in_processes(int count, const std::function<bool()>& test) {
  std::vector<pid_t> children(count);
  for (pid_t& child : children) {
    child = fork();
    if (child == 0) _exit(test() ? 0 : 1);
  }
  int passed = 0;
  for (const pid_t child : children) {
    int status = -1;
    passed += waitpid(child, &status, 0) == child && status == 0;
  }
  return passed;
}

TEST(Targets, ACubinForAKnownGpuAndPtxForANewerOne) {
  const std::vector<int> known{75, 80, 90};
  EXPECT_EQ(target_for(90, known).kind, CodeKind::cubin);
  EXPECT_FALSE(target_for(90, known).portable);
  const Target later = target_for(120, known);
  EXPECT_TRUE(later.sm == 90 && later.kind == CodeKind::ptx && later.portable);
  EXPECT_EQ(target_for(86, known).sm, 80);
  EXPECT_THROW(target_for(70, known), Error);
}

TEST_F(Compiler, GivesEachKindOfCode) {
  const Code& cubin = compile(request_for(1001, {90}));
  EXPECT_TRUE(cubin.image.starts_with("\177ELF"));
  EXPECT_TRUE(holds(cubin.symbol, "store") && holds(cubin.image, cubin.symbol));
  EXPECT_EQ(cubin.log, "");
  EXPECT_TRUE(holds(compile(request_for(1001, {90, CodeKind::ptx})).image, ".target sm_90a\n"));
  EXPECT_TRUE(holds(compile(request_for(1001, {90, CodeKind::ptx, true})).image, ".target sm_90\n"));
  EXPECT_TRUE(holds(compile(request_for(1001, {75, CodeKind::ptx})).image, ".target sm_75\n"));
  EXPECT_TRUE(compile(request_for(1001, {80, CodeKind::lto_ir})).image.starts_with("\xed\x43\x4e\x7f"));
  EXPECT_EQ(files().size(), 5U);
}

TEST_F(Compiler, FindsTheWholeDeviceApiInMemory) {
  const Code& code = compile({"inlay/inlay.cuh", "square<3>", {90}, R"(
      template <int N> __global__ void square(const float* a, float* c) {
        const auto x = inlay::matrix<N, N>(a);
        inlay::gemm(inlay::this_block(), 1.f, x, x, 0.f, inlay::matrix<N, N>(c));
      })"});
  EXPECT_TRUE(holds(code.image, code.symbol));
  EXPECT_EQ(code.log, "");
}

TEST_F(Compiler, OptionsAndDefinitionsArePartOfTheKey) {
  Request request{"inlay/core/config.hpp",
                  "set",
                  {90, CodeKind::ptx},
                  "__global__ void set(int* x) { *x = VALUE; }",
                  {"-DVALUE=2001"}};
  EXPECT_TRUE(holds(compile(request).image, "2001;"));
  request.options = {"-DVALUE=2002"};
  EXPECT_TRUE(holds(compile(request).image, "2002;"));
  request.definitions = "__global__ void set(int* x) { *x = VALUE + 1; }";
  EXPECT_TRUE(holds(compile(request).image, "2003;"));
}

TEST_F(Compiler, FailuresExplainThemselvesAndAreNotKept) {
  Request request = request_for(3001);
  request.instantiation = "missing<1>";
  for (int attempt = 0; attempt < 2; ++attempt) {
    const std::string error = error_of(request);
    EXPECT_TRUE(error.starts_with("cannot compile missing<1>") && holds(error, "undefined")) << error;
  }
  request.header = "/etc/hostname";
  EXPECT_EQ(error_of(request), "'/etc/hostname' is not one of Inlay's device headers");
  EXPECT_TRUE(files().empty());
}

TEST_F(Compiler, ThreadsShareOneCompilation) {
  const long before = statistics().compiled;
  std::vector<std::thread> threads(8);
  for (int i = 0; i < 8; ++i) threads[i] = std::thread([i] { EXPECT_TRUE(gives_right_code(4001 + i % 2)); });
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(statistics().compiled, before + 2);
}

TEST_F(Compiler, ProcessesFillOneCacheAndMendACutEntry) {
  const Statistics before = statistics();
  const auto both = [] { return gives_right_code(5001) && gives_right_code(5002); };
  const auto compiling = [&](long count) {
    return in_processes(1, [&] {
      return both() && statistics().compiled == before.compiled + count &&
             statistics().read_from_disk == before.read_from_disk + 2 - count;
    });
  };
  EXPECT_EQ(in_processes(4, both), 4);
  ASSERT_EQ(files().size(), 2U);
  EXPECT_EQ(compiling(0), 1);
  std::filesystem::resize_file(files()[0], std::filesystem::file_size(files()[0]) / 2);
  EXPECT_EQ(compiling(1), 1);
  EXPECT_EQ(compiling(0), 1);
}

TEST_F(Compiler, AnUnwritableCacheOnlyCostsTime) {
  setenv("INLAY_CACHE_DIR", "/dev/null/inlay", 1);
  EXPECT_TRUE(gives_right_code(6001));
}

}  // namespace
}  // namespace inlay::detail::jit
