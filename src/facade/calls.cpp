// CutlassAccel's calls: each tries the backends in turn, and puts the outcome into words.
#include "facade/calls.hpp"

#include <atomic>
#include <functional>
#include <new>

#include "cuda/memory.hpp"
#include "host/type_names.hpp"
#include "host/validate.hpp"
#include "inlay/host.hpp"

namespace inlay::detail::facade {
namespace {

std::atomic<Precision> current_precision = Precision::native;

using HostCall = std::function<Report(const Context&, const Options&)>;

void add_remark(std::string& remarks, std::string_view remark) {
  if (remarks.find(remark) == std::string::npos) remarks += text("{}{}", remarks.empty() ? "" : "; ", remark);
}

/// Older GPUs have no tensor cores for tf32 and bf16.
Precision precision_on(const Context& gpu, Precision asked, std::string& remarks) {
  const int sm = cuda::Device::get(gpu.device()).facts().sm;
  if (sm >= 80 || asked == Precision::native || asked == Precision::fp16) return asked;
  add_remark(remarks, text("{} runs as fp32, since the GPU is sm_{} and it needs sm_80", name_of(asked), sm));
  return Precision::native;
}

std::string describe(Backend backend, Precision precision, const std::string& remarks) {
  return text("{}_{}{}", backend == Backend::cpu ? "host" : name_of(backend), name_of_precision(precision),
              remarks.empty() ? "" : text(" ({})", remarks));
}

std::string run_on_gpu(const Context& gpu, Options options, const HostCall& call, std::string remarks) {
  if (gpu.has_gpu()) options.precision = precision_on(gpu, options.precision, remarks);
  const Backend backend = call(gpu, options).backend;
  gpu.synchronize();
  return describe(backend, options.precision, remarks);
}

/// A driver that has failed may no longer tell its memory from the host's.
bool is_beyond_the_cpu(const Operand& x) {
  if (x.data == nullptr || is_empty(x)) return false;
  const cuda::MemoryKind kind = cuda::locate(x.data).kind;
  return kind == cuda::MemoryKind::device || (kind == cuda::MemoryKind::host && cuda::is_unreadable(x.data));
}

/// For a valid problem. Its output is never read, so a backend can start anew where another has failed.
std::string run(Route route, const GemmProblem& problem, const HostCall& call) {
  if (route.backend != Backend::cpu && !route.may_fall_back) {
    return run_on_gpu(Context(), {route.backend, route.precision}, call, "");
  }
  std::string failures;
  bool has_gpu_failed = false;
  for (Backend backend = route.backend; backend != Backend::cpu;) {
    try {
      const Context gpu;
      if (gpu.has_gpu()) return run_on_gpu(gpu, {backend, route.precision}, call, failures);
      add_remark(failures, gpu.why_no_gpu());
      break;
    } catch (const Error& error) {
      add_remark(failures, error.what());
      has_gpu_failed = true;
    }
    backend = backend == Backend::inlay ? Backend::cublas : Backend::cpu;
  }
  for (const Operand* x : {&problem.a, &problem.b, &problem.c, &problem.bias}) {
    if (has_gpu_failed && is_beyond_the_cpu(*x)) refuse("{}; and the CPU cannot use device memory", failures);
  }
  call(Context::cpu(), {Backend::cpu, route.precision});
  return describe(Backend::cpu, route.precision, failures);
}

bool report(const char* name, std::string& outcome, const std::function<std::string()>& work) {
  try {
    outcome = work();
    return true;
  } catch (const std::bad_alloc&) {
    outcome = "out of memory";  // short enough to need none
  } catch (const std::exception& error) {
    outcome = text("{} failed: {}", name, error.what());
  }
  return false;
}

}  // namespace

Precision precision() { return current_precision; }

bool set_precision(Precision precision) {
  if (static_cast<std::size_t>(precision) >= all_precisions.size()) return false;
  current_precision = precision;
  return true;
}

bool gemm(Route route, const float* a, const float* b, float* c, std::int64_t m, std::int64_t n,
          std::int64_t k, std::string& outcome) {
  return report("Gemm", outcome, [&] {
    const GemmProblem problem{whole_number(1), in_rows(a, m, k), in_rows(b, k, n), {}, in_rows(c, m, n)};
    validate(problem, {}, {"A", "B", "C"});
    return run(route, problem, [&](const Context& context, const Options& options) {
      return detail::gemm(context, problem, options);
    });
  });
}

bool linear(Route route, const float* w, const float* x, const float* bias, float* y, std::int64_t batch,
            std::int64_t in, std::int64_t out, bool relu, std::string& outcome) {
  return report("LinearFused", outcome, [&] {
    const Operand row = in_rows(bias, 1, out);
    const LinearProblem layer{in_rows(x, batch, in), in_rows(w, out, in), bias != nullptr ? &row : nullptr,
                              in_rows(y, batch, out), relu ? Activation::relu : Activation::none};
    return run(route, validated(layer, {}), [&](const Context& context, const Options& options) {
      return detail::linear(context, layer, options);
    });
  });
}

}  // namespace inlay::detail::facade
