// What the GPU suites share: a stream and its timer, random data, and checks of results on the device.
#pragma once

#include <string>
#include <vector>

#include "cli/bench/suite.hpp"
#include "cli/bench/timing.hpp"
#include "cuda/memory.hpp"
#include "cuda/stream.hpp"
#include "inlay/host.hpp"
#include "reference/matrix.hpp"

namespace inlay::cli::bench {

namespace cuda = detail::cuda;

/// Suite::obstacle and Suite::device for work on the GPU.
std::string gpu_obstacle(const Settings& settings);
std::string gpu_name();

/// The current device, with a stream of its own. It must outlive the buffers that it makes.
class Gpu {
 public:
  Gpu();

  const cuda::DeviceFacts& facts() const { return device_.facts(); }
  const Context& context() const { return context_; }
  cuda::StreamHandle stream() const { return stream_.handle(); }
  void synchronize() const { cuda::synchronize(stream()); }

  cuda::Buffer allocate(i64 bytes) const { return {device_, static_cast<std::size_t>(bytes)}; }
  /// Replaces a buffer that is shorter, whose contents are then lost.
  void reserve(cuda::Buffer& buffer, i64 bytes) const;
  /// Fills device memory with copies of a tight block, and waits.
  void repeat(const reference::Matrix& block, void* data, std::size_t bytes) const;
  /// Repeats one column of random elements, and returns it.
  reference::Matrix fill_random(const cuda::Buffer& buffer, Type type) const;
  /// Fills a tight operand with NaN.
  void poison(const Operand& operand) const;
  /// Those items of a tight operand, one after another. It waits for the stream.
  std::vector<std::byte> fetch(const Operand& operand, const std::vector<i64>& items) const;

  /// Times work in the stream with events. Everything is enqueued before the first wait, behind `lead_in`,
  /// which must keep the GPU busy while the host gets ahead: so the cost of launching stays out.
  /// `before_each` runs before every piece, and is not timed.
  Timer timer(Work lead_in, Work before_each = {}) const;

  /// Makes the first call of each problem on many threads, so that their kernels compile side by side.
  /// A call that is refused is passed over, to be reported when it is measured.
  void warm_up(const std::vector<Product>& products, void* a, void* b, void* c, Backend backend) const;
  void warm_up(std::size_t count, const std::function<void(std::size_t)>& call,
               const std::function<std::string(std::size_t)>& name) const;

 private:
  cuda::Device& device_;
  cuda::DeviceScope scope_;
  cuda::Stream stream_;
  Context context_;
};

/// A seeded choice of `count` items of a batch in rising order, with the first and the last among them.
std::vector<i64> sample_of(i64 batch, i64 count);

/// Judges results on the device by a sample of their items.
class Sample {
 public:
  /// Keeps the inputs as they are now.
  Sample(const Gpu& gpu, const Product& product, const GemmProblem& problem);

  /// Waits for the stream.
  Accuracy accuracy(const Operand& c);

 private:
  const Gpu& gpu_;
  Product product_;
  std::vector<i64> items_;
  std::vector<std::byte> a_;
  std::vector<std::byte> b_;
};

}  // namespace inlay::cli::bench
