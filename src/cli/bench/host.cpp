// The suite `host`: single products and batches of small ones on the CPU, against OpenBLAS.
#include <omp.h>

#include <algorithm>
#include <fstream>

#include "cli/bench/openblas.hpp"
#include "cli/bench/suite.hpp"
#include "cli/bench/timing.hpp"
#include "inlay/host.hpp"
#include "reference/matrix.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

namespace cpu = detail::cpu;
using reference::Matrix;

/// A product with no longer side runs in batches.
constexpr i64 longest_batched_side = 32;

/// The bytes of a batch's largest operand: for each thread, to stay in its cache, and in all, to leave it.
constexpr i64 near_bytes = 128 << 10;
constexpr i64 far_bytes = 128 << 20;

i64 largest_operand(const Product& product) {
  return std::max({product.m * product.k, product.k * product.n, product.m * product.n}) * product.batch;
}

std::vector<Product> host_products(const Settings& settings, int threads) {
  std::vector<Product> products;
  for (Product product :
       settings.products_or({fp32, fp64}, {3,   4,   6,   8,   12,  16,  24,   27,   32,   64,   65,  96, 100,
                                           128, 200, 256, 384, 500, 512, 1000, 1024, 2048, 3000, 4096})) {
    if (std::max({product.m, product.n, product.k}) > longest_batched_side) {
      products.push_back(product);
      continue;
    }
    const i64 item_bytes = largest_operand(product) * product.element.type.bytes();
    for (const i64 bytes : {near_bytes * threads, far_bytes}) {
      product.batch = bytes / item_bytes;
      products.push_back(product);
    }
  }
  return products;
}

std::string host_obstacle(const Settings& settings) {
  if (settings.backend == Backend::inlay || settings.backend == Backend::cublas) return "it runs on the CPU";
  for (const Element element : settings.elements_or({fp32})) {
    if (element != fp32 && element != fp64) return "it compares fp32 and fp64, not " + element.name();
  }
  if (omp_get_proc_bind() != omp_proc_bind_false) {
    return "OpenBLAS's threads would inherit one core from OpenMP's binding: unset OMP_PROC_BIND and "
           "OMP_PLACES";
  }
  return "";
}

std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

class HostBench {
 public:
  explicit HostBench(int threads) : threads_(threads) {
    const cpu::Isa isa = cpu::chosen_isa();
    note_ = detail::text("{} thread{}; ours {}{}; ", threads, threads == 1 ? "" : "s", cpu::name_of(isa),
                         isa == cpu::best_isa("") ? "" : " (capped)");
    try {
      note_ += "peer " + peer_.emplace(isa, threads).description();
    } catch (const Error& error) {
      peer_.reset();
      note_ += std::string("no peer: ") + error.what();
    }
  }
  ~HostBench() { omp_set_num_threads(usual_threads_); }
  HostBench(const HostBench&) = delete;
  HostBench& operator=(const HostBench&) = delete;

  Row measure(const Product& product) {
    const Type type = product.element.type;
    void* const a = random_input(a_, type, product.m * product.k * product.batch, 1);
    void* const b = random_input(b_, type, product.k * product.n * product.batch, 2);
    Matrix our_c(type, {product.m, product.n, product.batch});
    Matrix peer_c(type, {product.m, product.n, product.batch});
    const GemmProblem ours = product.on(a, b, our_c.allocation());
    const GemmProblem theirs = product.on(a, b, peer_c.allocation());

    const Context context = Context::cpu();
    std::vector<Work> contenders{[&] { detail::gemm(context, ours, {}); }};
    if (peer_) contenders.push_back(peer_->prepare(theirs));
    omp_set_num_threads(threads_);  // last, since an OpenBLAS that is built on OpenMP sets it too
    const bool two_pools = threads_ > 1 && product.batch == 1;
    const Timer timer = two_pools ? time_on_cpu : threads_ > 1 ? time_on_shared_threads : time_on_this_thread;
    const auto ms = time_alternately(
        timer, contenders, {.milliseconds = 500, .least = 3, .most = two_pools ? 7 : 61}, Rounds::mirrored);

    Row row = make_row("gemm", product, Backend::cpu, ms[0], accuracy_of(ours, Precision::native));
    if (peer_) row.set_peer("OpenBLAS", ms[1], accuracy_of(theirs, Precision::native));
    row.note = note_;
    return row;
  }

 private:
  /// Filling an input takes longer than timing a row, so it is kept for the next.
  static void* random_input(std::optional<Matrix>& kept, Type type, i64 elements, int seed) {
    if (!kept || kept->operand().type != type || kept->operand().rows < elements) {
      kept.reset();
      kept = Matrix::random(type, {elements, 1}, seed);
    }
    return kept->allocation();
  }

  int threads_;
  int usual_threads_ = omp_get_max_threads();
  std::string note_;
  std::optional<OpenBlas> peer_;
  std::optional<Matrix> a_;
  std::optional<Matrix> b_;
};

void run_host(const Settings& settings, Recorder& recorder) {
  const int threads = settings.threads > 0 ? settings.threads : cpu::thread_count();
  HostBench bench(threads);
  const std::vector<Product> products = host_products(settings, threads);
  recorder.expect(products.size());
  for (const Product& product : products) recorder.measure(product, [&] { return bench.measure(product); });
}

}  // namespace

const Suite host_suite{"host", host_obstacle, cpu_name, run_host};

}  // namespace inlay::cli::bench
