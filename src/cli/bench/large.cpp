#include "cli/bench/large.hpp"

#include <algorithm>
#include <cmath>

#include "cli/bench/cublas.hpp"
#include "cli/bench/rotation.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

/// More than the CPU takes to enqueue a call, on either side.
constexpr double enqueueing_ms = 0.04;

/// Keeps the GPU busy while the CPU gets ahead.
class Ballast {
 public:
  explicit Ballast(const Gpu& gpu) : gpu_(gpu) {
    const Work once = [this] { fill(); };
    fill_ms_ = std::max(0.01, gpu.timer(once)({once, once}).back());
  }

  void occupy(double ms) const {
    for (auto fills = static_cast<int>(std::ceil(ms / fill_ms_)); fills > 0; --fills) fill();
  }

 private:
  void fill() const { cuda::fill(memory_.data(), 0, memory_.size(), gpu_.stream()); }

  const Gpu& gpu_;
  cuda::Buffer memory_ = gpu_.allocate(i64{256} << 20);
  double fill_ms_ = 0;
};

class LargeBench {
 public:
  LargeBench(const std::vector<Product>& products, Backend backend) : products_(products), backend_(backend) {
    i64 input_bytes = 0;
    i64 output_bytes = 0;
    for (const Product& product : products) {
      input_bytes = std::max(input_bytes, Rotation(product, gpu_.facts().l2_bytes).bytes());
      output_bytes = std::max(output_bytes, product.m * product.n * product.element.output().bytes());
    }
    inputs_ = gpu_.allocate(input_bytes);
    our_c_ = gpu_.allocate(output_bytes);
    peer_c_ = gpu_.allocate(output_bytes);
    try {
      cublas_.emplace(gpu_);
    } catch (const Error& error) {
      why_no_peer_ = error.what();
    }
  }

  void run(Recorder& recorder, bool against_other_backend) {
    recorder.expect(products_.size());
    gpu_.warm_up(products_, inputs_.data(), inputs_.data(), our_c_.data(),
                 against_other_backend ? Backend::inlay : backend_);
    for (const Product& product : products_) {
      const Type type = product.element.type;
      if (!period_ || period_->operand().type != type) period_ = gpu_.fill_random(inputs_, type);
      recorder.measure(product, [&] { return measure(product, against_other_backend); });
      gpu_.synchronize();  // Ends the suite if that row has spoilt the context.
    }
  }

 private:
  /// An output, and the copy of the inputs that it was last computed from.
  struct Side {
    Operand c;
    i64 copy = 0;
  };

  /// Times `burst` calls as one turn. Where the GPU would finish them faster than they are enqueued, ballast
  /// goes first, and then one call that puts the cache back as calls leave it.
  Timer burst_timer(int burst, double call_ms) const {
    const double shortfall = (burst + 1) * (enqueueing_ms - call_ms);
    return [=, this](const std::vector<Work>& calls) {
      std::vector<Work> turns(calls.size());
      std::ranges::transform(calls, turns.begin(), [&](const Work& call) {
        return [&] {
          for (int i = 0; i < burst; ++i) call();
        };
      });
      auto next = calls.begin();
      const auto prepare = [&] {
        const Work& call = *next++;
        if (shortfall <= 0) return;
        ballast_.occupy(shortfall);
        call();
      };
      std::vector<double> times = gpu_.timer([&] { ballast_.occupy(0.3); }, prepare)(turns);
      for (double& time : times) time /= burst;
      return times;
    };
  }

  Accuracy accuracy(const Rotation& rotation, const Side& side) const {
    std::vector<std::byte> column(side.c.rows * side.c.type.bytes());
    return rotation.accuracy(period_->operand(), side.copy, [&](i64 col) {
      const std::byte* first = static_cast<const std::byte*>(side.c.data) + col * column.size();
      cuda::copy_to_host(column.data(), first, column.size(), gpu_.stream());
      gpu_.synchronize();
      return column.data();
    });
  }

  Row measure(const Product& product, bool against_other_backend) const {
    const Options options{backend_, product.element.precision};
    const Rotation rotation(product, gpu_.facts().l2_bytes);
    const GemmProblem peer_problem = rotation.problem(inputs_.data(), 0, peer_c_.data());
    Side ours{product.on(nullptr, nullptr, our_c_.data()).c};
    Side theirs{peer_problem.c};
    i64 calls = 0;
    const auto next_copy = [&](Side& side) { return side.copy = calls++ % rotation.copies; };

    Backend ran = backend_;
    const Work our_call = [&] {
      const GemmProblem problem = rotation.problem(inputs_.data(), next_copy(ours), ours.c.data);
      ran = detail::gemm(gpu_.context(), problem, options).backend;
    };
    // A turn lasts about half a millisecond. The peer may be the faster side, and must not run dry either.
    const double call_ms = burst_timer(1, 0)({our_call})[0];
    const int burst = static_cast<int>(std::clamp(std::ceil(0.5 / call_ms), 1.0, 32.0));
    const Timer timer = burst_timer(burst, call_ms / 2);

    std::optional<Variant> peer;
    if (against_other_backend) {
      const Options other{ran == Backend::inlay ? Backend::cublas : Backend::inlay, options.precision};
      const auto call = [&, other](i64 /*items*/) {
        detail::gemm(gpu_.context(), rotation.problem(inputs_.data(), next_copy(theirs), theirs.c.data),
                     other);
        return true;
      };
      peer = Variant{ran == Backend::inlay ? "cuBLAS" : "Inlay", "the other backend", call};
    } else if (cublas_) {
      const auto next_offset = [&] { return next_copy(theirs) * rotation.pitch; };
      peer = race(
          cublas_->single_variants(peer_problem, options.precision, next_offset), timer,
          {.milliseconds = 6.0 / burst, .least = 1, .most = 6}, [&] { gpu_.poison(theirs.c); },
          [&] { return accuracy(rotation, theirs).enough_for_peer; });
    }

    std::vector<Work> contenders{our_call};
    if (peer) contenders.emplace_back([&] { peer->run(1); });
    gpu_.poison(ours.c);
    gpu_.poison(theirs.c);
    const auto ms = time_alternately(
        timer, contenders, {.milliseconds = 50.0 / burst, .least = 4, .most = 40}, Rounds::mirrored);

    Row row = make_row(product.is_layer ? "linear" : "gemm", product, ran, ms[0], accuracy(rotation, ours));
    row.note = peer ? peer->note : "no peer: " + why_no_peer_;
    if (burst > 1) row.note += detail::text("; bursts of {}", burst);
    if (rotation.copies > 1) row.note += detail::text("; {} copies", rotation.copies);
    if (peer) row.set_peer(peer->library, ms[1], accuracy(rotation, theirs));
    return row;
  }

  const std::vector<Product>& products_;
  Backend backend_;
  Gpu gpu_;
  Ballast ballast_{gpu_};
  cuda::Buffer inputs_;
  cuda::Buffer our_c_;
  cuda::Buffer peer_c_;
  std::optional<reference::Matrix> period_;
  std::optional<Cublas> cublas_;
  std::string why_no_peer_ = "cuBLAS gives no right result";
};

}  // namespace

void measure_large(const std::vector<Product>& products, Backend backend, Recorder& recorder) {
  LargeBench(products, backend).run(recorder, false);
}

void measure_choices(const std::vector<Product>& products, Recorder& recorder) {
  LargeBench(products, Backend::automatic).run(recorder, true);
}

}  // namespace inlay::cli::bench
