// What only a real GPU can show: graphs, exhausted memory, and life beside the CUDA runtime.
#include <cuda_runtime_api.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <thread>
#include <vector>

#include "host/harness.hpp"
#include "host/operands.hpp"
#include "host/runtime_stream.hpp"
#include "host/soak.hpp"
#include "host/solve_harness.hpp"
#include "reference/judge.hpp"

namespace inlay::test {
namespace {

const auto backends = testing::Values(Backend::inlay, Backend::cublas, Backend::automatic);
INSTANTIATE_TEST_SUITE_P(On, EveryBackend, backends, backend_name);
INSTANTIATE_TEST_SUITE_P(On, GpuBackend, backends, backend_name);
INSTANTIATE_TEST_SUITE_P(On, EverySolver, testing::Values(Backend::inlay), backend_name);
INSTANTIATE_TEST_SUITE_P(On, GpuSolver, testing::Values(Backend::inlay), backend_name);
INSTANTIATE_TEST_SUITE_P(On, SolverTable, testing::ValuesIn(solver_table(Backend::inlay)), row_name);

TEST_P(GpuBackend, LargeHostOperandsTravelInPanels) {
  for (const Memory memory : {Memory::host, Memory::pinned}) {
    check(Case{.m = 1100, .n = 7001, .k = 24}.in(memory));
    check(Case{.m = 7001, .n = 1100, .k = 24}.in(memory).as_layer(Activation::relu));
    check(Case{.batch = 70'001}.in(memory));
  }
}

TEST_P(GpuBackend, AWarmCallCanBeCaptured) {
  const RuntimeStream stream;
  const Context gpu = stream.context();
  const Side side{.memory = Memory::device};
  const Matrix a = Matrix::random({}, {9, 5, 37}, 1);
  const Matrix b = Matrix::random({}, {5, 7, 37}, 2);
  const Matrix c = Matrix::random({}, {9, 7, 37}, 3);
  const Placed placed_a(gpu, a, side);
  const Placed placed_b(gpu, b, side);
  const Placed placed_c(gpu, c, side);
  const auto run = [&](double alpha, double beta) {
    detail::gemm(gpu, {{alpha}, placed_a.operand(), placed_b.operand(), {beta}, placed_c.operand()},
                 options());
  };
  const auto step = [&] {
    run(0, 2);
    run(1, 1);
  };
  std::thread(step).join();  // warm is a property of the process, not of a thread
  stream.replay(2, step);

  const auto verdict =
      reference::judge({{7}, a.operand(), b.operand(), {8}, c.operand()}, placed_c.fetch().operand());
  EXPECT_LT(verdict.frobenius_error, 1e-6);
}

TEST_P(GpuSolver, AWarmCallCanBeCaptured) {
  const RuntimeStream stream;
  const Context gpu = stream.context();
  // The inverse of a large matrix borrows workspace, and an empty system only sets info.
  for (const SolveCase& shape :
       {SolveCase{}, SolveCase{.routine = Solver::inverse, .n = 300, .batch = 2}, SolveCase{.n = 0}}) {
    const Solve solve(SolveCase(shape).in(Memory::device));
    std::thread([&] { solve.run(gpu, GetParam()); }).join();
    solve.judge(solve.run(gpu, GetParam(), [&](const SolveCall& call) {
      stream.replay(1, [&] { detail::solve(gpu, call, options()); });
    }));
  }
}

TEST_P(GpuBackend, HostMemoryIsRefusedWithoutSpoilingACapture) {
  const RuntimeStream stream;
  stream.replay(1, [&] {
    EXPECT_EQ(error_of([&] { expect_right(stream.context(), GetParam(), {}); }),
              "gemm: the stream is being captured, so the call can use neither host memory nor the CPU");
  });
}

TEST_P(GpuBackend, AnotherThreadsCallDoesNotSpoilACapture) {
  const RuntimeStream captured;
  const RuntimeStream other;
  const auto stage = [&] {
    const Case given{.m = 100, .n = 90, .k = 80};
    EXPECT_EQ(error_of([&] { expect_right(other.context(), GetParam(), given); }), "no error");
  };
  stage();
  captured.replay(1, [&] { std::thread(stage).join(); });
}

TEST_P(GpuBackend, AnOperandMayBeAllocatedInsideTheCapture) {
  const RuntimeStream stream;
  const Context gpu = stream.context();
  const auto memory = allocate(gpu, Memory::device, 32);
  auto* x = static_cast<float*>(memory.get());
  float value = 1.5F;
  write(gpu, Memory::device, x, &value, sizeof value);
  const auto cube_into = [&](float* result) {
    void* square = nullptr;
    ASSERT_EQ(cudaMallocAsync(&square, sizeof(float), gpu.stream()), cudaSuccess);
    gemm(gpu, 1, vector<1>(x), vector<1>(x), 0, vector<1>(static_cast<float*>(square)), options());
    gemm(gpu, 1, vector<1>(static_cast<float*>(square)), vector<1>(x), 0, vector<1>(result), options());
    EXPECT_EQ(cudaFreeAsync(square, gpu.stream()), cudaSuccess);
  };
  cube_into(x + 1);
  stream.replay(1, [&] { cube_into(x + 4); });
  read(gpu, Memory::device, &value, x + 4, sizeof value);
  EXPECT_EQ(value, 3.375F);
}

TEST_P(GpuBackend, WorksOnTheRuntimesStreamOrderedMemory) {
  const RuntimeStream stream;
  const Context gpu = stream.context();
  const std::vector<float> ones(45 + 35, 1);
  std::vector<float> result(63);
  void* memory = nullptr;
  ASSERT_EQ(cudaMallocAsync(&memory, 1024, gpu.stream()), cudaSuccess);
  auto* data = static_cast<float*>(memory);
  cudaMemcpyAsync(data, ones.data(), 4 * ones.size(), cudaMemcpyHostToDevice, gpu.stream());
  const Report report =
      gemm(gpu, 1, matrix<9, 5>(data), matrix<5, 7>(data + 45), 0, matrix<9, 7>(data + 80), options());
  cudaMemcpyAsync(result.data(), data + 80, 4 * result.size(), cudaMemcpyDeviceToHost, gpu.stream());
  cudaFreeAsync(memory, gpu.stream());
  gpu.synchronize();
  EXPECT_NE(report.backend, Backend::cpu);
  EXPECT_EQ(result, std::vector<float>(63, 5));
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_P(GpuBackend, AWarmLayerCanBeCaptured) {
  const RuntimeStream stream;
  const Context gpu = stream.context();
  const Side side{.memory = Memory::device};
  const Matrix x = Matrix::random({}, {150, 72}, 1, {Order::row_major});
  const Matrix w = Matrix::random({}, {72, 136}, 2);
  const Matrix bias = Matrix::random({}, {1, 136}, 3);
  const Matrix y({}, {150, 136}, {Order::row_major});
  const Placed placed_x(gpu, x, side);
  const Placed placed_w(gpu, w, side);
  const Placed placed_bias(gpu, bias, side);
  for (const Activation activation : {Activation::relu, Activation::gelu}) {
    const auto run = [&](const Placed& output) {
      detail::linear(gpu,
                     {placed_x.operand(), detail::transposed(placed_w.operand()), &placed_bias.operand(),
                      output.operand(), activation},
                     options());
    };
    const Placed first(gpu, y, side);
    const Placed second(gpu, y, side);
    run(first);
    stream.replay(2, [&] { run(second); });
    const GemmProblem problem{{1},       x.operand(), w.operand(),
                              {0},       y.operand(), detail::as_bias(bias.operand(), y.operand()),
                              activation};
    const auto verdict = reference::judge(problem, second.fetch().operand());
    EXPECT_TRUE(verdict.passed()) << verdict.worst;
  }
}

class Gpu : public testing::Test {
  void SetUp() override { require_gpu(); }
};

TEST_F(Gpu, FactsAgreeWithTheRuntime) {
  cudaDeviceProp properties{};
  ASSERT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);
  const cuda::DeviceFacts& facts = cuda::Device::get(0).facts();
  EXPECT_EQ(facts.name, properties.name);
  EXPECT_EQ(facts.sm, 10 * properties.major + properties.minor);
  EXPECT_EQ(facts.multiprocessors, properties.multiProcessorCount);
  EXPECT_EQ(static_cast<std::size_t>(facts.shared_bytes_per_block), properties.sharedMemPerBlockOptin);
  EXPECT_EQ(facts.memory_bytes, properties.totalGlobalMem);
}

TEST_F(Gpu, ExhaustedMemoryIsAnErrorThatLeavesTheGpuUsable) {
  cuda::Device& device = cuda::Device::get(0);
  const std::size_t bytes = 2 * device.facts().memory_bytes;
  const std::string start = "GPU 0 is out of memory: " + std::to_string(bytes) + " bytes are needed and ";
  for (const std::string& error : {error_of([&] { cuda::Buffer(device, bytes); }),
                                   error_of([&] { cuda::Buffer(device, bytes, nullptr); })}) {
    EXPECT_TRUE(error.starts_with(start)) << error;
  }
  expect_right(Context(), Backend::inlay, {});
}

TEST_F(Gpu, Soak) {
  const char* const length = std::getenv("INLAY_SOAK_SECONDS");
  char* end = nullptr;
  const double seconds = length != nullptr ? std::strtod(length, &end) : 20;
  ASSERT_TRUE(length == nullptr || (*end == '\0' && seconds > 0 && seconds < 1e7))
      << "INLAY_SOAK_SECONDS is '" << length << "', but must be a positive number";
  cuda::Device& device = cuda::Device::get(0);
  const auto used_bytes = [&] {
    std::uint64_t kept = 0;
    std::uint64_t lent = 0;
    if (device.pool() != nullptr) {
      EXPECT_EQ(cudaMemPoolGetAttribute(device.pool(), cudaMemPoolAttrReservedMemCurrent, &kept),
                cudaSuccess);
      EXPECT_EQ(cudaMemPoolGetAttribute(device.pool(), cudaMemPoolAttrUsedMemCurrent, &lent), cudaSuccess);
    }
    EXPECT_EQ(lent, 0U);
    return device.facts().memory_bytes - device.free_bytes() - kept;
  };
  soak({seconds, 1024, std::size_t{128} << 20, used_bytes});
}

/// Takes all the memory that the device and its pool have left, down to pieces of 4 KiB.
std::vector<cuda::Buffer> exhaust(const Context& gpu) {
  cuda::Device& device = cuda::Device::get(gpu.device());
  constexpr std::size_t remainder = std::size_t{1} << 30;
  std::vector<cuda::Buffer> taken;
  if (device.free_bytes() > remainder) taken.emplace_back(device, device.free_bytes() - remainder);
  for (std::size_t bytes = remainder; bytes >= 4096;) {
    if (taken.emplace_back(cuda::Buffer::if_possible(device, bytes, gpu.stream())).data() == nullptr)
      bytes /= 2;
  }
  return taken;
}

/// An fp16 product that asks for workspace: to repack odd inputs, or for the parts of a deep sum.
class Borrowing : public testing::TestWithParam<std::array<i64, 3>> {
 protected:
  void SetUp() override {
    require_gpu();
    if (IsSkipped() || HasFatalFailure()) return;
    const auto [m, n, k] = GetParam();
    gpu_ = stream_.emplace().context();
    matrices_.push_back(Matrix::random(fp16, {m, k}, 1, {Order::row_major}));
    matrices_.push_back(Matrix::random(fp16, {k, n}, 2));
    matrices_.push_back(Matrix(fp16, {m, n}));
    for (const std::size_t index : {0, 1, 2, 2})
      placed_.emplace_back(gpu_, matrices_[index], Side{.memory = Memory::device});
  }

  /// There are two outputs, and both start as NaN.
  void multiply(const Context& context, std::size_t output) const {
    detail::gemm(context,
                 {{1}, placed_[0].operand(), placed_[1].operand(), {0}, placed_[2 + output].operand()},
                 {Backend::inlay});
  }

  void expect_product_in(std::size_t output) const {
    const auto verdict = reference::judge(
        {{1}, matrices_[0].operand(), matrices_[1].operand(), {0}, matrices_[2].operand()},
        placed_[2 + output].fetch().operand(), {.random_inputs = true, .samples = (1 << 23) / GetParam()[2]});
    EXPECT_TRUE(verdict.passed()) << verdict.worst;
    EXPECT_LT(verdict.frobenius_error, 1e-3);
  }

  std::optional<RuntimeStream> stream_;
  Context gpu_;
  std::vector<Matrix> matrices_;
  std::vector<Placed> placed_;
};

TEST_P(Borrowing, FallsBackWithoutMemory) {
  // Loading a kernel takes memory too, so the fallback is warmed first.
  Context frugal = gpu_;
  frugal.set_workspace_limit(0);
  multiply(frugal, 0);
  expect_product_in(0);
  {
    const std::vector<cuda::Buffer> taken = exhaust(gpu_);
    multiply(gpu_, 1);
    gpu_.synchronize();
  }
  expect_product_in(1);
}

TEST_P(Borrowing, CanBeCapturedOnceWarm) {
  multiply(gpu_, 0);
  stream_->replay(2, [&] { multiply(gpu_, 1); });
  expect_product_in(1);
}

INSTANTIATE_TEST_SUITE_P(Shape, Borrowing,
                         testing::Values(std::array<i64, 3>{2047, 2049, 1027},
                                         std::array<i64, 3>{256, 256, 65536}));

}  // namespace
}  // namespace inlay::test
