// The suite `host`: one product on the CPU, against OpenBLAS.
#include <omp.h>

#include <fstream>

#include "cli/bench/openblas.hpp"
#include "cli/bench/suite.hpp"
#include "cli/bench/timing.hpp"
#include "cpu/gemm.hpp"
#include "reference/matrix.hpp"
#include "text/text.hpp"

namespace inlay::cli::bench {
namespace {

namespace cpu = detail::cpu;
using reference::Matrix;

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

Row measure(const Product& product, cpu::Isa isa, int threads, const std::optional<OpenBlas>& peer) {
  const Type type = product.element.type;
  Matrix a = Matrix::random(type, {product.m, product.k}, 1);
  Matrix b = Matrix::random(type, {product.k, product.n}, 2);
  Matrix our_c(type, {product.m, product.n});
  Matrix peer_c(type, {product.m, product.n});
  const GemmProblem ours = product.on(a.allocation(), b.allocation(), our_c.allocation());
  const GemmProblem theirs = product.on(a.allocation(), b.allocation(), peer_c.allocation());

  std::vector<Work> contenders{[&] { cpu::gemm(ours, Precision::native, isa, threads); }};
  if (peer) contenders.emplace_back([&] { peer->gemm(theirs); });
  const auto ms = time_alternately(time_on_cpu, contenders, {.milliseconds = 1000, .least = 3, .most = 15});

  Row row = make_row("gemm", product, Backend::cpu, ms[0], accuracy_of(ours, Precision::native));
  if (peer) row.set_peer("OpenBLAS", ms[1], accuracy_of(theirs, Precision::native));
  return row;
}

void run_host(const Settings& settings, Recorder& recorder) {
  const cpu::Isa isa = cpu::chosen_isa();
  const int threads = settings.threads > 0 ? settings.threads : cpu::thread_count();
  std::string note = detail::text("{} thread{}; ours {}{}; ", threads, threads == 1 ? "" : "s",
                                  cpu::name_of(isa), isa == cpu::best_isa("") ? "" : " (capped)");
  std::optional<OpenBlas> peer;
  try {
    note += "peer " + peer.emplace(isa, threads).description();
  } catch (const Error& error) {
    peer.reset();
    note += std::string("no peer: ") + error.what();
  }

  const std::vector<Product> products = settings.products_or({fp32, fp64}, {1024});
  recorder.expect(products.size());
  for (const Product& product : products) {
    recorder.measure(product, [&] {
      Row row = measure(product, isa, threads, peer);
      row.note = note;
      return row;
    });
  }
}

}  // namespace

const Suite host_suite{"host", host_obstacle, cpu_name, run_host};

}  // namespace inlay::cli::bench
