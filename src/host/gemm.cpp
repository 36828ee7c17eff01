// The host product from end to end: validate, locate, choose, run.
#include "cpu/gemm.hpp"

#include <algorithm>
#include <cstdint>

#include "cuda/library.hpp"
#include "host/choice.hpp"
#include "host/cublas_gemm.hpp"
#include "host/cublas_linear.hpp"
#include "host/emulation.hpp"
#include "host/own_gemm.hpp"
#include "host/staging.hpp"
#include "host/stream_gate.hpp"
#include "host/validate.hpp"
#include "inlay/host.hpp"

namespace inlay::detail {
namespace {

class Call {
 public:
  Call(const Context& context, const GemmProblem& problem, const Options& options, const Names& names)
      : context_(context),
        problem_(simplified(problem)),
        options_(options),
        device_(device_of(context)),
        gate_(device_, context.stream()) {
    situation_.names = names;
    situation_.no_nvrtc = [] { return cuda::nvrtc_status().obstacle(); };
    situation_.no_cublas = [] { return cuda::cublas_status().obstacle(); };
    if (device_ == nullptr) {
      situation_.no_gpu = context.why_no_gpu();
    } else {
      situation_.sm = device_->facts().sm;
      if (situation_.sm < 80 && options_.precision == Precision::tf32) options_.precision = Precision::native;
    }
  }

  Report run() {
    place_operands();
    if (options_.mantissa_bits == 0) return run_natively();
    const Emulation emulation(problem_, options_, situation_, device_);
    const char* obstacle = emulation.obstacle(context_.workspace_limit());
    if (obstacle == nullptr && run_emulated(emulation)) {
      return {Backend::inlay, "emulation on tensor cores is faster at this shape", true};
    }
    return {run_natively().backend,
            obstacle != nullptr ? obstacle : "the GPU has too little free memory for emulation"};
  }

  std::size_t emulation_workspace() {
    if (problem_.a.indirect || problem_.b.indirect || problem_.c.indirect) {
      place_operands();
    } else {
      locate_operands();
    }
    const Emulation emulation(problem_, options_, situation_, device_);
    return emulation.obstacle(SIZE_MAX) == nullptr ? emulation.bytes() : 0;
  }

 private:
  Report run_natively() {
    if (device_ == nullptr) {
      report_ = choose_backend(problem_, options_, situation_);
    } else if (try_gpu()) {
      return report_;
    }
    gate_.wait_once();
    cpu::gemm(problem_, options_.precision);
    return report_;
  }

  /// False if the CPU is chosen instead.
  bool try_gpu() {
    const GemmProblem staged = as_staged(problem_, situation_.placement);
    situation_.own_is_faster = options_.backend == Backend::automatic &&
                               own_gemm_is_faster(staged, options_.precision, device_->facts());
    for (;; situation_.cublas_declined = why_declined_) {
      report_ = choose_backend(staged, options_, situation_);
      if (report_.backend == Backend::cpu) return false;
      if (run_on_gpu()) return true;
    }
  }

  /// False if there was no memory, before anything was written.
  bool run_emulated(const Emulation& emulation) {
    const cuda::DeviceScope scope(*device_);
    const std::size_t limit = context_.workspace_limit();
    device_->retain(std::min(limit, emulation.bytes()));
    if (!situation_.placement.touches_host()) return emulation.enqueue(problem_, context_.stream(), limit);
    const auto multiply_tile = [&](const GemmProblem& tile, std::size_t spare) {
      if (emulation.enqueue(tile, context_.stream(), spare)) return has_begun_ = true;
      // A tile at an edge may be too small to gain.
      if (has_begun_) own_gemm(tile, Precision::native, *device_, context_.stream(), spare);
      return has_begun_;
    };
    return stage_gemm(problem_, situation_.placement, emulation.allowance(limit), *device_, context_.stream(),
                      multiply_tile);
  }

  void locate_operands() {
    Placement& placement = situation_.placement;
    placement = locate(problem_, situation_.names, context_.device());
    if (placement.touches_host() && gate_.is_capturing()) {
      placement = locate(problem_, situation_.names, context_.device(), true);
    }
  }

  void place_operands() {
    locate_operands();
    Placement& placement = situation_.placement;
    const bool cpu_only = device_ == nullptr || options_.backend == Backend::cpu;
    if (!cpu_only && !placement.touches_host()) return;
    gate_.wait_once();
    inspect_arrays(problem_, placement, situation_.names, context_.device(), cpu_only);
  }

  /// False if cuBLAS declined before anything was written.
  bool run_on_gpu() {
    const cuda::DeviceScope scope(*device_);
    if (!situation_.placement.touches_host()) return multiply(problem_, context_.workspace_limit());
    const std::size_t limit = context_.workspace_limit();
    const bool needs_sums = report_.backend == Backend::cublas && is_linear(problem_);
    const std::size_t reserved = needs_sums ? std::min(limit / 2, cublas_linear_bytes) : 0;
    return stage_gemm(problem_, situation_.placement, {limit, reserved}, *device_, context_.stream(),
                      [this](const GemmProblem& tile, std::size_t spare) { return multiply(tile, spare); });
  }

  /// Why it failed, or null.
  const char* try_cublas(const GemmProblem& tile, std::size_t spare_bytes) const {
    if (is_linear(tile))
      return cublas_linear(tile, options_.precision, *device_, context_.stream(), spare_bytes);
    return cublas_gemm(tile, options_.precision, *device_, context_.stream()) ? nullptr
                                                                              : cublas_declined_reason;
  }

  bool multiply(const GemmProblem& tile, std::size_t spare_bytes) {
    if (report_.backend == Backend::cublas) {
      const char* obstacle = try_cublas(tile, spare_bytes);
      if (obstacle == nullptr) return has_begun_ = true;
      why_declined_ = obstacle;
      if (!has_begun_) return false;
      if (options_.backend == Backend::cublas) throw Refusal(later_tile_declined);
      report_ = {Backend::inlay, obstacle};
    }
    own_gemm(tile, options_.precision, *device_, context_.stream(), spare_bytes);
    return true;
  }

  const Context& context_;
  GemmProblem problem_;
  Options options_;
  cuda::Device* device_;
  StreamGate gate_;
  Situation situation_;
  Report report_;
  const char* why_declined_ = layer_needs_nvrtc;  // the one failure that is not try_cublas's
  bool has_begun_ = false;
};

Report run(const Context& context, const GemmProblem& problem, const Options& options, const Names& names) {
  if (!is_empty(problem.c)) return Call(context, problem, options, names).run();
  return report_no_work(options.backend, context);
}

}  // namespace

Report gemm(const Context& context, const GemmProblem& problem, const Options& options) try {
  const cuda::TraceRange range("inlay::gemm");
  validate(problem, options, {});
  return run(context, problem, options, {});
} catch (const Refusal& refusal) {
  throw Error(std::string("gemm: ") + refusal.what());
}

std::size_t gemm_workspace(const Context& context, const Operand& a, const Operand& b, const Operand& c,
                           const Options& options) try {
  const GemmProblem problem{whole_number(1), a, b, whole_number(0), c};
  validate(problem, options, {});
  if (options.mantissa_bits == 0 || is_empty(c)) return 0;
  return Call(context, problem, options, {}).emulation_workspace();
} catch (const Refusal& refusal) {
  throw Error(std::string("gemm_workspace: ") + refusal.what());
}

Report linear(const Context& context, const LinearProblem& problem, const Options& options) try {
  const cuda::TraceRange range("inlay::linear");
  return run(context, validated(problem, options), options, linear_names);
} catch (const Refusal& refusal) {
  throw Error(std::string("linear: ") + refusal.what());
}

}  // namespace inlay::detail
