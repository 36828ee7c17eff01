// fmt::format, compiled once. Header-only fmt costs seconds a file, so only text.cpp has its definitions.
#pragma once

#include <fmt/core.h>

#include <string>

namespace inlay::detail {

std::string erased_text(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
std::string text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return erased_text(format, fmt::make_format_args(arguments...));
}

}  // namespace inlay::detail
