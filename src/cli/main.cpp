// The command line: its grammar, and how a run ends.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <span>

#include "cli/bench/command.hpp"
#include "cli/commands.hpp"
#include "cli/flags.hpp"
#include "npy/file.hpp"
#include "npy/temporary.hpp"
#include "text/text.hpp"

namespace inlay::cli {
namespace {

namespace facade = detail::facade;

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

enum class Setting { precision };

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "inlay " INLAY_VERSION);
    app_.require_subcommand(0, 1);
    app_.ignore_case();
    app_.footer(
        "Example:\n  inlay gemm a.npy b.npy -o c.npy\n\n"
        "'inlay COMMAND --help' describes a command.\n"
        "Exit code: 0 on success, 1 if the job failed, 2 for a bad command line.");
    add_status();
    add_gemm();
    add_solve();
    add_check();
    add_bench_command(app_);
    add_set();
  }

  int run(std::span<char*> words) {
    // Looked for by hand, so that a command line that does not parse gets its answer in JSON too.
    const auto options_end = std::ranges::find(words, std::string_view("--"));
    const bool mentions_json =
        std::find(words.begin(), options_end, std::string_view("--json")) != options_end;
    const auto fail = [&](std::string_view cause, int code) {
      report_error(cause, mentions_json && takes_json_flag());
      return code;
    };
    try {
      parse_and_run(words);
      return 0;
    } catch (const CLI::RuntimeError& reported) {
      return reported.get_exit_code();
    } catch (const CLI::ParseError& error) {
      return fail(detail::text("{} (see '{} --help')", usage_fault(error), command_name()), exit_usage);
    } catch (const std::bad_alloc&) {
      return fail("out of memory", exit_failure);
    } catch (const std::exception& error) {
      return fail(error.what(), exit_failure);
    }
  }

 private:
  void parse_and_run(std::span<char*> words) {
    try {
      app_.parse(static_cast<int>(words.size()), words.data());
    } catch (const CLI::CallForVersion& version) {
      return print(detail::text("{}\n", version.what()));
    } catch (const CLI::CallForHelp&) {
      return print(app_.help());
    }
    if (app_.get_subcommands().empty()) throw CLI::RequiredError("a command");
  }

  CLI::App& add_command(const std::string& name, const std::string& description) {
    CLI::App& command = *app_.add_subcommand(name, description);
    command.add_flag("--json", console_.json, "Report as one JSON object, errors too");
    return command;
  }

  void add_status() {
    CLI::App& command = add_command("status", "Show the GPU, the libraries and the backends that can run");
    command.footer("The exit code is 0 with or without a GPU.");
    command.callback([this] { run_status(console_); });
  }

  CLI::Option* add_output(CLI::App& command, const std::string& result) {
    return command.add_option("-o,--output", arrays_.output, "Where the " + result + " goes; - is stdout")
        ->type_name("FILE");
  }

  void add_gemm() {
    CLI::App& command =
        add_command("gemm", "Multiply two .npy files as numpy.matmul does, or random matrices");
    command
        .add_option("operands", operands_, "Two .npy files, where - reads stdin; or three sizes; or nothing")
        ->type_name("A B | M N K");
    add_output(command, "product of two files");
    add_backend_option(command, options_.backend,
                       "Where to multiply. auto, the default, chooses and says why");
    add_precision_option(command, options_.precision,
                         "What float32 inputs may be rounded to. native (or fp32) keeps them. It is the "
                         "default for files, and the saved setting is for random matrices");
    command
        .add_option("--mantissa-bits", options_.mantissa_bits,
                    "Emulate on tensor cores where that is faster, keeping N fraction bits: "
                    "23 are all of float32's, 52 all of float64's")
        ->type_name("N")
        ->check(CLI::Range(0, 53));
    command.footer(
        "The arrays are vectors, matrices or batches of them, of floats, complex numbers, integers or "
        "bools.\n"
        "An earlier output stays whole if the run fails or is interrupted.\n"
        "Sizes multiply seeded random matrices, M x K by K x N, on cuBLAS or else the CPU, and check the "
        "result.\n\n"
        "Examples:\n  inlay gemm a.npy b.npy -o c.npy\n  inlay gemm a.npy b.npy -o c.npy --precision tf32 "
        "--json\n  inlay gemm 128 256 64");
    command.callback(
        [this, &command] { names_sizes(command) ? multiply_random(command) : multiply_files(command); });
  }

  /// A file's name may be a number too, but there are two files, and they have an output.
  bool names_sizes(const CLI::App& command) const {
    const auto is_numeric = [](const std::string& word) {
      return word != "-" && word.find_first_not_of("0123456789+-.,eEx") == std::string::npos;
    };
    if (operands_.size() >= 3) return std::ranges::count_if(operands_, is_numeric) >= 2;
    return command.count("--output") == 0 && std::ranges::all_of(operands_, is_numeric);
  }

  void multiply_random(const CLI::App& command) {
    if (!operands_.empty() && operands_.size() != 3) {
      throw CLI::ValidationError("gemm takes three sizes, M N K, or none, or two files and --output");
    }
    for (const char* option : {"--output", "--mantissa-bits"}) {
      if (command.count(option) > 0) throw CLI::ValidationError(option, "it is for two files, not for sizes");
    }
    const auto size = [&](const char* name, int place) {
      return operands_.empty() ? facade::default_size
                               : parse_count(name, operands_[place], 0, facade::largest_size);
    };
    exit_unless(run_random_gemm({size("M", 0), size("N", 1), size("K", 2)}, choices_of(command), console_));
  }

  void multiply_files(const CLI::App& command) {
    if (operands_.size() > 2) throw CLI::ValidationError("unexpected argument " + npy::quote(operands_[2]));
    if (operands_.size() < 2) throw CLI::RequiredError(operands_.empty() ? "A" : "B");
    if (command.count("--output") == 0) throw CLI::RequiredError("--output");
    arrays_.a = operands_[0];
    arrays_.b = operands_[1];
    run_gemm(arrays_, console_);
  }

  void add_solve() {
    CLI::App& command = add_command("solve", "Solve A x = B for two .npy files, one system or a batch");
    command.add_option("A", arrays_.a, "The matrix (n, n), or a batch (batch, n, n); - reads stdin")
        ->required()
        ->type_name("FILE");
    command
        .add_option("B", arrays_.b,
                    "The right-hand sides: (n,) or (n, k), or for a batch (batch, n) or (batch, n, k)")
        ->required()
        ->type_name("FILE");
    add_output(command, "solution")->required();
    command.add_flag("--spd", spd_, "A is symmetric (or Hermitian) positive definite: use Cholesky, not LU");
    add_choice(command, "--backend", options_.backend,
               {{"auto", Backend::automatic}, {"inlay", Backend::inlay}, {"cpu", Backend::cpu}},
               "Where to solve. auto, the default, chooses and says why");
    command.footer(
        "A system that is singular, or with --spd not symmetric positive definite, gets NaN. The others\n"
        "are solved and written, the first ten failures are named, and the exit code is 1.\n\n"
        "Examples:\n  inlay solve a.npy b.npy -o x.npy\n  inlay solve a.npy b.npy -o x.npy --spd --json");
    command.callback([this] { exit_unless(run_solve(arrays_, spd_, console_)); });
  }

  void add_check() {
    CLI::App& command = add_command("check", "Compare each backend with a higher-precision reference");
    add_count(command, "size", size_, facade::largest_size,
              "Check the CutlassAccel facade alone, on square matrices of this size");
    add_backend_option(command, options_.backend, "Check this backend alone, and fail if it cannot run");
    add_precision_option(command, options_.precision, "Check fp32 inputs alone, in this precision");
    command.footer("The exit code is 1 if any element lies outside its error bound.");
    command.callback([this, &command] {
      const Choices choices = choices_of(command);
      exit_unless(size_ > 0 ? run_facade_check(size_, choices, console_) : run_check(choices, console_));
    });
  }

  void add_set() {
    CLI::App& command = add_command("set", "Save the precision of gemm and bench on random matrices");
    add_choice(command, "setting", setting_, {{"precision", Setting::precision}}, "What to set")->required();
    add_precision_option(command, options_.precision, "What inputs may be rounded to", "value")->required();
    command.footer("gemm on files never uses it.\n\nExample:\n  inlay set precision tf32");
    command.callback([this] { run_set_precision(options_.precision, console_); });
  }

  Choices choices_of(const CLI::App& command) const {
    return {options_.backend,
            command.count("--precision") > 0 ? std::optional(options_.precision) : std::nullopt};
  }

  std::string command_name() const {
    const auto chosen = app_.get_subcommands();
    return chosen.empty() ? "inlay" : detail::text("inlay {}", chosen.front()->get_name());
  }

  /// A word that was not understood is the likelier cause than whatever is missing because of it.
  std::string usage_fault(const CLI::ParseError& error) const {
    std::vector<std::string> unknown = app_.remaining(true);
    std::erase(unknown, "--");
    if (unknown.empty()) return error.what();
    const std::string& word = unknown.front();
    const char* kind = word.starts_with('-')            ? "unknown option"
                       : app_.get_subcommands().empty() ? "unknown command"
                                                        : "unexpected argument";
    return detail::text("{} {}", kind, npy::quote(word));
  }

  /// bench's --json may name a file instead.
  bool takes_json_flag() const {
    const auto chosen = app_.get_subcommands();
    const CLI::Option* option = chosen.empty() ? nullptr : chosen.front()->get_option_no_throw("--json");
    return option == nullptr || option->get_items_expected_max() == 0 || names_no_file(*option);
  }

  void report_error(std::string_view cause, bool as_json) const {
    if (as_json) {
      std::fputs(to_text({{"ok", false}, {"error", cause}}).c_str(), console_.stream);
      if (console_.stream == stderr) return;
    }
    std::fputs(detail::text("inlay: {}\n", npy::escaped(cause)).c_str(), stderr);
  }

  CLI::App app_{"Dense linear algebra on the GPU, or on the CPU where there is none.", "inlay"};
  Console console_;
  ArrayArguments arrays_;
  Options& options_ = arrays_.options;
  std::vector<std::string> operands_;
  bool spd_ = false;
  std::int64_t size_ = 0;
  Setting setting_ = Setting::precision;
};

/// Otherwise the next file opened would take a closed stream's number, and receive its messages.
void occupy_standard_streams() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace
}  // namespace inlay::cli

int main(int argc, char** argv) {
  inlay::cli::occupy_standard_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // the write then fails, and the error says why
  inlay::npy::remove_temporaries_on_signals();
  return inlay::cli::CommandLine().run({argv, static_cast<std::size_t>(argc)});
}
