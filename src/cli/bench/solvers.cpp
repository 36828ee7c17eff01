// The suite `solvers`: many small factorizations and systems, against cuSOLVER, cuBLAS and a copy.
#include <algorithm>

#include "cli/bench/solver_bench.hpp"
#include "host/type_names.hpp"

namespace inlay::cli::bench {
namespace {

constexpr i64 largest_latency_size = 64;

std::vector<Systems> systems_of(const Settings& settings) {
  const std::vector<i64> usual_sizes{3, 4, 6, 8, 9, 12, 16, 24, 27, 32, 35, 48, 64, 128, 256};
  const auto first = all_operations().begin();
  const std::vector<Operation> usual(first, first + usual_operations);
  std::vector<Systems> all;
  for (const Operation operation : settings.operations.empty() ? usual : settings.operations) {
    for (const Element element : settings.elements_or({fp32, fp64})) {
      for (const Layout layout : {nn, tt}) {
        if (layout != settings.layout.value_or(operation.is_latency ? nn : layout)) continue;
        for (const i64 n : settings.sizes.empty() ? usual_sizes : settings.sizes) {
          if (operation.is_latency && n > largest_latency_size) continue;
          all.push_back(Systems::filling(operation, element, layout == tt, n, settings.operand_bytes));
        }
      }
    }
  }
  return all;
}

std::string solvers_obstacle(const Settings& settings) {
  if (!settings.shapes.empty()) return "it takes sizes, not shapes";
  if (settings.layout == tn || settings.layout == nt) return "its layouts are col and row";
  const std::vector<Systems> all = systems_of(settings);
  if (all.empty()) return "it measures latency at sizes up to " + std::to_string(largest_latency_size);
  for (const Systems& systems : all) {
    const Element element = systems.element;
    if (element != fp32 && element != fp64) return "it takes fp32 and fp64, not " + element.name();
    if (systems.batch > 0) continue;
    return systems.name() + " does not fit in " + std::to_string(settings.operand_bytes) +
           " bytes an operand";
  }
  return gpu_obstacle(settings);
}

void run_solvers(const Settings& settings, Recorder& recorder) {
  SolverBench bench;
  const auto call = [&](const SolveProblem& problem) {
    return detail::solve(bench.gpu().context(), call_of(problem),
                         {settings.backend.value_or(Backend::inlay)});
  };
  std::vector<SolverBench::Trial> trials;
  for (const Systems& systems : systems_of(settings)) trials.push_back({systems, call});
  recorder.expect(trials.size());
  bench.warm_up(trials);
  for (const SolverBench::Trial& trial : trials) {
    recorder.measure(trial.systems.name(), [&] {
      bench.prepare(trial.systems);
      Backend ran = Backend::inlay;
      Row row = bench.measure([&](const SolveProblem& problem) { ran = call(problem).backend; });
      row.backend = detail::name_of(ran);
      return row;
    });
    bench.gpu().synchronize();  // Ends the suite if that row has spoilt the context.
  }
}

}  // namespace

const Suite solvers_suite{"solvers", solvers_obstacle, gpu_name, run_solvers};

}  // namespace inlay::cli::bench
