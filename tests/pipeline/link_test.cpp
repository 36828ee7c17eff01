// A pipeline whose steps are compiled apart to LTO-IR, and joined by nvJitLink: the form that generated code
// takes.
#include <gmock/gmock.h>

#include <array>

#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "cuda/stream.hpp"
#include "jit/compiler.hpp"
#include "reference/judge.hpp"
#include "reference/matrix.hpp"
#include "support/linker.hpp"

namespace inlay::detail {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* types = R"(
  using namespace inlay;
  using In = decltype(matrix(static_cast<const Half*>(nullptr), 1, 1));
  using Out = decltype(matrix(static_cast<float*>(nullptr), 1, 1));
  using P = PipelineFor<PipelineShape<128, 256>, 90, In, In>;
  using Ring = decltype(static_cast<P*>(nullptr)->open(nullptr));
  using Sums = decltype(static_cast<Ring*>(nullptr)->accumulator());
)";

constexpr std::array steps{
    R"(extern "C" __device__ bool create(P* p, Half* a, Half* b, int m, int n, int k) {
         return build_pipeline(p, In(matrix((const Half*)a, m, k)), In(matrix((const Half*)b, k, n))); })",
    R"(extern "C" __device__ void open_ring(const P* p, void* ring, void* shared) { new (ring) Ring(p->open(shared)); }
       extern "C" __device__ void close_ring(void* ring) { static_cast<Ring*>(ring)->close(); }
       extern "C" __device__ void zero(void* ring, void* sums) { new (sums) Sums(static_cast<Ring*>(ring)->accumulator()); })",
    R"(extern "C" __device__ void execute(void* ring, void* sums, int row, int col) {
         static_cast<Ring*>(ring)->accumulate(*static_cast<Sums*>(sums), Aim{row, col}); })",
    R"(extern "C" __device__ void write(void* sums, float* c, int m, int n, int row, int col) {
         store(*static_cast<Sums*>(sums), tile<128, 256>(matrix(c, m, n), row, col)); })",
    R"(extern "C" {
         __device__ bool create(P*, Half*, Half*, int, int, int);
         __device__ void open_ring(const P*, void*, void*), close_ring(void*), zero(void*, void*);
         __device__ void execute(void*, void*, int, int), write(void*, float*, int, int, int, int);
         __global__ void build(P* p, Half* a, Half* b, int m, int n, int k) { if (!create(p, a, b, m, n, k)) __trap(); }
         __global__ void __launch_bounds__(P::threads, 1) multiply(const P* p, float* c, int m, int n) {
           alignas(Ring) char ring[sizeof(Ring)];
           alignas(Sums) char sums[sizeof(Sums)];
           open_ring(p, ring, dynamic_shared());
           for (int col = 0; col * 256 < n; ++col) {
             zero(ring, sums);
             execute(ring, sums, blockIdx.x, col);
             write(sums, c, m, n, blockIdx.x, col);
           }
           close_ring(ring);
         }
       })"};

test::Linked link_steps() {
  std::vector<std::string> codes;
  codes.reserve(std::size(steps));
  for (const char* step : steps)
    codes.push_back(
        jit::compile({"inlay/pipeline.cuh", "", {90, jit::CodeKind::lto_ir}, std::string(types) + step})
            .image);
  return test::link_for_sm90a(codes);
}

TEST(Link, TheStepsInlineAndKeepTheirSumsInRegisters) {
  const std::string log = link_steps().log;
  EXPECT_THAT(log,
              testing::ContainsRegex("properties for multiply[^0-9]*0 bytes stack frame, 0 bytes spill"));
  EXPECT_THAT(log, Not(HasSubstr("Performance Loss")));
}

TEST(Link, TheLinkedKernelMultiplies) {
  if (const char* obstacle = test::why_not_sm90()) GTEST_SKIP() << obstacle;
  constexpr int m = 200;
  constexpr int n = 300;
  constexpr int k = 520;
  cuda::Device& device = cuda::Device::get(0);
  const cuda::DeviceScope scope(device);
  const auto a = reference::Matrix::random({Real::fp16}, {m, k}, 1);
  const auto b = reference::Matrix::random({Real::fp16}, {k, n}, 2);
  reference::Matrix c({Real::fp32}, {m, n});
  const auto upload = [&](const reference::Matrix& x) {
    cuda::Buffer buffer(device, x.allocation_bytes());
    cuda::copy_to_device(buffer.data(), x.allocation(), buffer.size(), nullptr);
    return buffer;
  };
  const std::array buffers{upload(a), upload(b), upload(c), cuda::Buffer(device, 1024)};
  const std::string cubin = link_steps().cubin;
  cuda::Kernel(device, cubin, "build")
      .launch({}, {}, nullptr, buffers[3].data(), buffers[0].data(), buffers[1].data(), m, n, k);
  cuda::Kernel(device, cubin, "multiply")
      .with_shared_bytes(device.facts().shared_bytes_per_block)
      .launch({2}, {384}, nullptr, buffers[3].data(), buffers[2].data(), m, n);
  cuda::copy_to_host(c.allocation(), buffers[2].data(), c.allocation_bytes(), nullptr);
  cuda::synchronize(nullptr);
  const auto verdict = reference::judge({{1}, a.operand(), b.operand(), {0}, c.operand()}, c.operand());
  EXPECT_TRUE(verdict.passed()) << verdict.worst;
}

}  // namespace
}  // namespace inlay::detail
