// The suite `fusion`: two operations in one kernel, against two library calls and against a copy.
#include <algorithm>

#include "cli/bench/cublas.hpp"
#include "cli/bench/cufft.hpp"
#include "cli/bench/fused.hpp"
#include "jit/load.hpp"
#include "reference/fused.hpp"

namespace inlay::cli::bench {
namespace {

std::string fusion_obstacle(const Settings& settings) {
  for (const Element element : settings.elements_or({fp32})) {
    if (element != fp64 && element != fp32 && element != fp16 && element != bf16)
      return "it takes fp64, fp32, fp16 and bf16, not " + element.name();
  }
  if (settings.layout.value_or(nn) != nn) return "its layout is nn";
  if (settings.backend == Backend::cublas) return "cuBLAS has no fused kernel";
  const std::vector<Fused> cases = fused_cases(settings);
  if (cases.empty()) return "it takes shapes only in fp32 and fp64";
  for (const Fused& fused : cases) {
    if (std::string obstacle = fused.obstacle(); !obstacle.empty()) return obstacle;
  }
  return gpu_obstacle(settings);
}

/// Some items of a tight operand on the device, in host memory.
class Fetched {
 public:
  Fetched(const Gpu& gpu, const Operand& operand, const std::vector<i64>& items)
      : bytes_(gpu.fetch(operand, items)), operand_(operand) {
    operand_.data = bytes_.data();
    operand_.batch = std::ssize(items);
  }
  Fetched(const Fetched&) = delete;
  Fetched& operator=(const Fetched&) = delete;

  const Operand& operand() const { return operand_; }

 private:
  std::vector<std::byte> bytes_;
  Operand operand_;
};

class FusionBench {
 public:
  explicit FusionBench(i64 operand_bytes) : operand_bytes_(operand_bytes) {
    try {
      cublas_.emplace(gpu_);
    } catch (const Error& error) {
      why_no_cublas_ = error.what();
    }
  }

  void run(const Settings& settings, Recorder& recorder) {
    std::vector<Fused> cases = fused_cases(settings);
    std::erase_if(cases, [&](const Fused& fused) {
      return !settings.has_shapes() && fused.plan().shared_bytes > gpu_.facts().shared_bytes_per_block;
    });
    recorder.expect(cases.size());
    gpu_.warm_up(
        cases.size(), [&](std::size_t i) { our_call(cases[i])(); },
        [&](std::size_t i) { return cases[i].name(); });
    std::optional<Type> filled;
    for (const Fused& fused : cases) {
      if (filled != fused.product.element.type) gpu_.fill_random(inputs_, fused.product.element.type);
      filled = fused.product.element.type;
      recorder.measure(fused.name(), [&] { return measure(fused); });
      gpu_.synchronize();  // Ends the suite if that row has spoilt the context.
    }
  }

 private:
  struct Peer {
    std::string library;
    std::string note;
    Work run;
  };

  /// Inputs 0 and 1 are the first product's, and 2 is the left factor of a second.
  void* input(int index) const { return static_cast<std::byte*>(inputs_.data()) + index * operand_bytes_; }

  Work our_call(const Fused& fused) const {
    const detail::FusedPlan plan = fused.plan();
    const cuda::Kernel kernel = detail::jit::load_kernel(
        cuda::Device::get(cuda::current_ordinal()), fused_header, fused.instantiation(), plan.shared_bytes);
    const auto count = static_cast<int>(fused.product.batch);
    const cuda::Extent grid{static_cast<unsigned>(detail::ceil_div(count, plan.items))};
    const cuda::Extent block{static_cast<unsigned>(plan.threads())};
    if (fused.has_fft())
      return
          [=, this] { kernel.launch(grid, block, gpu_.stream(), input(0), input(1), ours_.data(), count); };
    return [=, this] {
      kernel.launch(grid, block, gpu_.stream(), input(2), input(0), input(1), ours_.data(), count);
    };
  }

  /// cuBLAS's best showing on one product. It leaves that product computed.
  Variant best_product(const Product& product, const GemmProblem& problem, const Timer& timer) const {
    if (!cublas_) throw Error(why_no_cublas_);
    Sample sample(gpu_, product, problem);
    const std::optional<Variant> best = best_variant(
        cublas_->variants(problem, Precision::native), product.batch, timer, [&] { gpu_.poison(problem.c); },
        [&] { return sample.accuracy(problem.c).enough_for_peer; });
    if (!best) throw Error("cuBLAS gives no right result");
    best->run(product.batch);
    return *best;
  }

  Peer best_peer(const Fused& fused, const Timer& timer) const {
    const Product& product = fused.product;
    const GemmProblem problem = product.on(input(0), input(1), (fused.has_fft() ? theirs_ : between_).data());
    const Variant first = best_product(product, problem, timer);
    Peer peer{"cuBLAS", first.note + "; then ", {}};
    Work second;
    if (fused.has_fft()) {
      second = cufft_of_columns(gpu_, problem.c);
      peer.library += "+cuFFT";
      peer.note += "cuFFT in place";
    } else {
      const Variant next =
          best_product(product, product.on(input(2), between_.data(), theirs_.data()), timer);
      second = [next, batch = product.batch] { next.run(batch); };
      peer.note += next.note;
    }
    peer.run = [first, second, batch = product.batch] {
      first.run(batch);
      second();
    };
    return peer;
  }

  reference::FusedResult expected_of(const Fused& fused, const std::vector<i64>& items) const {
    const GemmProblem first = fused.product.on(input(0), input(1), nullptr);
    const Fetched left(gpu_, first.a, items);
    const Fetched right(gpu_, first.b, items);
    if (fused.has_fft()) return reference::FusedResult::of_gemm_fft(left.operand(), right.operand());
    const Fetched outer(gpu_, fused.product.on(input(2), nullptr, nullptr).a, items);
    return reference::FusedResult::of_gemm_gemm(outer.operand(), left.operand(), right.operand());
  }

  Row measure(const Fused& fused) const {
    const Product& product = fused.product;
    const i64 copied_bytes = fused.traffic() / 2;
    const Work copy = [&] {
      cuda::copy_on_device(copy_.data(), input(0), static_cast<std::size_t>(copied_bytes), gpu_.stream());
    };
    const Timer timer = gpu_.timer(copy);
    std::vector<Work> contenders{copy, our_call(fused)};
    Peer peer;
    try {
      peer = best_peer(fused, timer);
      contenders.push_back(peer.run);
    } catch (const Error& error) {
      peer.note = std::string("no peer: ") + error.what();
    }

    const Operand ours = product.on(nullptr, nullptr, ours_.data()).c;
    const Operand theirs = product.on(nullptr, nullptr, theirs_.data()).c;
    gpu_.poison(ours);
    gpu_.poison(theirs);
    const auto ms = time_alternately(timer, contenders, {.milliseconds = 30, .least = 3, .most = 31});

    const i64 cost = product.m * product.n * (product.k + product.m);
    const std::vector<i64> items = sample_of(product.batch, std::clamp<i64>((i64{1} << 22) / cost, 2, 256));
    const reference::FusedResult expected = expected_of(fused, items);
    const auto accuracy = [&](const Operand& y) {
      const reference::Verdict verdict = expected.judge(Fetched(gpu_, y, items).operand(), items);
      return Accuracy{verdict.frobenius_error, verdict.passed() ? "" : verdict.worst, verdict.passed()};
    };
    Row row = make_row(fused.op(), product, Backend::inlay, ms[1], accuracy(ours));
    row.percent_of_copy = percent_of_copy(fused.traffic(), ms[1], copied_bytes, ms[0]);
    row.note = peer.note;
    if (peer.run) row.set_peer(peer.library, ms[2], accuracy(theirs));
    return row;
  }

  i64 operand_bytes_;
  Gpu gpu_;
  cuda::Buffer inputs_ = gpu_.allocate(3 * operand_bytes_);
  cuda::Buffer between_ = gpu_.allocate(operand_bytes_);
  cuda::Buffer ours_ = gpu_.allocate(operand_bytes_);
  cuda::Buffer theirs_ = gpu_.allocate(operand_bytes_);
  cuda::Buffer copy_ = gpu_.allocate(2 * operand_bytes_);
  std::optional<Cublas> cublas_;
  std::string why_no_cublas_;
};

void run_fusion(const Settings& settings, Recorder& recorder) {
  FusionBench(settings.operand_bytes).run(settings, recorder);
}

}  // namespace

const Suite fusion_suite{"fusion", fusion_obstacle, gpu_name, run_fusion};

}  // namespace inlay::cli::bench
