// The real kernels' way from a host call through NVRTC to a launch, on the fake machine.
#include <gtest/gtest.h>

#include <cstdlib>
#include <inlay/host.hpp>

#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "host/fake/machine.hpp"
#include "host/item_passes.hpp"
#include "jit/compiler.hpp"

namespace {
thread_local long allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace inlay::detail {
namespace {

const bool installed = (fake::install(), setenv("INLAY_CACHE_DIR", "/dev/null", 1) == 0);

Report multiply(int device, const cuda::Buffer& memory, int batch, Backend backend) {
  const auto items = [&](i64 index) {
    return batched(matrix<4, 4>(static_cast<float*>(memory.data()) + 1024 * index), batch);
  };
  return gemm(Context(device), 1, items(0), items(1), 0, items(2), {backend});
}

TEST(WarmCall, AllocatesNothingAndCompilesNothing) {
  fake::state().drops_work = true;
  const cuda::Buffer memory(cuda::Device::get(0), 1 << 14);
  for (const Backend backend : {Backend::automatic, Backend::inlay, Backend::cublas}) {
    multiply(0, memory, 8, backend);
    const int calls = fake::state().launches + fake::state().cublas_calls;
    const long before = allocations;
    multiply(0, memory, 64, backend);
    EXPECT_EQ(allocations, before);
    EXPECT_EQ(fake::state().launches + fake::state().cublas_calls, calls + 1);
  }
  EXPECT_EQ(jit::statistics().compiled, 1);
  EXPECT_EQ(fake::state().waits, 0);
}

TEST(WarmCall, OfASolverAllocatesNothingAndCompilesNothing) {
  fake::state().drops_work = true;
  const cuda::Buffer memory(cuda::Device::get(0), 1 << 14);
  auto* const floats = static_cast<float*>(memory.data());
  auto* const ints = static_cast<int*>(memory.data()) + 2048;
  const auto solve = [&](int batch) {
    gesv(Context(), batched(matrix<4, 4>(floats), batch), batched(vector<4>(ints), batch),
         batched(vector<4>(floats + 1024), batch), vector(ints + 1024, batch));
  };
  solve(8);
  const int launches = fake::state().launches;
  const long before = allocations;
  solve(64);
  EXPECT_EQ(allocations, before);
  EXPECT_EQ(fake::state().launches, launches + 1);
  EXPECT_EQ(fake::state().waits, 0);
}

TEST(Kernels, OfThePassesAroundASolverCompile) {
  const int launches = fake::state().launches;
  const Operand info{{Real::int32}, nullptr, 1, 1, 1, 1, 5, 2};
  const Operand floats{{Real::fp32}, nullptr, 3, 3, 1, 3, i64{1} << 30, 9};
  const Operand complexes{{Real::fp64, true}, nullptr, 3, 3, 1, 3, 5, 9};
  for (const Operand& x : {info, floats}) copy_items(Context(0), x, x);
  find_zero_pivots(Context(0), complexes, info);
  void_failures(Context(0), info, complexes, nullptr);
  EXPECT_EQ(fake::state().launches, launches + 4);
}

TEST(Kernels, AreCompiledOnceAndLoadedOnEachDevice) {
  for (const int device : {0, 1, 0, 1}) {
    multiply(device, cuda::Buffer(cuda::Device::get(device), 1 << 14), 8, Backend::inlay);
  }
  EXPECT_EQ(jit::statistics().compiled, 1);
  EXPECT_EQ(fake::state().modules, 2);
}

TEST(Kernels, TooMuchSharedMemoryIsRefusedWithTheNumbers) {
  const jit::Code& code = jit::compile({"inlay/core/config.hpp", "idle", {90}, "__global__ void idle() {}"});
  const cuda::Kernel kernel(cuda::Device::get(0), code.image, code.symbol);
  try {
    kernel.with_shared_bytes(300000);
    FAIL() << "it was accepted";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "a kernel needs 300000 bytes of shared memory, and 232448 are available");
  }
}

TEST(Kernels, ThePassThatFinishesCublassSumsCompiles) {
  fake::state().drops_work = true;
  const cuda::Buffer memory(cuda::Device::get(0), 1 << 14);
  const auto at = [&](i64 index) { return static_cast<Half*>(memory.data()) + 1024 * index; };
  const int before = fake::state().launches;
  linear(Context(), matrix<9, 5>(at(0)), matrix<7, 5>(at(1)), vector<7>(at(2)), matrix<9, 7>(at(3)),
         Activation::gelu, {Backend::cublas});
  EXPECT_EQ(fake::state().launches, before + 1);
}

TEST(WarmCall, OfAnEmulationInPanelsKeepsItsLimitAndCompilesNothing) {
  fake::state().drops_work = true;
  constexpr i64 n = 8192;
  const cuda::Buffer memory(cuda::Device::get(0), 3 * n * n * sizeof(double));
  const auto at = [&](i64 index) {
    return matrix(static_cast<double*>(memory.data()) + index * n * n, n, n);
  };
  const Options options{.mantissa_bits = 10};
  Context gpu;
  const auto launches_within = [&](std::size_t limit) {
    gpu.set_workspace_limit(limit);
    const int launches = fake::state().launches;
    const std::size_t bytes = fake::state().peak_bytes = fake::state().used_bytes;
    EXPECT_TRUE(gemm(gpu, 1, at(0), at(1), 0, at(2), options).is_emulated);
    EXPECT_LE(fake::state().peak_bytes - bytes, limit);
    return fake::state().launches - launches;
  };
  const std::size_t whole = gemm_workspace(gpu, at(0), at(1), at(2), options);
  const int stages = launches_within(whole);
  const long compiled = jit::statistics().compiled;
  EXPECT_EQ(compiled, stages);
  EXPECT_EQ(launches_within(whole - 1), 2 * stages);
  EXPECT_EQ(jit::statistics().compiled, compiled);
  EXPECT_EQ(fake::state().waits, 0);
}

TEST(Kernels, BorrowNoMoreThanTheContextAllows) {
  constexpr i64 n = 1025;  // odd, so TMA needs copies of the inputs
  const cuda::Buffer memory(cuda::Device::get(0), 3 * n * n * sizeof(Half));
  const auto at = [&](i64 index) { return matrix(static_cast<Half*>(memory.data()) + index * n * n, n, n); };
  const auto borrowed = [&](std::size_t limit) {
    Context gpu;
    gpu.set_workspace_limit(limit);
    const std::size_t before = fake::state().peak_bytes = fake::state().used_bytes;
    gemm(gpu, 1, at(0), at(1), 0, at(2), {Backend::inlay});
    return fake::state().peak_bytes - before;
  };
  EXPECT_GT(borrowed(64 << 20), 1U << 20);
  EXPECT_LE(borrowed(1 << 20), 1U << 20);
}

}  // namespace
}  // namespace inlay::detail
