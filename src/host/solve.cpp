// The host solvers from end to end: validate, locate, choose, run.
#include "cpu/solve.hpp"

#include "cuda/library.hpp"
#include "host/choice.hpp"
#include "host/own_gemm.hpp"
#include "host/own_solve.hpp"
#include "host/solve_staging.hpp"
#include "host/stream_gate.hpp"
#include "host/validate.hpp"
#include "inlay/host.hpp"

namespace inlay::detail {
namespace {

void place_arguments(SolveArguments& arguments, const Context& context, Backend backend, StreamGate& gate) {
  locate(arguments, context.device());
  if (touches_host(arguments) && gate.is_capturing()) locate(arguments, context.device(), true);
  const bool cpu_only = !context.has_gpu() || backend == Backend::cpu;
  if (!cpu_only && !touches_host(arguments)) return;
  gate.wait_once();
  inspect_arrays(arguments, context.device(), cpu_only);
}

SolverSituation situation_of(const SolveProblem& problem, const SolveArguments& arguments,
                             const Context& context) {
  const char* in_device_memory = first_in(MemoryKind::device, arguments);
  return {.no_gpu = context.has_gpu() ? nullptr : context.why_no_gpu(),
          .no_nvrtc = [] { return cuda::nvrtc_status().obstacle(); },
          .in_device_memory = in_device_memory,
          .all_on_host = in_device_memory == nullptr && first_in(MemoryKind::managed, arguments) == nullptr,
          .exceeds_workspace =
              touches_host(arguments) && least_workspace(problem, arguments) > context.workspace_limit(),
          .multiplications = cost_of(problem) * static_cast<double>(count_of(problem))};
}

void enqueue(const SolveProblem& problem, cuda::Device& device, cuda::StreamHandle stream,
             std::size_t limit) {
  if (problem.a.rows > 0) return own_solve(problem, device, stream, limit);
  // Only info is left, and a product with K = 0 writes zeros at any stride.
  const Operand& info = problem.info;
  const GemmProblem zeros{{}, {.type = info.type, .rows = 1}, {.type = info.type, .cols = 1}, {}, info};
  own_gemm(simplified(zeros), Precision::native, device, stream, 0);
}

void solve_on_gpu(const SolveProblem& problem, const SolveArguments& arguments, const Context& context) {
  cuda::Device& device = *device_of(context);
  const cuda::DeviceScope scope(device);
  if (!touches_host(arguments)) return enqueue(problem, device, context.stream(), context.workspace_limit());
  stage_solve(
      problem, arguments, context.workspace_limit(), device, context.stream(),
      [&](const SolveProblem& piece, std::size_t spare) { enqueue(piece, device, context.stream(), spare); });
}

}  // namespace

Report solve(const Context& context, const SolveCall& call, const Options& options) try {
  const cuda::TraceRange range("inlay::solve");
  SolveArguments arguments = validated(call, options);
  if (is_empty(has_info(call.routine) ? call.info : call.b)) return report_no_work(options.backend, context);

  StreamGate gate(device_of(context), context.stream());
  place_arguments(arguments, context, options.backend, gate);
  const SolveProblem problem = reduced(call, arguments);
  const Report report = choose_solver_backend(options.backend, situation_of(problem, arguments, context));
  if (report.backend == Backend::cpu) {
    gate.wait_once();
    cpu::solve(problem);
  } else {
    solve_on_gpu(problem, arguments, context);
  }
  return report;
} catch (const Refusal& refusal) {
  throw Error(text("{}: {}", name_of(call.routine), refusal.what()));
}

}  // namespace inlay::detail
