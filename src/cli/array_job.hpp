// What the commands that make one .npy file from two have in common: their files, and their report.
#pragma once

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "inlay/host/context.hpp"
#include "npy/output_file.hpp"
#include "npy/reader.hpp"

namespace inlay::cli {

struct Inputs {
  npy::Array a;
  npy::Array b;
};

/// What ran, and the time in the library's calls.
struct Outcome {
  Report report;
  double seconds = 0;

  /// Makes `call(options)`. The first call's backend is demanded of the rest, so one makes the whole result.
  template <class Call>
  void time(Options& options, const Call& call) {
    const Stopwatch stopwatch;
    const Report now = call(options);
    seconds += stopwatch.seconds();
    if (*report.reason == '\0') report = now;
    options.backend = now.backend;
  }
};

/// Its steps come in the order of their declarations, so that what can be refused quickly is.
class ArrayJob {
 public:
  /// Opens the output and reads the inputs' headers. If the output is stdout, the console moves to stderr.
  ArrayJob(const ArrayArguments& arguments, Console& console);

  const npy::Header& a() const { return a_.header(); }
  const npy::Header& b() const { return b_.header(); }

  /// Claims the disk space of the result, and the backend.
  Context prepare(const npy::Header& result);

  /// Reads the inputs, with `widen` into the result's dtype, and begins the output. The work will need
  /// `working_bytes` of memory besides.
  Inputs load(bool widen, double working_bytes = 0);

  /// Takes the result's elements, and is then committed.
  npy::OutputFile& output() { return output_; }

  /// The report's keys: the result's, then `details`, then the outcome's. `work` names what was timed.
  Json to_json(const Outcome& outcome, const std::string& work, const Json& details) const;
  /// The same as lines of text. `remark` follows the dtype.
  std::string describe(const Outcome& outcome, const std::string& work, const std::string& remark) const;

 private:
  const ArrayArguments& arguments_;
  Stopwatch stopwatch_;
  npy::OutputFile output_;
  npy::Reader a_;
  npy::Reader b_;
  npy::Header result_;
};

}  // namespace inlay::cli
