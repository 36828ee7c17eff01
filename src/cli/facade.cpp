// The commands on random matrices, which run through the CutlassAccel facade, and the one that sets their
// precision.
#include <algorithm>

#include "cli/backends.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/settings.hpp"
#include "npy/output_file.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

namespace facade = detail::facade;
using facade::Finding;

/// A named backend is demanded.
facade::Route route_for(Backend backend, Precision precision) {
  if (backend == Backend::automatic) return {.precision = precision};
  require_available(backend, context_for(backend));
  return {backend, precision, false};
}

facade::Route route_for(const Choices& choices) {
  return route_for(choices.backend, choices.precision ? *choices.precision : saved_precision());
}

Json to_json(const Finding& finding) {
  Json json;
  for_each_field(finding, [&](const char* key, const auto& value) { json[key] = value; });
  return json;
}

std::string describe(const Finding& finding, const std::string& time) {
  const auto [m, n, k] = finding.sizes;
  return detail::text(
      "shape      M {}, N {}, K {}\nprecision  {}\ndetail     {}\ntime       {}\nspeed      {:.1f} GFLOP/s\n"
      "error      {:.1e}, and {:.2f} of the bound, over {} elements: {}\n",
      m, n, k, facade::name_of_precision(finding.precision), npy::escaped(finding.detail), time,
      finding.gflops(), finding.error, finding.error_over_bound, finding.compared,
      finding.passed() ? "passed" : "FAILED: " + finding.fault);
}

/// Shows the progress of `job(on_progress)`, and takes it off the terminal at the end.
template <class Job>
auto with_progress(const char* label, const Job& job) {
  Progress progress(label, 1);
  return job([&](double share) { progress.advance(share); });
}

}  // namespace

void run_set_precision(Precision precision, const Console& console) {
  save_precision(precision);
  const char* name = facade::name_of_precision(precision);
  print(console.json ? to_text({{"ok", true}, {"precision", name}, {"path", settings_path()}})
                     : detail::text("precision {}, saved in {}\nIt applies to random matrices. Files are "
                                    "multiplied in full precision unless gemm is given --precision.\n",
                                    name, npy::escaped(settings_path())),
        console.stream);
}

bool run_random_gemm(facade::Sizes sizes, const Choices& choices, const Console& console) {
  const Finding finding = facade::random_gemm(route_for(choices), sizes);
  const std::string time =
      format_seconds(finding.ms / 1e3) + " for a first call, with start-up and transfers";
  print(console.json ? to_text(to_json(finding)) : describe(finding, time), console.stream);
  return finding.passed();
}

bool run_facade_bench(detail::i64 size, detail::i64 repeats, const Choices& choices,
                      const std::optional<std::string>& json_path) {
  std::optional<npy::OutputFile> file;
  if (json_path) file.emplace(*json_path);
  const facade::Route route = route_for(choices);
  const Finding finding = with_progress(
      "timing", [&](const auto& on_progress) { return facade::bench(route, size, repeats, on_progress); });
  const std::string time =
      detail::text("{} with transfers, the median of {}; at best {}", format_seconds(finding.ms / 1e3),
                   repeats, format_seconds(finding.best_ms / 1e3));
  if (!file || !file->is_standard_output()) print(describe(finding, time));
  if (file) {
    const std::string text = to_text(to_json(finding));
    file->write(text.data(), text.size());
    file->commit();
  }
  return finding.passed();
}

FacadeCheck check_facade(detail::i64 size, const Choices& choices) {
  const facade::Route route = route_for(choices.backend, Precision::native);
  const std::vector<Finding> findings = with_progress("checking", [&](const auto& on_progress) {
    return facade::check(route, size, choices.precision, on_progress);
  });
  const auto passed = std::ranges::count_if(findings, &Finding::passed);
  const auto failed = std::ssize(findings) - passed;

  Json json{{"ok", failed == 0}, {"passed", passed}, {"failed", failed}, {"rows", Json::array()}};
  std::string text = "op       precision  error     error/bound  result  detail\n";
  for (const Finding& finding : findings) {
    json["rows"].push_back(to_json(finding));
    text +=
        detail::text("{:<9}{:<11}{:<10.1e}{:<13.2f}{:<8}{}\n", finding.op,
                     facade::name_of_precision(finding.precision), finding.error, finding.error_over_bound,
                     finding.passed() ? "passed" : "FAILED", npy::escaped(finding.detail));
    if (!finding.passed()) text += detail::text("  {}\n", finding.fault);
  }
  text += detail::text("\n{} cases passed, {} failed, each on {} elements of {} x {}\n", passed, failed,
                       findings.front().compared, size, size);
  return {failed == 0, json, text};
}

bool run_facade_check(detail::i64 size, const Choices& choices, const Console& console) {
  const FacadeCheck check = check_facade(size, choices);
  print(console.json ? to_text(check.json) : check.text, console.stream);
  return check.passed;
}

}  // namespace inlay::cli
