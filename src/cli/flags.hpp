// The options that several commands share. CLI11 is slow to compile: include it in one file a command group.
#pragma once

#include <CLI/CLI.hpp>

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

inline CLI::Option* add_backend_option(CLI::App& command, Backend& backend, const std::string& help) {
  return add_choice(command, "--backend", backend,
                    {{"auto", Backend::automatic},
                     {"inlay", Backend::inlay},
                     {"cublas", Backend::cublas},
                     {"cpu", Backend::cpu}},
                    help);
}

inline CLI::Option* add_precision_option(CLI::App& command, Precision& precision, const std::string& help) {
  return add_choice(command, "--precision", precision,
                    {{"native", Precision::native},
                     {"fp32", Precision::native},
                     {"tf32", Precision::tf32},
                     {"fp16", Precision::fp16},
                     {"bf16", Precision::bf16}},
                    help);
}

}  // namespace inlay::cli
