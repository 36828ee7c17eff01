// The suite `emulated`: products with required mantissa bits, and the other precisions, against cuBLAS.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "cli/bench/cublas.hpp"
#include "cli/bench/fresh_inputs.hpp"
#include "host/own_emulated.hpp"
#include "reference/judge.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

int all_bits_of(Element element) { return element.type.digits() - 1; }

struct EmulatedCase {
  Product product;
  int bits = 0;  ///< With 0, the element's precision applies to both sides.
  Distribution distribution = Distribution::normal;
  bool keeps_default_limit = false;

  std::string op() const {
    constexpr std::array names{"normal", "uniform", "relu", "one_nan"};
    return keeps_default_limit ? "normal_default_limit" : names.at(static_cast<std::size_t>(distribution));
  }
  std::string type() const {
    return product.element.name() + (bits > 0 ? detail::text("-{}-bits", bits) : "");
  }
  std::string name() const {
    return detail::text("{} {}x{}x{} {}", type(), product.m, product.n, product.k, op());
  }
};

/// Cases with the same inputs lie together.
std::vector<EmulatedCase> emulated_cases(const Settings& settings) {
  std::vector<EmulatedCase> cases;
  const auto add = [&](const EmulatedCase& x) {
    const Element element = x.product.element;
    const bool is_wanted = settings.wants(element) || settings.wants({element.type});
    if (is_wanted && (settings.precision == Precision::native || settings.precision == element.precision)) {
      cases.push_back(x);
    }
  };
  Settings shapes = settings;
  shapes.elements.clear();
  shapes.precision = Precision::native;
  for (const Element element : {fp32, fp64}) {
    const int bits = all_bits_of(element);
    const i64 least = element == fp32 ? 2048 : 4096;
    for (const Product& product : shapes.products_or({element}, {least, 2 * least, 4 * least}, tn)) {
      add({product, bits});
      if (product.m == 8192 && product.n == 8192 && product.k == 8192) {
        add({product, bits, Distribution::normal, true});
        for (const int fewer : {37, 23, 10}) {
          if (fewer < bits) add({product, fewer});
        }
        add({product});
        for (const Precision precision : {Precision::tf32, Precision::fp16, Precision::bf16}) {
          Product lowered = product;
          lowered.element.precision = precision;
          if (element == fp32) add({lowered});
        }
        add({product, bits, Distribution::relu});
        add({product, bits, Distribution::one_nan});
      }
      add({product, bits, Distribution::uniform});
    }
  }
  return cases;
}

/// For a product that is not emulated, against the unrounded inputs.
Tolerance native_tolerance(const Product& product) {
  const double unit = std::ldexp(1.0, -product.element.type.digits());
  const auto k = static_cast<double>(product.k);
  const Precision precision = product.element.precision;
  if (precision == Precision::native) return {(k + 4) * unit, (2 * std::sqrt(k) + 4) * unit};
  const double rounding = precision == Precision::bf16 ? 0x1p-8 : 0x1p-11;
  return {4 * rounding + 2 * (k + 4) * unit, 4 * rounding};
}

Tolerance our_tolerance(const EmulatedCase& x) {
  if (x.bits == 0 || x.distribution == Distribution::one_nan) return native_tolerance(x.product);
  return {reference::emulation_bound(x.product.element.type.real, x.bits, x.product.k), 1};
}

class EmulatedBench {
 public:
  EmulatedBench(const std::vector<EmulatedCase>& cases, Backend backend) : cases_(cases), backend_(backend) {
    const auto allocate = [&](i64 Product::*rows, i64 Product::*cols) {
      i64 bytes = 0;
      for (const EmulatedCase& x : cases) {
        bytes = std::max(bytes, x.product.*rows * x.product.*cols * x.product.element.type.bytes());
      }
      cuda::Buffer buffer = gpu_.allocate(bytes);
      cuda::fill(buffer.data(), 0, buffer.size(), gpu_.stream());
      return buffer;
    };
    a_ = allocate(&Product::m, &Product::k);
    b_ = allocate(&Product::k, &Product::n);
    our_c_ = allocate(&Product::m, &Product::n);
    peer_c_ = allocate(&Product::m, &Product::n);
    try {
      cublas_.emplace(gpu_);
    } catch (const Error& error) {
      why_no_peer_ = error.what();
    }
  }

  void run(Recorder& recorder) {
    recorder.expect(cases_.size());
    compile();
    for (const EmulatedCase& x : cases_) {
      recorder.measure(x.name(), [&] { return measure(x); });
      gpu_.synchronize();  // Ends the suite if that row has spoilt the context.
    }
  }

 private:
  GemmProblem problem_of(const EmulatedCase& x, const cuda::Buffer& c) const {
    return x.product.on(a_.data(), b_.data(), c.data());
  }
  Options options_of(const EmulatedCase& x) const { return {backend_, x.product.element.precision, x.bits}; }

  Context context_of(const EmulatedCase& x) const {
    Context context = gpu_.context();
    const GemmProblem problem = problem_of(x, our_c_);
    const std::size_t whole = detail::gemm_workspace(context, problem.a, problem.b, problem.c, options_of(x));
    if (!x.keeps_default_limit) context.set_workspace_limit(std::max(whole, context.workspace_limit()));
    return context;
  }

  /// The first case of each type has the kernels of them all.
  void compile() const {
    std::vector<EmulatedCase> firsts;
    for (const EmulatedCase& x : cases_) {
      if (std::ranges::count(firsts, x.type(), &EmulatedCase::type) == 0) firsts.push_back(x);
    }
    const auto call = [&](std::size_t i) {
      detail::gemm(context_of(firsts[i]), problem_of(firsts[i], our_c_), options_of(firsts[i]));
    };
    gpu_.warm_up(firsts.size(), call, [&](std::size_t i) { return firsts[i].name(); });
  }

  void prepare_inputs(const EmulatedCase& x) {
    if (inputs_ && inputs_->serves(x.product, x.distribution)) return;
    inputs_.reset();
    FreshInputs inputs(x.product, x.distribution);
    inputs.upload(gpu_, true, a_.data());
    inputs.upload(gpu_, false, b_.data());
    inputs_ = std::move(inputs);
  }

  Accuracy accuracy(Operand c, Tolerance tolerance) const {
    c.cols = 1;  // each column is an item
    return inputs_->accuracy(gpu_.fetch(c, inputs_->columns()).data(), tolerance);
  }

  /// cuBLAS's fastest way, which is sought once for all the data of a product.
  std::optional<Variant> peer_of(const EmulatedCase& x, const Timer& timer) {
    for (const auto& [product, variant] : peers_) {
      if (product == x.product) return variant;
    }
    if (!cublas_) return {};
    const GemmProblem problem = problem_of(x, peer_c_);
    std::vector<Variant> variants =
        cublas_->single_variants(problem, x.product.element.precision, [] { return i64{0}; });
    // Where a call takes a tenth of a second, only the first two heuristics and the plain call take part.
    const double multiplications =
        static_cast<double>(x.product.m * x.product.n) * static_cast<double>(x.product.k);
    if (multiplications > 0x1p41 && variants.size() > 3)
      variants.erase(variants.begin() + 2, variants.end() - 1);
    const auto is_right = [&] { return accuracy(problem.c, native_tolerance(x.product)).enough_for_peer; };
    const std::optional<Variant> best = race(
        variants, timer, {.milliseconds = 6, .least = 1, .most = 6}, [&] { gpu_.poison(problem.c); },
        is_right);
    return peers_.emplace_back(x.product, best).second;
  }

  Row measure(const EmulatedCase& x) {
    prepare_inputs(x);
    const Timer timer = gpu_.timer([this] {
      for (int i = 0; i < 8; ++i) cuda::fill(ballast_.data(), 0, ballast_.size(), gpu_.stream());
    });
    const std::optional<Variant> peer = peer_of(x, timer);
    const Context context = context_of(x);
    const GemmProblem ours = problem_of(x, our_c_);
    const Operand peer_c = problem_of(x, peer_c_).c;
    Report report;
    std::vector<Work> contenders{[&] { report = detail::gemm(context, ours, options_of(x)); }};
    if (peer) contenders.emplace_back([&] { peer->run(1); });
    contenders[0]();  // maps the workspace
    gpu_.poison(ours.c);
    gpu_.poison(peer_c);
    const auto ms =
        time_alternately(timer, contenders, {.milliseconds = 60, .least = 4, .most = 30}, Rounds::mirrored);

    Row row = make_row(x.op(), x.product, report.backend, ms[0], accuracy(ours.c, our_tolerance(x)));
    row.type = x.type();
    row.note = peer ? peer->note : "no peer: " + why_no_peer_;
    if (peer) row.set_peer(peer->library, ms[1], accuracy(peer_c, native_tolerance(x.product)));
    if (x.bits == 0) return row;

    row.note += detail::text("; limit {:.1f} GiB", static_cast<double>(context.workspace_limit()) / 0x1p30);
    if (!report.is_emulated) row.fault = std::string("it was not emulated: ") + report.reason;
    const bool must_match_peer =
        peer && x.bits == all_bits_of(x.product.element) && x.distribution != Distribution::one_nan;
    if (!row.fault && must_match_peer && row.error > row.peer_error) {
      row.fault = detail::text("on {} data its error is {:.2e}, and that of {} only {:.2e}", x.op(),
                               row.error, peer->library, row.peer_error.value_or(0));
    }
    return row;
  }

  const std::vector<EmulatedCase>& cases_;
  Backend backend_;
  Gpu gpu_;
  cuda::Buffer ballast_ = gpu_.allocate(i64{256} << 20);
  cuda::Buffer a_;
  cuda::Buffer b_;
  cuda::Buffer our_c_;
  cuda::Buffer peer_c_;
  std::optional<FreshInputs> inputs_;
  std::optional<Cublas> cublas_;
  std::vector<std::pair<Product, std::optional<Variant>>> peers_;
  std::string why_no_peer_ = "cuBLAS gives no right result";
};

std::string emulated_obstacle(const Settings& settings) {
  const std::vector<EmulatedCase> cases = emulated_cases(settings);
  if (cases.empty()) return "it has fp32 and fp64 at any shape, and fp32's lower precisions at size 8192";
  if (settings.backend == Backend::cublas) return "the cublas backend does not emulate";
  if (std::string no_gpu = gpu_obstacle(settings); !no_gpu.empty()) return no_gpu;

  // The suite runs if it would emulate anything.
  const cuda::DeviceFacts& facts = cuda::Device::get(cuda::current_ordinal()).facts();
  const char* reason = "";
  for (const EmulatedCase& x : cases) {
    if (x.bits == 0) continue;
    reason = detail::why_not_emulated(x.product.on(nullptr, nullptr, nullptr), x.bits, facts, SIZE_MAX);
    if (reason == nullptr) return "";
  }
  return reason;
}

void run_emulated(const Settings& settings, Recorder& recorder) {
  const std::vector<EmulatedCase> cases = emulated_cases(settings);
  EmulatedBench(cases, settings.backend.value_or(Backend::inlay)).run(recorder);
}

}  // namespace

const Suite emulated_suite{"emulated", emulated_obstacle, gpu_name, run_emulated};

}  // namespace inlay::cli::bench
