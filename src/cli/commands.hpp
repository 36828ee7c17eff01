// The commands, apart from the parsing of their arguments. Each throws if it cannot do its job.
#pragma once

#include <optional>
#include <string>

#include "cli/output.hpp"
#include "inlay/host/options.hpp"

namespace inlay::cli {

/// How and where a command reports.
struct Console {
  bool json = false;
  std::FILE* stream = stdout;  ///< stderr once stdout carries an array.
};

void run_status(const Console& console);

struct ArrayArguments {
  std::string a;
  std::string b;
  std::string output;
  Options options;
};

void run_gemm(const ArrayArguments& arguments, Console& console);

/// Returns whether every system was solved. The output is written in either case.
bool run_solve(const ArrayArguments& arguments, bool spd, Console& console);

struct CheckArguments {
  Backend backend = Backend::automatic;  ///< `automatic` checks every backend that is available.
  std::optional<Precision> precision;    ///< If set, only fp32 inputs are checked, in this precision.
};

/// Returns whether everything that ran was right.
bool run_check(const CheckArguments& arguments, const Console& console);

}  // namespace inlay::cli
