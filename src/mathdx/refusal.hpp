// How the C API turns a call down. Its entry points make a status and a last error of it.
#pragma once

#include <stdexcept>

#include "inlay/compat/libcublasdx.h"
#include "text/text.hpp"

namespace inlay::detail::mathdx {

struct Refusal : std::runtime_error {
  explicit Refusal(const std::string& cause, commondxStatusType code = COMMONDX_INVALID_VALUE)
      : std::runtime_error(cause), status(code) {}
  commondxStatusType status;
};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Refusal(erased_text(format, fmt::make_format_args(arguments...)));
}

}  // namespace inlay::detail::mathdx
