// The C API's enumerators, as clients pass them.
#pragma once

#include <string_view>
#include <utility>

#include "mathdx/refusal.hpp"

namespace inlay::detail::mathdx {

inline constexpr const char* unknown = "UNKNOWN";

/// `value` as one of the enumerators that `to_str` names. `what` is the refusal's subject.
template <class Enum>
Enum enumerator(const char* (*to_str)(Enum), long long value, std::string_view what) {
  if (!std::in_range<int>(value) || std::string_view(to_str(static_cast<Enum>(value))) == unknown)
    refuse("{} is {}, which is none of its enumerators", what, value);
  return static_cast<Enum>(value);
}

}  // namespace inlay::detail::mathdx
