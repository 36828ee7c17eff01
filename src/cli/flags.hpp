// The options that several commands share. CLI11 is slow to compile: include it in one file a command group.
#pragma once

#include <CLI/CLI.hpp>

#include <charconv>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "inlay/host/options.hpp"

namespace inlay::cli {

/// An option that takes one of `choices`, in any letter case. `choices` lists them as the help should.
template <class T>
CLI::Option* add_choice(CLI::App& command, const std::string& name, T& value,
                        const std::vector<std::pair<std::string, T>>& choices, const std::string& help) {
  std::string names;
  for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
  const auto parse = [=, &value](const std::string& text) {
    for (const auto& [word, meaning] : choices) {
      if (word != CLI::detail::to_lower(text)) continue;
      value = meaning;
      return;
    }
    throw CLI::ValidationError(name, "'" + text + "' is not one of " + names);
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name(names);
}

/// Ends a command that has already reported its failure.
inline void exit_unless(bool succeeded) {
  if (!succeeded) throw CLI::RuntimeError(1);
}

/// Whether an option whose file may be left out was given without one.
inline bool names_no_file(const CLI::Option& option) {
  return option.count() > 0 && option.results().back().empty();
}

/// A decimal number. CLI11 would read 010 as 8.
inline std::int64_t parse_count(const std::string& name, const std::string& word, std::int64_t least,
                                std::int64_t most) {
  std::int64_t count = 0;
  const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), count);
  if (fault == std::errc() && *end == '\0' && count >= least && count <= most) return count;
  throw CLI::ValidationError(name, "'" + word + "' is not a whole number from " + std::to_string(least) +
                                       " to " + std::to_string(most));
}

/// A positional argument from 1 to `most`.
inline CLI::Option* add_count(CLI::App& command, const std::string& name, std::int64_t& count,
                              std::int64_t most, const std::string& help) {
  const auto parse = [=, &count](const std::string& word) { count = parse_count(name, word, 1, most); };
  return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

inline CLI::Option* add_backend_option(CLI::App& command, Backend& backend, const std::string& help) {
  return add_choice(command, "--backend", backend,
                    {{"auto", Backend::automatic},
                     {"inlay", Backend::inlay},
                     {"cublas", Backend::cublas},
                     {"cpu", Backend::cpu}},
                    help);
}

inline CLI::Option* add_precision_option(CLI::App& command, Precision& precision, const std::string& help,
                                         const std::string& name = "--precision") {
  return add_choice(command, name, precision,
                    {{"native", Precision::native},
                     {"fp32", Precision::native},
                     {"tf32", Precision::tf32},
                     {"fp16", Precision::fp16},
                     {"bf16", Precision::bf16}},
                    help);
}

}  // namespace inlay::cli
