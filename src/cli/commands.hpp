// The commands, apart from the parsing of their arguments. Each throws if it cannot do its job.
#pragma once

#include <optional>
#include <string>

#include "cli/output.hpp"
#include "facade/jobs.hpp"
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

struct Choices {
  Backend backend = Backend::automatic;
  std::optional<Precision> precision;
};

// Each of these returns whether every result was right.

/// `automatic` checks every backend that is available, and then the facade. With a precision, only fp32
/// inputs are checked, in it.
bool run_check(const Choices& choices, const Console& console);

// These go through the facade, where `automatic` is cuBLAS and then the CPU. With no precision, the check
// takes each in turn, and the others take the saved one.
struct FacadeCheck {
  bool passed;
  Json json;
  std::string text;
};
FacadeCheck check_facade(detail::i64 size, const Choices& choices);
bool run_facade_check(detail::i64 size, const Choices& choices, const Console& console);
bool run_facade_bench(detail::i64 size, detail::i64 repeats, const Choices& choices,
                      const std::optional<std::string>& json_path);
bool run_random_gemm(detail::facade::Sizes sizes, const Choices& choices, const Console& console);

void run_set_precision(Precision precision, const Console& console);

}  // namespace inlay::cli
