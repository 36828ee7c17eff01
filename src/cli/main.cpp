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
#include "text/text.hpp"

namespace inlay::cli {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "inlay " INLAY_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Example:\n  inlay gemm a.npy b.npy -o c.npy\n\n"
        "'inlay COMMAND --help' describes a command.\n"
        "Exit code: 0 on success, 1 if the job failed, 2 for a bad command line.");
    add_status();
    add_gemm();
    add_solve();
    add_check();
    add_bench_command(app_);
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

  void add_files(CLI::App& command, const std::string& a, const std::string& b, const std::string& result) {
    command.add_option("A", arrays_.a, a + "; - reads stdin")->required()->type_name("FILE");
    command.add_option("B", arrays_.b, b)->required()->type_name("FILE");
    command.add_option("-o,--output", arrays_.output, "Where the " + result + " goes; - is stdout")
        ->required()
        ->type_name("FILE");
  }

  void add_gemm() {
    CLI::App& command = add_command("gemm", "Multiply two .npy files as numpy.matmul does");
    add_files(command, "The left array", "The right array", "product");
    add_backend_option(command, arrays_.options.backend,
                       "Where to multiply. auto, the default, chooses and says why");
    add_precision_option(command, arrays_.options.precision,
                         "What float32 inputs may be rounded to. native (or fp32), the default, keeps them");
    command
        .add_option("--mantissa-bits", arrays_.options.mantissa_bits,
                    "Emulate on tensor cores where that is faster, keeping N fraction bits: "
                    "23 are all of float32's, 52 all of float64's")
        ->type_name("N")
        ->check(CLI::Range(0, 53));
    command.footer(
        "The arrays are vectors, matrices or batches of them, of floats, complex numbers, integers or "
        "bools.\n"
        "An earlier output stays whole if the run fails or is interrupted.\n\n"
        "Examples:\n  inlay gemm a.npy b.npy -o c.npy\n  inlay gemm a.npy b.npy -o c.npy --precision tf32 "
        "--json");
    command.callback([this] { run_gemm(arrays_, console_); });
  }

  void add_solve() {
    CLI::App& command = add_command("solve", "Solve A x = B for two .npy files, one system or a batch");
    add_files(command, "The matrix (n, n), or a batch (batch, n, n)",
              "The right-hand sides: (n,) or (n, k), or for a batch (batch, n) or (batch, n, k)", "solution");
    command.add_flag("--spd", spd_, "A is symmetric (or Hermitian) positive definite: use Cholesky, not LU");
    add_choice(command, "--backend", arrays_.options.backend,
               {{"auto", Backend::automatic}, {"inlay", Backend::inlay}, {"cpu", Backend::cpu}},
               "Where to solve. auto, the default, chooses and says why");
    command.footer(
        "A system that is singular, or with --spd not symmetric positive definite, gets NaN. The others\n"
        "are solved and written, the first ten failures are named, and the exit code is 1.\n\n"
        "Examples:\n  inlay solve a.npy b.npy -o x.npy\n  inlay solve a.npy b.npy -o x.npy --spd --json");
    command.callback([this] {
      if (!run_solve(arrays_, spd_, console_)) throw CLI::RuntimeError(exit_failure);
    });
  }

  void add_check() {
    CLI::App& command = add_command("check", "Compare each backend with a higher-precision reference");
    add_backend_option(command, check_.backend, "Check this backend alone, and fail if it cannot run");
    const CLI::Option* precision =
        add_precision_option(command, check_precision_, "Check fp32 inputs alone, in this precision");
    command.footer("The exit code is 1 if any element lies outside its error bound.");
    command.callback([this, precision] {
      if (precision->count() > 0) check_.precision = check_precision_;
      if (!run_check(check_, console_)) throw CLI::RuntimeError(exit_failure);
    });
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

  /// bench's --json names a file instead.
  bool takes_json_flag() const {
    const auto chosen = app_.get_subcommands();
    const CLI::Option* option = chosen.empty() ? nullptr : chosen.front()->get_option_no_throw("--json");
    return option == nullptr || option->get_items_expected_max() == 0;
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
  bool spd_ = false;
  CheckArguments check_;
  Precision check_precision_ = Precision::native;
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
  return inlay::cli::CommandLine().run({argv, static_cast<std::size_t>(argc)});
}
