#include "cli/bench/command.hpp"

#include <charconv>
#include <memory>

#include "cli/bench/run.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

struct Arguments {
  std::vector<bench::Suite> suites;
  Backend backend = Backend::automatic;
  bench::Layout layout;
  std::string json_path;
  bench::Settings settings;
  std::int64_t size = detail::facade::default_size;
  std::int64_t repeats = detail::facade::default_repeats;
};

template <class T>
using Words = std::vector<std::pair<std::string, T>>;

/// An option that takes several of `choices`, repeated or with commas between. The help shows `listed`.
template <class T>
void add_choices(CLI::App& command, const std::string& name, std::vector<T>& values, const Words<T>& choices,
                 std::size_t listed, const std::string& help) {
  std::string names;
  for (std::size_t i = 0; i < listed; ++i) names += (i == 0 ? "" : "|") + choices[i].first;
  const auto parse = [=, &values](const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      const auto choice = std::find_if(choices.begin(), choices.end(), [&](const auto& candidate) {
        return candidate.first == CLI::detail::to_lower(word);
      });
      if (choice == choices.end()) {
        throw CLI::ValidationError(name, detail::text("'{}' is not one of {}", word, names));
      }
      values.push_back(choice->second);
    }
  };
  command.add_option_function<std::vector<std::string>>(name, parse, help)
      ->type_name(names)
      ->delimiter(',')
      ->allow_extra_args(false);
}

bench::Shape parse_shape(const std::string& word) {
  constexpr bench::i64 longest = 1 << 24;
  bench::Shape shape;
  const char* next = word.c_str();
  for (bench::i64* size : {&shape.m, &shape.n, &shape.k}) {
    const char* end = std::from_chars(next, word.c_str() + word.size(), *size).ptr;
    if (*size < 1 || *size > longest || *end != (size == &shape.k ? '\0' : 'x')) {
      throw CLI::ValidationError(
          "--shape", "'" + word + "' is not MxNxK with sizes from 1 to " + std::to_string(longest));
    }
    next = end + 1;
  }
  return shape;
}

/// One that the command line has and that only suites take, or null.
const char* first_suite_option(const CLI::App& command) {
  for (const char* option : {"--suite", "--type", "--op", "--size", "--shape", "--layout", "--threads"}) {
    if (command.count(option) > 0) return option;
  }
  return nullptr;
}

}  // namespace

void add_bench_command(CLI::App& app) {
  const std::vector<bench::Suite> all{bench::batched_suite, bench::dense_suite,    bench::linear_suite,
                                      bench::choice_suite,  bench::emulated_suite, bench::solvers_suite,
                                      bench::fusion_suite,  bench::calls_suite,    bench::host_suite};
  Words<bench::Suite> suites;
  for (const bench::Suite& suite : all) suites.emplace_back(suite.name, suite);
  suites.emplace_back("all", bench::Suite{});
  suites.emplace_back(bench::first_calls_suite.name, bench::first_calls_suite);

  Words<bench::Element> elements;
  for (const bench::Element element :
       {bench::fp64, bench::fp32, bench::tf32, bench::fp16, bench::bf16, bench::fp8, bench::int8}) {
    elements.emplace_back(element.name(), element);
  }
  Words<bench::Layout> layouts;
  for (const bench::Layout layout : {bench::nn, bench::tn, bench::nt, bench::tt}) {
    layouts.emplace_back(layout.name(), layout);
  }
  layouts.insert(layouts.end(), {{"col", bench::nn}, {"row", bench::tt}});
  Words<bench::Operation> operations;
  for (const bench::Operation operation : bench::all_operations()) {
    operations.emplace_back(operation.name(), operation);
  }

  const auto arguments = std::make_shared<Arguments>();
  bench::Settings& settings = arguments->settings;
  CLI::App& command = *app.add_subcommand(
      "bench", "Time one product, or run suites against cuBLAS, cuSOLVER, cuFFT and OpenBLAS");
  const CLI::Option* size = add_count(command, "size", arguments->size, detail::facade::largest_size,
                                      detail::text("The side of the one product [{}]", arguments->size));
  add_count(command, "repeats", arguments->repeats, detail::facade::most_repeats,
            detail::text("How many calls to time [{}]", arguments->repeats));
  add_choices(command, "--suite", arguments->suites, suites, all.size() + 1,
              "The suites to run; all is every one that can run here");
  const CLI::Option* json =
      command
          .add_option("--json", arguments->json_path, "Write the results as JSON, to this file or to stdout")
          ->expected(0, 1)
          ->type_name("[FILE]");
  add_choices(command, "--type", settings.elements, elements, elements.size(),
              "Types in place of the suite's own; tf32 is fp32 data at that precision");
  add_choices(command, "--op", settings.operations, operations, bench::usual_operations,
              "The operations of the solvers suite [all of these]");
  command.add_option("--size", settings.sizes, "Sizes in place of the suite's own")
      ->type_name("N")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, 32768));
  const auto add_shapes = [&settings](const std::vector<std::string>& words) {
    for (const std::string& word : words) settings.shapes.push_back(parse_shape(word));
  };
  command
      .add_option_function<std::vector<std::string>>("--shape", add_shapes,
                                                     "Shapes in place of the suite's own")
      ->type_name("MxNxK")
      ->delimiter(',')
      ->allow_extra_args(false);
  const CLI::Option* layout =
      add_choice(command, "--layout", arguments->layout, layouts,
                 "Which of A and B are transposed; col is nn, and row is tt [the suite's own]");
  const CLI::Option* backend = add_backend_option(command, arguments->backend,
                                                  "What runs on our side [in suites, Inlay's own kernels]");
  const CLI::Option* precision = add_precision_option(
      command, settings.precision, "The precision of fp32 products [the saved setting; in suites, native]");
  command.add_option("--threads", settings.threads, "Threads on each side of the host suite [all cores]")
      ->type_name("N")
      ->check(CLI::Range(1, 1024));
  command.footer(
      "Without an option that is for suites, it times the CutlassAccel facade on square matrices in host "
      "memory.\n"
      "\n"
      "Suites:\n"
      "  batched  small square products on the GPU, against cuBLAS and a copy\n"
      "  dense    large, skinny and deep products on the GPU, against cuBLASLt\n"
      "  linear   a layer with bias and ReLU, against cuBLASLt's fused epilogue\n"
      "  choice   the default call on untuned shapes, against the backend that it did not choose\n"
      "  emulated large fp32 and fp64 products with required mantissa bits, against cuBLASLt\n"
      "  solvers  small factorizations and systems on the GPU, against cuSOLVER, cuBLAS and a copy\n"
      "  fusion   two products, or a product and an FFT, in one kernel, against cuBLAS, cuFFT and a copy\n"
      "  calls    the CPU time of a warm call, and the time of a first call\n"
      "  host     single products, and batches of small ones, on the CPU, against OpenBLAS\n"
      "\n"
      "Examples:\n"
      "  inlay bench 1024 20\n"
      "  inlay bench --suite batched --json batched.json\n"
      "  inlay bench --suite batched --type fp32,fp16 --size 6,27\n"
      "  inlay bench --suite solvers --op potrf,posv --type fp32 --layout col --size 27\n"
      "  inlay bench --suite dense --type bf16,fp8 --shape 8192x128x8192");

  command.callback([=, &command] {
    std::optional<std::string> path;
    if (*json) path = names_no_file(*json) ? "/dev/stdout" : arguments->json_path;
    if (path && path->find_first_not_of("0123456789") == std::string::npos) {
      throw CLI::ValidationError("--json", "'" + *path + "' would be its file: put the size before it");
    }
    const char* option = first_suite_option(command);
    if (option == nullptr) {
      const auto given = *precision ? std::optional(arguments->settings.precision) : std::nullopt;
      return exit_unless(
          run_facade_bench(arguments->size, arguments->repeats, {arguments->backend, given}, path));
    }
    if (*size) throw CLI::ValidationError(option, "it is for suites, which take their sizes from --size");
    if (*backend) arguments->settings.backend = arguments->backend;
    if (*layout) arguments->settings.layout = arguments->layout;
    const auto is_named = [](const bench::Suite& suite) { return suite.run != nullptr; };
    const bool demanded = !arguments->suites.empty() && std::ranges::all_of(arguments->suites, is_named);
    exit_unless(run_suites(demanded ? arguments->suites : all, demanded, arguments->settings, path));
  });
}

}  // namespace inlay::cli
