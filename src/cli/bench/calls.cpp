// The suite `calls`: what a host call costs the CPU when it is warm, and how long the first one takes.
#include <algorithm>

#include "cli/bench/cublas.hpp"
#include "cli/bench/fresh_process.hpp"
#include "jit/compiler.hpp"

namespace inlay::cli::bench {
namespace {

constexpr i64 batch = 256;
constexpr i64 largest_size = 64;

std::string calls_obstacle(const Settings& settings) {
  if (std::string mixed = settings.mixed_types_obstacle(); !mixed.empty()) return mixed;
  if (!settings.shapes.empty()) return "it takes sizes, not shapes";
  if (std::ranges::any_of(settings.sizes, [](i64 n) { return n > largest_size; })) {
    return "it takes sizes up to " + std::to_string(largest_size);
  }
  return gpu_obstacle(settings);
}

/// Random inputs and a poisoned output for each side, on the device.
struct Operands {
  Operands(const Gpu& gpu, const Product& product)
      : bytes((product.traffic() / 3 + 255) / 256 * 256),
        memory(gpu.allocate(4 * bytes)),
        ours(product.on(part(0), part(1), part(2))),
        theirs(product.on(part(0), part(1), part(3))) {
    gpu.fill_random(memory, product.element.type);
    gpu.poison(ours.c);
    gpu.poison(theirs.c);
  }

  void* part(int index) const { return static_cast<std::byte*>(memory.data()) + index * bytes; }

  i64 bytes;
  cuda::Buffer memory;
  GemmProblem ours;
  GemmProblem theirs;
};

/// Times bursts of calls that are too short to fill the launch queue, which drains outside the timer.
Timer enqueueing_timer(const Gpu& gpu) {
  return [&gpu](const std::vector<Work>& sequence) {
    constexpr int burst = 100;
    std::vector<double> times;
    for (const Work& call : sequence) {
      gpu.synchronize();
      const Stopwatch stopwatch;
      for (int i = 0; i < burst; ++i) call();
      times.push_back(stopwatch.seconds() * 1e3 / burst);
    }
    return times;
  };
}

Row warm_call(const Gpu& gpu, const Product& product, Backend backend) {
  const Operands operands(gpu, product);
  Sample sample(gpu, product, operands.ours);
  const auto view = [](const Operand& x) {
    const auto layout = strided(x.rows, x.cols, x.row_stride, x.col_stride);
    return batched(matrix(static_cast<float*>(x.data), layout), x.batch, x.batch_stride);
  };
  const auto a = view(operands.ours.a);
  const auto b = view(operands.ours.b);
  const auto c = view(operands.ours.c);
  Report report;
  std::vector<Work> contenders{
      [&] { report = gemm(gpu.context(), 1.F, a, b, 0.F, c, {.backend = backend}); }};

  std::optional<Cublas> cublas;
  std::string note = "SgemmStridedBatched";
  try {
    contenders.push_back(cublas.emplace(gpu).sgemm_strided_batched(operands.theirs));
  } catch (const Error& error) {
    note = std::string("no peer: ") + error.what();
  }
  const auto ms =
      time_alternately(enqueueing_timer(gpu), contenders, {.milliseconds = 1000, .least = 3, .most = 101});

  Row row = make_row("warm_call", product, report.backend, ms[0], sample.accuracy(operands.ours.c));
  if (cublas) row.set_peer("cuBLAS", ms[1], sample.accuracy(operands.theirs.c));
  row.note = note;
  return row;
}

/// From the call until its result is ready. The row is named by where the kernel really came from.
Row first_call(const Gpu& gpu, const Product& product, Backend backend, bool first_of_process) {
  const Operands operands(gpu, product);
  Sample sample(gpu, product, operands.ours);
  const detail::jit::Statistics before = detail::jit::statistics();
  const Stopwatch stopwatch;
  const Report report = detail::gemm(gpu.context(), operands.ours, {backend, product.element.precision});
  gpu.synchronize();
  const double ms = stopwatch.seconds() * 1e3;

  const detail::jit::Statistics after = detail::jit::statistics();
  const char* op = after.compiled > before.compiled               ? "first_call_compiled"
                   : after.read_from_disk > before.read_from_disk ? "first_call_from_disk"
                                                                  : "first_call";
  Row row = make_row(op, product, report.backend, ms, sample.accuracy(operands.ours.c));
  if (first_of_process) row.note = "first of the process: also loads libraries";
  return row;
}

void run_first_calls(const Settings& settings, Recorder& recorder) {
  std::vector<Product> products = settings.products_or({fp32, fp64, fp16}, {6, 27, 64});
  for (Product& product : products) product.batch = batch;
  if (!settings.has_shapes() && settings.wants(bf16)) {
    products.push_back({bf16, settings.layout.value_or(tn), 4096, 4096, 4096});  // a pipelined kernel
  }

  const Gpu gpu;
  bool first_of_process = true;
  for (const Product& product : products) {
    recorder.measure(product, [&] {
      return first_call(gpu, product, settings.backend.value_or(Backend::inlay), first_of_process);
    });
    first_of_process = false;
  }
}

void run_calls(const Settings& settings, Recorder& recorder) {
  std::vector<Product> products = settings.products_or({fp32}, {8});
  std::erase_if(products, [](const Product& product) { return product.element != fp32; });
  recorder.expect(products.size() + 2);

  const Gpu gpu;
  for (Product product : products) {
    product.batch = batch;
    recorder.measure(product,
                     [&] { return warm_call(gpu, product, settings.backend.value_or(Backend::automatic)); });
  }

  // The first process finds the caches empty, and the second finds what the first left.
  const ScratchFolder caches;
  for (int process = 0; process < 2; ++process) {
    run_in_fresh_process(first_calls_suite, settings, caches, recorder);
    recorder.advance();
  }
}

}  // namespace

const Suite calls_suite{"calls", calls_obstacle, gpu_name, run_calls};
const Suite first_calls_suite{"first-calls", calls_obstacle, gpu_name, run_first_calls};

}  // namespace inlay::cli::bench
