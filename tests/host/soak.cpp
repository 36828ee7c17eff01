#include "host/soak.hpp"

#include <malloc.h>

#include <algorithm>
#include <barrier>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <deque>
#include <thread>

#include "cuda/stream.hpp"
#include "host/operands.hpp"
#include "host/solve_harness.hpp"
#include "reference/judge.hpp"

namespace inlay::test {
namespace {

constexpr int soak_threads = 8;
constexpr int soak_phases = 4;

struct SoakProduct {
  Type type;
  i64 m;
  i64 n;
  i64 k;
  i64 batch;
  Backend backend = Backend::inlay;
  Memory memory = Memory::device;
  bool is_layer = false;
  int mantissa_bits = 0;
};

std::vector<SoakProduct> soak_products(i64 s) {
  return {{fp32, 6, 6, 6, 10 * s},
          {fp64, 27, 9, 35, s / 2, Backend::automatic},
          {complex32, 5, 3, 7, s + 1},
          {fp16, 4 * s - 1, s + 1, 2 * s + 3, 1},  // repacks its inputs
          {fp16, s / 4, s / 4, 64 * s, 1},         // splits K
          {bf16, s, s / 2, s / 4, 2, Backend::inlay, Memory::device, true},
          {fp32, s / 2, s / 2 + 8, s / 4, 1, Backend::cublas},
          {fp32, 2 * s, 2 * s, 2 * s, 1, Backend::inlay, Memory::device, false, 23},
          {fp64, s / 4, s / 4 + 1, s / 8, 2, Backend::inlay, Memory::host}};
}

std::vector<SolveCase> soak_systems(i64 s) {
  return {SolveCase{.routine = Solver::gesv, .type = fp64, .n = 9, .batch = s / 4}.in(Memory::device),
          SolveCase{.routine = Solver::posv, .n = 27, .batch = s / 32, .failing = {0}}.in(Memory::host),
          SolveCase{.routine = Solver::inverse, .n = s / 6, .batch = 1}.in(Memory::host)};
}

/// One thread's copy of a product, with inputs that no other thread has.
class RepeatedProduct {
 public:
  RepeatedProduct(const Context& context, const SoakProduct& shape, detail::u64 seed)
      : shape_(shape),
        a_(Matrix::random(shape.type, {shape.m, shape.k, shape.batch}, seed, {Order::row_major})),
        b_(Matrix::random(shape.type, {shape.k, shape.n, shape.batch}, seed + 1)),
        judged_(shape.type, {shape.m, shape.n, shape.batch}, {.tail = 64}),
        placed_a_(context, a_, {.memory = shape.memory}),
        placed_b_(context, b_, {.memory = shape.memory}),
        placed_c_(context, judged_, {.memory = shape.memory}) {}

  void enqueue(const Context& context) {
    const Operand& c = placed_c_.operand();
    const auto bytes = static_cast<std::size_t>(c.rows * c.cols * c.batch * c.type.bytes());
    if (shape_.memory == Memory::host) {
      std::memset(c.data, 0xff, bytes);
    } else {
      cuda::fill(c.data, 0xff, bytes, context.stream());
    }
    const Options options{shape_.backend, Precision::native, shape_.mantissa_bits};
    const Operand& a = placed_a_.operand();
    const Operand& b = placed_b_.operand();
    report_ = shape_.is_layer
                  ? detail::linear(context, {a, detail::transposed(b), nullptr, c, Activation::relu}, options)
                  : detail::gemm(context, {{1}, a, b, {0}, c}, options);
  }

  /// Every byte is as in the last result that the reference passed, or the reference judges again.
  void check() {
    Matrix result = placed_c_.fetch();
    if (has_passed_ && have_same_bytes(result, judged_)) return;
    const GemmProblem problem{{1},
                              a_.operand(),
                              b_.operand(),
                              {0},
                              result.operand(),
                              {},
                              shape_.is_layer ? Activation::relu : Activation::none};
    const reference::Verdict verdict =
        reference::judge(problem, result.operand(),
                         {.random_inputs = true,
                          .samples = std::max<i64>((1 << 20) / shape_.k, 64),
                          .seed = ++judgements_,
                          .mantissa_bits = report_.is_emulated ? shape_.mantissa_bits : 0});
    has_passed_ = verdict.passed() && result.guards_intact();
    EXPECT_TRUE(has_passed_) << shape_.m << "x" << shape_.n << "x" << shape_.k << ": " << verdict.worst;
    judged_ = std::move(result);
  }

  bool is_for_cublas() const { return shape_.backend == Backend::cublas; }
  bool may_be_refused() const { return shape_.memory == Memory::host || is_for_cublas(); }

 private:
  SoakProduct shape_;
  Matrix a_;
  Matrix b_;
  Matrix judged_;
  Placed placed_a_;
  Placed placed_b_;
  Placed placed_c_;
  Report report_;
  bool has_passed_ = false;
  detail::u64 judgements_ = 0;
};

class SoakWorker {
 public:
  SoakWorker(i64 scale, int index) : context_(0, stream_.handle()), turn_(index) {
    for (const SoakProduct& shape : soak_products(scale)) products_.emplace_back(context_, shape, 2 * index);
    for (const SolveCase& shape : soak_systems(scale)) systems_.emplace_back(shape);
    successes.resize(products_.size() + systems_.size());
  }

  /// Kernels and cuBLAS's handles take memory. So this loads the kernels that run without workspace too, and
  /// begins by having all threads in cuBLAS at once.
  void warm_up() {
    for (RepeatedProduct& product : products_) {
      for (int i = 0; product.is_for_cublas() && i < 100; ++i) product.enqueue(context_);
    }
    Context frugal = context_;
    frugal.set_workspace_limit(0);
    for (RepeatedProduct& product : products_) {
      if (product.may_be_refused()) continue;
      product.enqueue(frugal);
      product.check();
    }
    round(false);
    std::ranges::fill(successes, 0);
  }

  /// Every product is in the stream before the first is fetched. Each round begins with another.
  void round(bool is_full) {
    const auto attempt = [&](std::size_t job, bool may_be_refused, const std::function<void()>& call) {
      const std::string error = error_of(call);
      if (error == "no error") return ++successes[job] > 0;
      EXPECT_TRUE(is_full && may_be_refused && error.find("memory") != std::string::npos)
          << "job " << job << ": " << error;
      ++refusals;
      return false;
    };
    std::vector<RepeatedProduct*> enqueued;
    ++turn_;
    for (std::size_t i = 0; i < products_.size(); ++i) {
      const std::size_t job = (i + turn_) % products_.size();
      RepeatedProduct& product = products_[job];
      if (attempt(job, product.may_be_refused(), [&] { product.enqueue(context_); }))
        enqueued.push_back(&product);
    }
    // The harness itself allocates the operands of a solve on the device.
    for (std::size_t i = 0; i < systems_.size(); ++i)
      attempt(products_.size() + i, true,
              [&] { systems_[i].judge(systems_[i].run(context_, Backend::inlay)); });
    for (RepeatedProduct* product : enqueued) product->check();
    context_.synchronize();
  }

  std::vector<i64> successes;
  i64 refusals = 0;

 private:
  cuda::Stream stream_;
  Context context_;
  std::size_t turn_;
  std::deque<RepeatedProduct> products_;
  std::deque<Solve> systems_;
};

double heap_mib() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 0x1p20;
}

}  // namespace

void soak(const SoakPlan& plan) {
  using Clock = std::chrono::steady_clock;
  cuda::Device& device = cuda::Device::get(0);
  const cuda::DeviceScope scope(device);
  std::array<std::optional<SoakWorker>, soak_threads> workers;
  Clock::time_point deadline;
  std::barrier gate(soak_threads + 1);

  // The threads meet the main one before and after each phase. The first two set up and warm up.
  const auto work = [&](int index) {
    const cuda::DeviceScope own_scope(device);
    const auto phase = [&](const std::function<void()>& body) {
      gate.arrive_and_wait();
      if (!testing::Test::HasFailure()) {
        EXPECT_EQ(error_of(body), "no error");
      }
      gate.arrive_and_wait();
    };
    phase([&] { workers.at(index).emplace(plan.scale, index); });
    phase([&] { workers.at(index)->warm_up(); });
    for (int i = 0; i < soak_phases; ++i) {
      phase([&] {
        do workers.at(index)->round(true);
        while (Clock::now() < deadline && !testing::Test::HasFailure());
      });
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(soak_threads);
  for (int index = 0; index < soak_threads; ++index) threads.emplace_back(work, index);
  const auto run_phase = [&] {
    deadline = Clock::now() + std::chrono::milliseconds(static_cast<i64>(plan.seconds * 1000 / soak_phases));
    gate.arrive_and_wait();
    gate.arrive_and_wait();
  };

  run_phase();
  run_phase();
  std::vector<cuda::Buffer> ballast;
  const auto fill_memory = [&] {
    for (std::size_t bytes = std::size_t{1} << 40; bytes >= 1 << 20; bytes /= 2) {
      if (device.free_bytes() >= bytes + plan.headroom) ballast.emplace_back(device, bytes);
    }
  };
  EXPECT_EQ(error_of(fill_memory), "no error");
  std::array<double, soak_phases> on_device{};
  std::array<double, soak_phases> on_host{};
  for (int i = 0; i < soak_phases; ++i) {
    run_phase();
    on_device.at(i) = static_cast<double>(plan.used_bytes()) / 0x1p20;
    on_host.at(i) = heap_mib();
    std::printf("After phase %d, %.1f MiB are in use on the GPU and %.1f on the host.\n", i + 1,
                on_device.at(i), on_host.at(i));
  }
  threads.clear();
  if (testing::Test::HasFailure()) return;

  // A kernel that is first needed late takes a little of both.
  EXPECT_LE(on_device.back() - on_device.front(), static_cast<double>(plan.headroom) / 0x1p20 / 16);
  EXPECT_LE(on_host.back() - on_host.front(), 8);
  i64 calls = 0;
  i64 refusals = 0;
  std::vector<i64> successes;
  for (const std::optional<SoakWorker>& worker : workers) {
    successes.resize(worker->successes.size());
    for (std::size_t job = 0; job < successes.size(); ++job) successes[job] += worker->successes[job];
    refusals += worker->refusals;
  }
  for (std::size_t job = 0; job < successes.size(); calls += successes[job++])
    EXPECT_GT(successes[job], 0) << "job " << job;
  std::printf("%lld calls were right, and %lld were refused for want of memory.\n", calls, refusals);
}

}  // namespace inlay::test
