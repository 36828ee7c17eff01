#include "host/choice.hpp"

#include "host/cublas_gemm.hpp"
#include "host/type_names.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

/// About what one core multiplies in the time of three small transfers and a launch.
constexpr double most_tiny_multiplications = 1 << 19;

bool is_tiny(const GemmProblem& problem) {
  const Operand& c = problem.c;
  return static_cast<double>(c.rows * c.cols * c.batch) * static_cast<double>(problem.a.cols) <=
         most_tiny_multiplications;
}

/// The name of an operand that keeps the CPU from running, or null.
const char* first_in_device_memory(const Situation& situation) {
  const Placement& placement = situation.placement;
  if (placement.c.elements == MemoryKind::device) return situation.names.c;
  if (placement.a.elements == MemoryKind::device) return situation.names.a;
  if (placement.b.elements == MemoryKind::device) return situation.names.b;
  return placement.has_bias_in(MemoryKind::device) ? "bias" : nullptr;
}

const char* why_unfit_for_cublas(const GemmProblem& problem, const Options& options,
                                 const Situation& situation) {
  return situation.cublas_declined != nullptr ? situation.cublas_declined
                                              : why_not_cublas(problem, options.precision, situation.sm);
}

const char* why_not_demanded(const GemmProblem& problem, const Options& options, const Situation& situation) {
  if (situation.no_gpu != nullptr) return situation.no_gpu;
  if (options.backend == Backend::inlay) return situation.no_nvrtc();
  const char* unfit = why_unfit_for_cublas(problem, options, situation);
  return unfit != nullptr ? unfit : situation.no_cublas();
}

/// `name` is that of an operand in device memory, or null.
Report cpu_as_last_resort(const char* name, const char* reason, const char* other_reason = nullptr) {
  if (name == nullptr) return {Backend::cpu, reason};
  const std::string message = text("no backend can run: {} is in device memory; {}", name, reason);
  throw Refusal(other_reason == nullptr ? message : text("{}; {}", message, other_reason));
}

Report choose_automatically(const GemmProblem& problem, const Options& options, const Situation& situation) {
  if (situation.no_gpu != nullptr)
    return cpu_as_last_resort(first_in_device_memory(situation), situation.no_gpu);
  const bool all_on_host = !situation.placement.any_elements_in(MemoryKind::device) &&
                           !situation.placement.any_elements_in(MemoryKind::managed);
  if (all_on_host && is_tiny(problem))
    return {Backend::cpu, "the product is too small to pay for its transfers"};

  const char* no_nvrtc = situation.own_is_faster ? situation.no_nvrtc() : nullptr;
  if (situation.own_is_faster && no_nvrtc == nullptr) {
    return {Backend::inlay, "Inlay's kernel is faster than cuBLAS at this shape"};
  }

  const char* obstacle = why_unfit_for_cublas(problem, options, situation);
  if (obstacle == nullptr) {
    obstacle = situation.no_cublas();
    if (obstacle == nullptr) {
      return {Backend::cublas, no_nvrtc != nullptr ? no_nvrtc : "cuBLAS is the default at this shape"};
    }
    if (all_on_host) return {Backend::cpu, obstacle};
  }
  no_nvrtc = situation.no_nvrtc();
  return no_nvrtc == nullptr ? Report{Backend::inlay, obstacle}
                             : cpu_as_last_resort(first_in_device_memory(situation), no_nvrtc, obstacle);
}

Report demanded(Backend backend, const char* obstacle) {
  if (obstacle != nullptr) refuse_backend(backend, obstacle);
  return {backend, "it was asked for"};
}

Report demanded_cpu(const char* in_device_memory) {
  return demanded(Backend::cpu, in_device_memory == nullptr
                                    ? nullptr
                                    : text("{} is in device memory", in_device_memory).c_str());
}

}  // namespace

void refuse_backend(Backend demanded, const char* obstacle) {
  throw Refusal(text("the {} backend cannot run: {}", name_of(demanded), obstacle));
}

Report choose_backend(const GemmProblem& problem, const Options& options, const Situation& situation) {
  if (options.backend == Backend::automatic) return choose_automatically(problem, options, situation);
  if (options.backend == Backend::cpu) return demanded_cpu(first_in_device_memory(situation));
  return demanded(options.backend, why_not_demanded(problem, options, situation));
}

Report choose_solver_backend(Backend backend, const SolverSituation& situation) {
  if (backend == Backend::cpu) return demanded_cpu(situation.in_device_memory);
  const auto no_kernels = [&] {
    return situation.no_gpu != nullptr ? situation.no_gpu : situation.no_nvrtc();
  };
  if (backend == Backend::inlay) return demanded(backend, no_kernels());

  if (situation.no_gpu == nullptr) {
    if (situation.all_on_host && situation.multiplications <= most_tiny_multiplications) {
      return {Backend::cpu, "the problem is too small to pay for its transfers"};
    }
    if (situation.exceeds_workspace && situation.in_device_memory == nullptr) {
      return {Backend::cpu, "one item needs more than the workspace limit"};
    }
  }
  if (const char* obstacle = no_kernels()) return cpu_as_last_resort(situation.in_device_memory, obstacle);
  return {Backend::inlay, "Inlay's kernels are the GPU's solvers"};
}

Report report_no_work(Backend backend, const Context& context) {
  const bool demands_gpu = backend == Backend::inlay || backend == Backend::cublas;
  if (demands_gpu && !context.has_gpu()) refuse_backend(backend, context.why_no_gpu());
  return {demands_gpu ? backend : Backend::cpu, "the output is empty"};
}

}  // namespace inlay::detail
