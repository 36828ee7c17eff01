// Operands in each kind of memory, and their way through a small workspace, on the GPU backends.
#include "cuda/stream.hpp"
#include "host/solve_harness.hpp"

namespace inlay::test {
namespace {

TEST_P(GpuBackend, EveryMixOfMemories) {
  const auto all = {Memory::host, Memory::pinned, Memory::managed, Memory::device};
  Case given{.batch = 37};
  for (const Memory a : all) {
    for (const Memory b : all) {
      for (const Memory c : all) {
        SCOPED_TRACE(100 * static_cast<int>(a) + 10 * static_cast<int>(b) + static_cast<int>(c));
        given.a.memory = a;
        given.b.memory = b;
        given.c.memory = c;
        check(given);
      }
    }
  }
}

TEST_P(GpuBackend, ArraysOfPointersInDeviceMemory) {
  Case given = Case{.batch = 37}.in(Memory::device);
  given.a.array = given.b.array = given.c.array = Array::device;
  check(given);
  given.b.array = Array::host;
  check(given);
  given.b.memory = Memory::host;
  check_beyond_cublas(given);
}

TEST_P(GpuBackend, HostMatricesThroughHostArrays) {
  Case given{.batch = 37};
  given.a.array = given.c.array = Array::host;
  given.b.memory = Memory::device;
  check(given);
}

TEST_P(GpuBackend, ABatchLargerThanTheWorkspace) {
  Case given{.batch = 2000, .workspace_limit = 16 << 10};
  given.c.storage = {Order::column_major, 11, 100, 1, 1};
  check(given);
  given.a.memory = Memory::device;
  given.beta = {0};
  check(given);
}

TEST_P(GpuBackend, AProductLargerThanTheWorkspace) {
  Case given{.m = 300, .n = 200, .k = 132, .workspace_limit = 128 << 10};
  given.c.storage.leading = 303;
  check(given);
}

TEST_P(GpuBackend, ADepthLargerThanTheWorkspaceStillRoundsOnce) {
  Case given = Case{.m = 8, .n = 8, .k = 16384, .workspace_limit = 16 << 10}.of(bf16, bf16);
  given.c.storage.leading = 9;
  check(given);
  given.c.memory = Memory::device;
  check(given);
}

TEST_P(GpuBackend, ALayerInEveryMixOfMemories) {
  Case given = Case{.batch = 37}.as_layer(Activation::relu);
  for (const Memory bias : {Memory::host, Memory::pinned, Memory::managed, Memory::device}) {
    for (const Memory rest : {Memory::host, Memory::device}) {
      given.bias->memory = bias;
      check(given.in(rest));
    }
  }
}

TEST_P(GpuBackend, ALayerLargerThanTheWorkspace) {
  for (const Memory memory : {Memory::host, Memory::device}) {
    check(Case{.m = 300, .n = 200, .k = 132, .workspace_limit = 128 << 10}.in(memory).as_layer(
        Activation::gelu));
  }
}

TEST_P(GpuBackend, ALayerDeeperThanTheWorkspaceIsFinishedOnce) {
  Case given =
      Case{.m = 8, .n = 7, .k = 16384, .workspace_limit = 16 << 10}.of(bf16, bf16).as_layer(Activation::relu);
  given.bias->memory = Memory::device;
  check(given);
  given.c.memory = Memory::device;
  given.bias->memory = Memory::host;
  check(given);
}

TEST_P(GpuBackend, AStreamOfTheCallers) {
  const cuda::DeviceScope scope(cuda::Device::get(0));
  const cuda::Stream stream;
  for (const Memory memory : {Memory::device, Memory::pinned}) {
    expect_right(Context(0, stream.handle()), GetParam(), Case{.batch = 2000}.in(memory));
  }
}

TEST_P(GpuBackend, TheCpuTakesManagedMemoryAndRefusesDeviceMemory) {
  expect_right(context(), Backend::cpu, Case{}.in(Memory::managed));
  Case given;
  given.b.memory = Memory::device;
  EXPECT_EQ(error_of([&] { expect_right(context(), Backend::cpu, given); }),
            "gemm: the cpu backend cannot run: b is in device memory");

  given = Case{}.as_layer(Activation::none);
  given.bias->memory = Memory::device;
  EXPECT_EQ(error_of([&] { expect_right(context(), Backend::cpu, given); }),
            "linear: the cpu backend cannot run: bias is in device memory");

  const auto memory = allocate(context(), Memory::device, 8);
  const auto x = vector<1>(static_cast<float*>(memory.get()));
  float y = 0;
  EXPECT_EQ(error_of([&] { gemm(Context::cpu(), 1, x, x, 0, vector<1>(&y)); }),
            "gemm: no backend can run: a is in device memory; the context is the CPU's");
}

TEST_P(GpuBackend, ComplexDeviceElementsMustBeAlignedWhole) {
  const auto memory = allocate(context(), Memory::device, 64);
  const auto at = [&](int offset) {
    return Operand{{Real::fp32, true}, static_cast<char*>(memory.get()) + offset, 1, 1};
  };
  const std::string error = error_of([&] {
    detail::gemm(context(), {{1}, at(0), at(12), {0}, at(32)}, options());
  });
  EXPECT_TRUE(error.starts_with("gemm: b is at 0x") && error.ends_with("c, which is not aligned to 8 bytes"))
      << error;
}

TEST_P(GpuSolver, EveryMixOfHostAndDeviceMemory) {
  for (const Memory other : {Memory::device, Memory::managed, Memory::pinned}) {
    for (unsigned mix = 0; mix < 16; ++mix) {
      SCOPED_TRACE(100 * static_cast<unsigned>(other) + mix);
      SolveCase given{.failing = {3}};
      unsigned bit = 0;
      for (Side* side : given.sides()) side->memory = (mix >> bit++ & 1) != 0 ? other : Memory::host;
      check(given);
    }
  }
}

TEST_P(GpuSolver, HostArraysOfHostOrDeviceMatrices) {
  for (const Memory memory : {Memory::host, Memory::device}) {
    SolveCase given = SolveCase{}.in(memory);
    given.a.array = given.pivots.array = given.b.array = Array::host;
    check(given);
  }
}

TEST_P(GpuSolver, ABatchLargerThanTheWorkspace) {
  SolveCase given{.batch = 300, .failing = {0, 150, 299}, .workspace_limit = 16 << 10};
  given.b.storage = {Order::column_major, 11, 100, 1, 1};
  given.info.storage.batch_stride = 3;
  check(given);
  given.routine = Solver::posv;
  given.is_lower = false;
  check(given);
}

TEST_P(GpuSolver, InversesLargerThanTheWorkspace) {
  check({.routine = Solver::inverse, .n = 200, .batch = 5, .failing = {1}, .workspace_limit = 1 << 20});
}

TEST_P(GpuSolver, RightHandSidesLargerThanTheWorkspace) {
  SolveCase given{.cols = 1024, .batch = 3, .failing = {1}, .workspace_limit = 16 << 10};
  check(given);
  given.a.memory = Memory::device;
  check(given);
}

TEST_P(GpuSolver, AStreamOfTheCallers) {
  const cuda::DeviceScope scope(cuda::Device::get(0));
  const cuda::Stream stream;
  for (const Memory memory : {Memory::device, Memory::pinned}) {
    expect_solved(Context(0, stream.handle()), GetParam(), SolveCase{}.in(memory));
  }
}

TEST_P(GpuSolver, TheCpuTakesManagedMemoryAndRefusesDeviceMemory) {
  expect_solved(context(), Backend::cpu, SolveCase{}.in(Memory::managed));
  SolveCase given;
  given.info.memory = Memory::device;
  EXPECT_EQ(error_of([&] { expect_solved(context(), Backend::cpu, given); }),
            "gesv: the cpu backend cannot run: info is in device memory");
}

}  // namespace
}  // namespace inlay::test
