#include "cli/bench/gpu.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "reference/random.hpp"

namespace inlay::cli::bench {
namespace {

std::byte* bytes_at(void* data, std::size_t offset) { return static_cast<std::byte*>(data) + offset; }

std::size_t item_bytes(const Operand& operand) {
  return static_cast<std::size_t>(operand.rows * operand.cols * operand.type.bytes());
}

}  // namespace

std::string gpu_obstacle(const Settings& settings) {
  if (settings.backend == Backend::cpu) return "it runs on a GPU";
  const char* reason = cuda::why_no_device();
  return reason == nullptr ? "" : reason;
}

std::string gpu_name() { return cuda::Device::get(cuda::current_ordinal()).facts().name; }

Gpu::Gpu()
    : device_(cuda::Device::get(cuda::current_ordinal())),
      scope_(device_),
      context_(device_.ordinal(), stream_.handle()) {}

void Gpu::reserve(cuda::Buffer& buffer, i64 bytes) const {
  if (static_cast<i64>(buffer.size()) >= bytes) return;
  synchronize();
  buffer = {};
  buffer = allocate(bytes);
}

void Gpu::repeat(const reference::Matrix& block, void* data, std::size_t bytes) const {
  std::size_t filled = std::min(block.allocation_bytes(), bytes);
  cuda::copy_to_device(data, block.allocation(), filled, stream());
  for (; filled < bytes; filled *= 2) {
    cuda::copy_on_device(bytes_at(data, filled), data, std::min(filled, bytes - filled), stream());
  }
  synchronize();
}

reference::Matrix Gpu::fill_random(const cuda::Buffer& buffer, Type type) const {
  // The device repeats one block. Its length is prime, so matrices of any size repeat only that many apart.
  constexpr i64 period = 4'194'301;
  const i64 length = std::min(period, static_cast<i64>(buffer.size()) / type.bytes());
  auto block = reference::Matrix::random(type, {length, 1}, 1);
  repeat(block, buffer.data(), buffer.size());
  return block;
}

void Gpu::poison(const Operand& operand) const {
  cuda::fill(operand.data, 0xff, item_bytes(operand) * static_cast<std::size_t>(operand.batch), stream());
}

std::vector<std::byte> Gpu::fetch(const Operand& operand, const std::vector<i64>& items) const {
  const std::size_t bytes = item_bytes(operand);
  std::vector<std::byte> gathered(items.size() * bytes);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::byte* item = bytes_at(operand.data, static_cast<std::size_t>(items[i]) * bytes);
    cuda::copy_to_host(gathered.data() + i * bytes, item, bytes, stream());
  }
  synchronize();
  return gathered;
}

Timer Gpu::timer(Work lead_in, Work before_each) const {
  return [this, lead_in = std::move(lead_in),
          before_each = std::move(before_each)](const std::vector<Work>& sequence) {
    std::vector<cuda::Event> starts(sequence.size());
    std::vector<cuda::Event> stops(sequence.size());
    lead_in();
    for (std::size_t i = 0; i < sequence.size(); ++i) {
      if (before_each) before_each();
      starts[i].record(stream());
      sequence[i]();
      stops[i].record(stream());
    }
    synchronize();
    std::vector<double> times(sequence.size());
    for (std::size_t i = 0; i < sequence.size(); ++i) times[i] = stops[i].milliseconds_since(starts[i]);
    return times;
  };
}

void Gpu::warm_up(const std::vector<Product>& products, void* a, void* b, void* c, Backend backend) const {
  const auto call = [&](std::size_t i) {
    detail::gemm(context_, products[i].on(a, b, c, a), {backend, products[i].element.precision});
  };
  warm_up(products.size(), call, [&](std::size_t i) { return products[i].name(); });
}

void Gpu::warm_up(std::size_t count, const std::function<void(std::size_t)>& call,
                  const std::function<std::string(std::size_t)>& name) const {
  std::mutex mutex;
  std::string first_fault;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < count; ++i) {
    try {
      const cuda::DeviceScope scope(device_);
      call(i);
    } catch (const std::exception&) {
      continue;
    }
    // A kernel that faults spoils the whole context, and only its own thread can still name it.
    try {
      context_.synchronize();
    } catch (const std::exception& error) {
      const std::lock_guard lock(mutex);
      if (first_fault.empty()) first_fault = "after " + name(i) + ": " + error.what();
    }
  }
  if (!first_fault.empty()) throw Error(first_fault);
}

std::vector<i64> sample_of(i64 batch, i64 count) {
  std::set<i64> items{0, batch - 1};
  for (detail::u64 draw = 0; std::ssize(items) < std::min(count, batch); ++draw) {
    items.insert(static_cast<i64>(reference::random_word(1, draw) % static_cast<detail::u64>(batch)));
  }
  return {items.begin(), items.end()};
}

Sample::Sample(const Gpu& gpu, const Product& product, const GemmProblem& problem)
    : gpu_(gpu),
      product_(product),
      items_(sample_of(product.batch, items_to_judge(problem))),
      a_(gpu.fetch(problem.a, items_)),
      b_(gpu.fetch(problem.b, items_)) {
  product_.batch = std::ssize(items_);
}

Accuracy Sample::accuracy(const Operand& c) {
  std::vector<std::byte> result = gpu_.fetch(c, items_);
  const GemmProblem problem = product_.on(a_.data(), b_.data(), result.data());
  Accuracy accuracy = accuracy_of(problem, product_.element.precision);
  if (accuracy.fault.empty()) return accuracy;

  // The fault names an item of the sample: find its place in the batch.
  Product single = product_;
  single.batch = 1;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const GemmProblem item = single.on(&a_[i * item_bytes(problem.a)], &b_[i * item_bytes(problem.b)],
                                       &result[i * item_bytes(problem.c)]);
    const std::string fault = accuracy_of(item, product_.element.precision).fault;
    if (fault.empty()) continue;
    accuracy.fault = "in item " + std::to_string(items_[i]) + ", " + fault;
    break;
  }
  return accuracy;
}

}  // namespace inlay::cli::bench
