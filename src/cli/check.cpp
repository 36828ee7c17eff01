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

Plan plan_for(const CheckArguments& arguments, const Context& context) {
  Plan plan;
  for (const Backend backend : real_backends) {
    if (arguments.backend != Backend::automatic && arguments.backend != backend) continue;
    if (const char* obstacle = obstacle_to(backend, context)) {
      plan.absent.push_back({backend, obstacle});
      continue;
    }
    for (const bool layers : {false, true}) {
      for (const TrialTypes& types : trial_types()) {
        if (layers && !types.has_layers) continue;
        const bool is_fp32 = types.input.real == detail::Real::fp32;
        if (arguments.precision && !(is_fp32 && types.precision == *arguments.precision)) continue;
        for (const TrialShape& shape : layers ? layer_shapes() : trial_shapes()) {
          plan.trials.push_back({backend, types, shape});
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

const char* op_of(const Trial& trial) { return trial.shape.activation ? "linear" : "gemm"; }

Json to_json(const Trial& trial) {
  const bool measured = trial.verdict.compared > 0;
  return {{"op", op_of(trial)},
          {"activation", trial.shape.activation ? Json(trial.shape.name) : Json()},
          {"backend", name_of(trial.backend)},
          {"input_type", name_of(trial.types.input)},
          {"output_type", name_of(trial.types.output)},
          {"precision", name_of(trial.types.precision)},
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
  return detail::text("{:<8}{:<9}{:<15}{:<11}{:<10}{:<13}{}\n", op, backend, types, precision, error, ratio,
                      result);
}

/// One row for all shapes, with their worst figures, and below it a line for each shape that did not pass.
std::string describe(std::span<const Trial> shapes) {
  const Trial& first = shapes.front();
  const auto& [input, output, precision, has_layers] = first.types;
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
  return table_row(op_of(first), name_of(first.backend), types, name_of(precision),
                   measured ? detail::text("{:.1e}", error) : "-",
                   measured ? detail::text("{:.2f}", ratio) : "-", outcome) +
         (result == Result::skipped ? "" : notes);
}

std::string describe(const Plan& plan) {
  std::string text = table_row("op", "backend", "type", "precision", "error", "error/bound", "result");
  for (std::size_t first = 0; first < plan.trials.size();) {
    const std::size_t shapes = (plan.trials[first].shape.activation ? layer_shapes() : trial_shapes()).size();
    text += describe(std::span(plan.trials).subspan(first, shapes));
    first += shapes;
  }
  text += '\n';
  for (const auto& [backend, reason] : plan.absent) {
    text += detail::text("Skipped the {} backend: {}\n", name_of(backend), npy::escaped(reason));
  }
  return text + detail::text("{} products passed, {} failed, {} skipped\n", plan.count(Result::passed),
                             plan.count(Result::failed), plan.count(Result::skipped));
}

}  // namespace

bool run_check(const CheckArguments& arguments, const Console& console) {
  const Context context = context_for(arguments.backend);
  require_available(arguments.backend, context);
  Plan plan = plan_for(arguments, context);
  run_all(plan.trials, context);
  print(console.json ? to_text(to_json(plan)) : describe(plan), console.stream);
  return plan.count(Result::failed) == 0;
}

}  // namespace inlay::cli
