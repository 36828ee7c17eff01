// Where a user's files are kept, by the XDG base directory rules.
#pragma once

#include <cstdlib>
#include <filesystem>

namespace inlay::detail::jit {

/// Empty if the environment's variable is not set.
inline std::filesystem::path path_in(const char* variable) {
  const char* value = secure_getenv(variable);
  return value == nullptr ? "" : value;
}

/// $variable/inlay, else $HOME/under_home/inlay. Empty if neither is an absolute path.
inline std::filesystem::path user_folder(const char* variable, const char* under_home) {
  if (const auto base = path_in(variable); base.is_absolute()) return base / "inlay";
  if (const auto home = path_in("HOME"); home.is_absolute()) return home / under_home / "inlay";
  return {};
}

}  // namespace inlay::detail::jit
