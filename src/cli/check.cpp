// inlay check: compares each backend with the reference.

#include <algorithm>
#include <vector>

#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/trials.hpp"
#include "host/type_names.hpp"
#include "npy/file.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

using detail::name_of;

struct AbsentBackend {
  Backend backend;
  const char* reason;
};

/// Every shape of one backend, operation and type lies together.
struct Plan {
  std::vector<Trial> trials;
  std::vector<AbsentBackend> absent;

  i64 count(Result result) const { return std::ranges::count(trials, result, &Trial::result); }
};

bool is_offered(Backend backend, const TrialTypes& types, const TrialShape& shape) {
  if (!shape.solver) return !shape.activation || types.has_layers;
  const bool is_field = types.input.real == detail::Real::fp32 || types.input.real == detail::Real::fp64;
  return is_field && types.precision == Precision::native && backend != Backend::cublas;
}

Plan plan_for(const Choices& choices, const Context& context) {
  Plan plan;
  for (const Backend backend : real_backends) {
    if (choices.backend != Backend::automatic && choices.backend != backend) continue;
    if (const char* obstacle = obstacle_to(backend, context)) {
      plan.absent.push_back({backend, obstacle});
      continue;
    }
    // These take longest, so they start first.
    for (const auto& [types, shape] : emulated_trials()) {
      if (backend == Backend::inlay && !choices.precision) plan.trials.push_back({backend, types, shape});
    }
    for (const auto shapes : {trial_shapes(), layer_shapes(), solver_shapes()}) {
      for (const TrialTypes& types : trial_types()) {
        const bool is_fp32 = types.input.real == detail::Real::fp32;
        if (choices.precision && !(is_fp32 && types.precision == *choices.precision)) continue;
        for (const TrialShape& shape : shapes) {
          if (is_offered(backend, types, shape)) plan.trials.push_back({backend, types, shape});
        }
      }
    }
  }
  return plan;
}

/// GPU trials run side by side, since their time goes to compiling kernels. CPU trials need the threads.
void run_all(std::vector<Trial>& trials, const Context& context) {
  Progress progress("checking", static_cast<double>(trials.size()));
#pragma omp parallel for schedule(dynamic)
  for (Trial& trial : trials) {
    if (trial.backend == Backend::cpu) continue;
    run_trial(context, trial);
#pragma omp critical(inlay_check_progress)
    progress.advance();
  }
  for (Trial& trial : trials) {
    if (trial.backend != Backend::cpu) continue;
    run_trial(context, trial);
    progress.advance();
  }
}

const char* name_of(Result result) {
  return result == Result::passed ? "passed" : result == Result::failed ? "failed" : "skipped";
}

const char* op_of(const Trial& trial) {
  return trial.shape.solver ? trial.shape.name : trial.shape.activation ? "linear" : "gemm";
}

bool share_a_row(const Trial& x, const Trial& y) {
  return x.backend == y.backend && std::string_view(op_of(x)) == op_of(y) && x.types.input == y.types.input &&
         x.types.precision == y.types.precision && x.types.mantissa_bits == y.types.mantissa_bits;
}

Json to_json(const Trial& trial) {
  const bool measured = trial.verdict.compared > 0;
  return {{"op", op_of(trial)},
          {"activation", trial.shape.activation ? Json(trial.shape.name) : Json()},
          {"backend", name_of(trial.backend)},
          {"input_type", name_of(trial.types.input)},
          {"output_type", name_of(trial.types.output)},
          {"precision", name_of(trial.types.precision)},
          {"mantissa_bits", trial.types.mantissa_bits},
          {"m", trial.shape.m},
          {"n", trial.shape.n},
          {"k", trial.shape.k},
          {"batch", trial.shape.batch},
          {"result", name_of(trial.result)},
          {"error", measured ? Json(trial.verdict.frobenius_error) : Json()},
          {"error_over_bound", measured ? Json(trial.verdict.worst_ratio) : Json()},
          {"reason", trial.detail.empty() ? Json() : Json(trial.detail)}};
}

Json to_json(const Plan& plan) {
  Json json{{"ok", plan.count(Result::failed) == 0}};
  for (const Result result : {Result::passed, Result::failed, Result::skipped})
    json[name_of(result)] = plan.count(result);
  json["skipped_backends"] = Json::array();
  for (const auto& [backend, reason] : plan.absent) {
    json["skipped_backends"].push_back({{"backend", name_of(backend)}, {"reason", reason}});
  }
  json["rows"] = Json::array();
  for (const Trial& trial : plan.trials) json["rows"].push_back(to_json(trial));
  return json;
}

std::string table_row(std::string_view op, std::string_view backend, std::string_view types,
                      std::string_view precision, std::string_view error, std::string_view ratio,
                      std::string_view result) {
  return detail::text("{:<9}{:<9}{:<15}{:<11}{:<10}{:<13}{}\n", op, backend, types, precision, error, ratio,
                      result);
}

/// One row for all shapes, with their worst figures, and below it a line for each shape that did not pass.
std::string describe(std::span<const Trial> shapes) {
  const Trial& first = shapes.front();
  const auto& [input, output, precision, has_layers, bits] = first.types;
  const std::string types =
      input == output ? name_of(input) : detail::text("{} -> {}", name_of(input), name_of(output));
  Result result = Result::skipped;
  double error = 0;
  double ratio = 0;
  bool measured = false;
  std::string notes;
  for (const Trial& trial : shapes) {
    result = std::max(result, trial.result);
    error = std::max(error, trial.verdict.frobenius_error);
    ratio = std::max(ratio, trial.verdict.worst_ratio);
    measured = measured || trial.verdict.compared > 0;
    if (trial.result == Result::passed) continue;
    const TrialShape& shape = trial.shape;
    notes += detail::text("  {} {} (m {}, n {}, k {}, batch {}): {}\n", name_of(trial.result), shape.name,
                          shape.m, shape.n, shape.k, shape.batch, npy::escaped(trial.detail));
  }
  const std::string outcome = result == Result::skipped  ? detail::text("skipped: {}", first.detail)
                              : result == Result::failed ? "FAILED"
                                                         : "passed";
  return table_row(op_of(first), name_of(first.backend), types,
                   bits > 0 ? detail::text("{} bits", bits) : name_of(precision),
                   measured ? detail::text("{:.1e}", error) : "-",
                   measured ? detail::text("{:.2f}", ratio) : "-", outcome) +
         (result == Result::skipped ? "" : notes);
}

std::string describe(const Plan& plan) {
  std::string text = table_row("op", "backend", "type", "precision", "error", "error/bound", "result");
  for (std::size_t first = 0; first < plan.trials.size();) {
    std::size_t shapes = 1;
    while (first + shapes < plan.trials.size() &&
           share_a_row(plan.trials[first], plan.trials[first + shapes]))
      ++shapes;
    text += describe(std::span(plan.trials).subspan(first, shapes));
    first += shapes;
  }
  text += '\n';
  for (const auto& [backend, reason] : plan.absent) {
    text += detail::text("Skipped the {} backend: {}\n", name_of(backend), npy::escaped(reason));
  }
  return text + detail::text("{} cases passed, {} failed, {} skipped\n", plan.count(Result::passed),
                             plan.count(Result::failed), plan.count(Result::skipped));
}

}  // namespace

bool run_check(const Choices& choices, const Console& console) {
  const Context context = context_for(choices.backend);
  require_available(choices.backend, context);
  Plan plan = plan_for(choices, context);
  run_all(plan.trials, context);
  Json json = to_json(plan);
  std::string text = describe(plan);
  json["facade"] = nullptr;
  if (plan.count(Result::failed) == 0) {
    const FacadeCheck facade = check_facade(detail::facade::default_size, choices);
    json["ok"] = facade.passed;
    json["facade"] = facade.json;
    text += "\nThrough the CutlassAccel facade:\n" + facade.text;
  }
  print(console.json ? to_text(json) : text, console.stream);
  return json["ok"];
}

}  // namespace inlay::cli
