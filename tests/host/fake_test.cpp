// The GPU paths on the fake machine, where a test can break things and count what the library does.
#include <cublas_v2.h>

#include <cstdlib>
#include <random>

#include "host/fake/isolated.hpp"
#include "host/fake/machine.hpp"
#include "host/soak.hpp"
#include "host/solve_harness.hpp"

namespace inlay::test {
namespace {

const bool installed = (fake::install(), true);

const auto backends = testing::Values(Backend::inlay, Backend::cublas);
INSTANTIATE_TEST_SUITE_P(On, EveryBackend, backends, backend_name);
INSTANTIATE_TEST_SUITE_P(On, GpuBackend, backends, backend_name);
INSTANTIATE_TEST_SUITE_P(On, EverySolver, testing::Values(Backend::inlay), backend_name);
INSTANTIATE_TEST_SUITE_P(On, GpuSolver, testing::Values(Backend::inlay), backend_name);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(SolverTable);  // the double would only repeat the CPU's run

fake::State& machine = fake::state();
const Case sizeable{.m = 100, .n = 90, .k = 80};
const Case sizeable_on_gpu = Case(sizeable).in(Memory::device);

void expect_runs_on(const Case& given, Backend backend, const std::string& reason) {
  const Report report = expect_right(Context(), Backend::automatic, given);
  EXPECT_EQ(report.backend, backend);
  EXPECT_TRUE(std::string(report.reason).starts_with(reason)) << report.reason;
}

void expect_refusal(const Case& given, Backend backend, const std::string& start) {
  const std::string error = error_of([&] { expect_right(Context(), backend, given); });
  EXPECT_TRUE(error.starts_with(start)) << error;
}

INLAY_ISOLATED_TEST(Threads, Soak) {
  soak({0.05, 32, std::size_t{4} << 20, [] { return machine.used_bytes; }});
}

INLAY_ISOLATED_TEST(Missing, Driver) {
  setenv("INLAY_DRIVER_LIBRARY", "/dev/null/libcuda.so.1", 1);
  expect_runs_on(sizeable, Backend::cpu, "no CUDA driver (/dev/null/libcuda.so.1: ");
  expect_refusal(sizeable, Backend::cublas, "gemm: the cublas backend cannot run: no CUDA driver");
}

INLAY_ISOLATED_TEST(Missing, DriverSymbols) {
  setenv("INLAY_DRIVER_LIBRARY", "libm.so.6", 1);
  expect_runs_on(sizeable, Backend::cpu, "the CUDA driver at ");
}

INLAY_ISOLATED_TEST(Missing, RecentDriver) {
  machine.driver_version = 11080;
  expect_runs_on(sizeable, Backend::cpu, "the CUDA driver runs CUDA 11.8, but Inlay was built with CUDA ");
}

INLAY_ISOLATED_TEST(Missing, Gpu) {
  machine.devices = 0;
  expect_runs_on(sizeable, Backend::cpu, "no GPU");
}

INLAY_ISOLATED_TEST(Missing, RecentGpu) {
  machine.sm = 70;
  expect_runs_on(sizeable, Backend::cpu, "the GPU is older than sm_75");
  EXPECT_EQ(error_of([] { Context(1); }), "GPU 1 (Fake GPU) is sm_70, and Inlay needs sm_75 or later");
}

INLAY_ISOLATED_TEST(Missing, Cublas) {
  setenv("INLAY_CUBLAS_LIBRARY", "/dev/null", 1);
  expect_runs_on(sizeable, Backend::cpu, "no cuBLAS");
  expect_runs_on(sizeable_on_gpu, Backend::inlay, "no cuBLAS");
}

INLAY_ISOLATED_TEST(Missing, Nvrtc) {
  setenv("INLAY_NVRTC_LIBRARY", "/dev/null", 1);
  expect_runs_on(Case{}.in(Memory::device), Backend::cublas, "no NVRTC");
  expect_refusal({}, Backend::inlay, "gemm: the inlay backend cannot run: no NVRTC");
  Case precise = sizeable_on_gpu;
  precise.mantissa_bits = 23;
  expect_runs_on(precise, Backend::cublas, "no NVRTC");
  machine.cublas_calls_to_accept = 0;
  expect_runs_on(sizeable, Backend::cpu, "no NVRTC");
}

INLAY_ISOLATED_TEST(Missing, CublasLt) {
  setenv("INLAY_CUBLASLT_LIBRARY", "/dev/null", 1);
  expect_runs_on(Case(sizeable_on_gpu).as_layer(Activation::relu), Backend::cublas, "");
  EXPECT_EQ(machine.fused_calls, 0);
}

INLAY_ISOLATED_TEST(Missing, NvrtcForALayer) {
  setenv("INLAY_NVRTC_LIBRARY", "/dev/null", 1);
  expect_runs_on(Case(sizeable).as_layer(Activation::relu), Backend::cublas, "");
  expect_runs_on(Case(sizeable).as_layer(Activation::gelu), Backend::cpu, "no NVRTC");
}

INLAY_ISOLATED_TEST(Missing, MemoryPools) {
  machine.has_pools = false;
  expect_runs_on(sizeable, Backend::cublas, "");
  expect_right(Context(), Backend::cublas, Case{.k = 0}.in(Memory::device));
  EXPECT_EQ(machine.used_bytes, 0U);
}

INLAY_ISOLATED_TEST(Startup, NothingIsMadeBeforeItIsNeeded) {
  expect_right(Context::cpu(), Backend::automatic, sizeable);
  EXPECT_EQ(machine.initialisations, 0);
  expect_runs_on({}, Backend::cpu, "the product is too small");
  Context().synchronize();
  EXPECT_EQ(machine.contexts, 0);
  expect_runs_on(Case{}.in(Memory::device), Backend::inlay, "");
  EXPECT_EQ(machine.cublas_loads, 0);
  for (int i = 0; i < 3; ++i) expect_runs_on(sizeable_on_gpu, Backend::cublas, "");
  EXPECT_EQ(machine.cublas_handles, 1);
}

INLAY_ISOLATED_TEST(Cublas, DecliningIsAVisibleFallback) {
  machine.cublas_calls_to_accept = 2;
  Case tiled = sizeable;
  tiled.workspace_limit = 32 << 10;
  for (const Case& given : {tiled, sizeable, sizeable_on_gpu}) {
    expect_runs_on(given, Backend::inlay, "cuBLAS answered that it does not support");
    expect_refusal(given, Backend::cublas, "gemm: the cublas backend cannot run: cuBLAS answered");
  }
}

TEST(Cublas, FusesOnlyWhatHasTheLayersMeaning) {
  const auto fuses = [](const Case& given) {
    const int before = machine.fused_calls;
    expect_right(Context(), Backend::cublas, given);
    return machine.fused_calls > before;
  };
  Case given = sizeable_on_gpu;
  EXPECT_TRUE(fuses(given.as_layer(Activation::none)));
  EXPECT_FALSE(fuses(given.as_layer(Activation::gelu_tanh)));
  EXPECT_TRUE(fuses(given.as_layer(Activation::relu)));
  given.c.storage.order = Order::column_major;
  EXPECT_FALSE(fuses(given));
  given.bias.reset();
  EXPECT_TRUE(fuses(given));
}

TEST(Cublas, ALayerWithNoRoomForItsSumsFallsBack) {
  Case given = Case(sizeable_on_gpu).as_layer(Activation::gelu);
  given.workspace_limit = 1;
  expect_runs_on(given, Backend::inlay, "there is no workspace");
}

int compute_type_for(Precision precision) {
  expect_right(Context(), Backend::cublas, {.precision = precision});
  return machine.last_compute_type;
}

TEST(Cublas, LowersThePrecisionOnlyWhenAsked) {
  EXPECT_EQ(compute_type_for(Precision::native), CUBLAS_COMPUTE_32F);
  EXPECT_EQ(compute_type_for(Precision::tf32), CUBLAS_COMPUTE_32F_FAST_TF32);
  EXPECT_EQ(compute_type_for(Precision::fp16), CUBLAS_COMPUTE_32F_FAST_16F);
  EXPECT_EQ(compute_type_for(Precision::bf16), CUBLAS_COMPUTE_32F_FAST_16BF);
}

INLAY_ISOLATED_TEST(Cublas, Tf32IsFp32BelowSm80) {
  machine.sm = 75;
  EXPECT_EQ(compute_type_for(Precision::tf32), CUBLAS_COMPUTE_32F);
}

INLAY_ISOLATED_TEST(GpuMemory, ExhaustionGivesTheNumbers) {
  machine.memory_bytes = 5000;
  expect_refusal(sizeable, Backend::automatic,
                 "GPU 0 is out of memory: 97024 bytes are needed and 5000 are free");
  machine.memory_bytes = 1 << 20;
  expect_runs_on(sizeable, Backend::cublas, "");
}

INLAY_ISOLATED_TEST(GpuMemory, AProductMayBeLargerThanTheGpu) {
  machine.memory_bytes = 10 << 20;
  Case given{.m = 1, .n = 1, .k = 4, .batch = 400'000};
  given.a.storage.leading = 2;  // so it is packed, in several pieces
  expect_right(Context(), Backend::inlay, given.of({Real::fp64}, {Real::fp64}));
  EXPECT_LE(machine.peak_bytes, 5U << 20);
  machine.memory_bytes = 1 << 30;
  expect_right(Context(), Backend::inlay, given);
  EXPECT_EQ(machine.used_bytes, 0U);
}

TEST(Staging, UploadsOnlyWhatIsRead) {
  Case given{.m = 8, .n = 8, .k = 8, .batch = 100, .beta = {0}, .workspace_limit = 4096};
  given.b.shared = true;
  machine.uploaded_bytes = 0;
  expect_right(Context(), Backend::cublas, given);
  EXPECT_EQ(machine.uploaded_bytes, 101U * 256);
}

TEST(Staging, RandomProductsStayRightAndWithinTheLimit) {
  std::mt19937 random(1);
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const std::vector<std::pair<Type, Type>> types{{{Real::fp32}, {Real::fp32}},
                                                 {{Real::fp16}, {Real::fp16}},
                                                 {{Real::fp64, true}, {Real::fp64, true}},
                                                 {{Real::int8}, {Real::int16}},
                                                 {{Real::uint8}, {Real::fp32}}};
  for (int trial = 0; trial < 2000 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const auto size = [&] { return below(4) == 0 ? 1 : 1 + below(40); };
    Case given{.m = size(), .n = size(), .k = below(6) == 0 ? 300 * below(2) : size(), .batch = 1 + below(5)};
    given.alpha = {3};
    given.beta = {-2.0 * below(2)};
    given.workspace_limit = 1024 << below(7);
    const auto [input, output] = types[below(5)];
    given.of(input, output);
    if (!output.complex && !output.is_integer() && below(2) == 0) {
      given.as_layer(static_cast<Activation>(below(5)));
      given.workspace_limit *= 4;
      given.bias->storage.leading = 1 + below(2);
      if (below(3) == 0) given.bias->memory = Memory::device;
      if (below(4) == 0) given.bias.reset();
    }
    for (Side* side : {&given.a, &given.b, &given.c}) {
      side->storage = {below(2) == 0 ? Order::row_major : Order::column_major, i64{301} * below(2), 0,
                       below(2), 1};
      side->memory = below(3) == 0 ? Memory::device : Memory::host;
      side->array = below(3) > 0                                    ? Array::none
                    : below(2) == 0 || side->memory == Memory::host ? Array::host
                                                                    : Array::device;
      side->conjugated = below(4) == 0;
      side->shared = side != &given.c && below(4) == 0;
    }
    machine.peak_bytes = 0;
    const std::string error = error_of([&] { expect_right(Context(), Backend::cublas, given); });
    EXPECT_TRUE(error == "no error" ||
                error.find(": the cublas backend cannot run: cuBLAS") != std::string::npos)
        << error;
    if (given.k == 0) machine.peak_bytes = 0;  // cuBLAS then multiplies a panel of zeros, beyond the limit
    expect_right(Context(), Backend::inlay, given);
    const bool all_on_host = given.a.memory == Memory::host && given.b.memory == Memory::host &&
                             given.c.memory == Memory::host &&
                             given.bias.value_or(Side{}).memory == Memory::host;
    EXPECT_TRUE(!all_on_host || machine.peak_bytes <= given.workspace_limit) << machine.peak_bytes;
  }
  EXPECT_EQ(machine.used_bytes, 0U);
}

TEST(Streams, DeviceOperandsAreNotWaitedForAndTheHostWaitsItsTurn) {
  const Context gpu;
  const auto memory = allocate(gpu, Memory::managed, 12);
  auto* x = static_cast<float*>(memory.get());
  x[0] = 3;
  for (const Backend backend : {Backend::inlay, Backend::cublas}) {
    x[1] = 0;
    machine.capturing = true;  // any wait is now an error
    gemm(gpu, 1, vector<1>(x), vector<1>(x), 0, vector<1>(x + 1), {backend});
    machine.capturing = false;
    EXPECT_EQ(x[1], 0);
    gemm(gpu, 1, vector<1>(x + 1), vector<1>(x), 0, vector<1>(x + 2), {Backend::cpu});
    EXPECT_EQ(x[2], 27);
  }
}

INLAY_ISOLATED_TEST(Streams, HostMemoryCannotBeCaptured) {
  const cuda::DeviceScope scope(cuda::Device::get(0));
  machine.capturing = true;
  expect_refusal({}, Backend::automatic, "gemm: the stream is being captured");
}

INLAY_ISOLATED_TEST(Streams, AnotherThreadMayBeCapturing) {
  machine.capturing_elsewhere = true;
  expect_runs_on(sizeable, Backend::cublas, "");
  expect_runs_on({}, Backend::cpu, "the product is too small");
  EXPECT_EQ(machine.used_bytes, 0U);
}

const SolveCase sizeable_solve{.n = 40, .batch = 50};

std::string outcome_of(const SolveCase& given) {
  Report report;
  const std::string error = error_of([&] { report = expect_solved(Context(), Backend::automatic, given); });
  return error != "no error"
             ? error
             : std::string(report.backend == Backend::cpu ? "cpu: " : "inlay: ") + report.reason;
}

TEST(Solvers, ChooseTheirBackendAndSayWhy) {
  EXPECT_EQ(outcome_of({}), "cpu: the problem is too small to pay for its transfers");
  EXPECT_EQ(outcome_of(SolveCase{}.in(Memory::managed)), "inlay: Inlay's kernels are the GPU's solvers");
  SolveCase given = sizeable_solve;
  EXPECT_EQ(outcome_of(given), "inlay: Inlay's kernels are the GPU's solvers");
  given.workspace_limit = 4096;
  EXPECT_EQ(outcome_of(given), "cpu: one item needs more than the workspace limit");
  given.b.memory = Memory::device;
  EXPECT_EQ(outcome_of(given), "gesv: the workspace limit is 4096 bytes, and at least 6912 are needed");
}

INLAY_ISOLATED_TEST(Missing, NvrtcForASolver) {
  setenv("INLAY_NVRTC_LIBRARY", "/dev/null", 1);
  EXPECT_TRUE(outcome_of(sizeable_solve).starts_with("cpu: no NVRTC"));
  EXPECT_TRUE(outcome_of(SolveCase{}.in(Memory::device))
                  .starts_with("gesv: no backend can run: a is in device memory; no NVRTC"));
}

INLAY_ISOLATED_TEST(Solvers, StayWithinTheLimitAndUploadOnlyWhatIsRead) {
  const SolveCase given{.routine = Solver::getrs,
                        .n = 16,
                        .cols = 4,
                        .batch = 500,
                        .a = {.shared = true},
                        .workspace_limit = 16 << 10};
  expect_solved(Context(), Backend::inlay, given);
  EXPECT_EQ(machine.uploaded_bytes, 4U * (16 * 16 + 16 + 16 * 4 * 500));
  EXPECT_LE(machine.peak_bytes, given.workspace_limit);
  EXPECT_EQ(machine.used_bytes, 0U);
}

INLAY_ISOLATED_TEST(Solvers, OnlyEnqueueWorkOnDeviceOperands) {
  const Context gpu;
  for (const i64 n : {0, 9}) {
    const Solve solve(SolveCase{.n = n}.in(Memory::device));
    solve.judge(solve.run(gpu, Backend::inlay, [&](const SolveCall& call) {
      machine.capturing = true;  // any wait is now an error
      detail::solve(gpu, call, {});
      machine.capturing = false;
    }));
  }
  machine.capturing = true;
  EXPECT_TRUE(outcome_of({}).starts_with("gesv: the stream is being captured"));
}

TEST(Devices, TheCallersDeviceIsUsedAndRestored) {
  expect_right(Context(1), Backend::cublas, sizeable);
  EXPECT_EQ(fake::current_device(), -1);
  const cuda::DeviceScope scope(cuda::Device::get(1));
  EXPECT_EQ(Context().device(), 1);
  expect_right(Context(0), Backend::cublas, sizeable_on_gpu);
  EXPECT_EQ(fake::current_device(), 1);
}

TEST(Devices, MemoryOfAnotherGpuOrAMixedArrayIsRefused) {
  const auto memory = allocate(Context(1), Memory::device, 4);
  std::vector<float> host(3);
  const std::vector<float*> pointers{host.data(), static_cast<float*>(memory.get())};
  const auto c = batched(vector<1>(&host[1]), 2, 1);
  const auto one = vector<1>(host.data());
  EXPECT_EQ(error_of([&] { gemm(Context(0), 1, one, vector<1>(pointers[1]), 0, c); }),
            "gemm: b is in the memory of GPU 1, but the context runs on GPU 0");
  EXPECT_EQ(error_of([&] { gemm(Context(1), 1, batched(pointers.data(), col_major<1, 1>(), 2), one, 0, c); }),
            "gemm: a[0] is in host memory and a[1] is not: an array cannot mix them");
  EXPECT_EQ(error_of([] { Context(2); }), "there is no GPU 2: the last one is 1");
}

}  // namespace
}  // namespace inlay::test
