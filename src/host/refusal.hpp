// How a host call speaks of its arguments.
#pragma once

#include <utility>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::detail {

/// An Error whose message the entry point begins with the name of the call.
struct Refusal : Error {
  using Error::Error;
};

template <class... Arguments>
[[noreturn, gnu::cold]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  throw Refusal(text(format, std::forward<Arguments>(arguments)...));
}

/// What the caller calls the operands of a GemmProblem.
struct Names {
  const char* a = "a";
  const char* b = "b";
  const char* c = "c";
  bool b_is_transposed = false;  ///< Whether the caller's matrix is the transpose of b.
};

inline constexpr Names linear_names{"x", "w", "y", true};

inline constexpr const char* cublas_declined_reason = "cuBLAS answered that it does not support the product";
inline constexpr const char* layer_needs_nvrtc = "NVRTC is missing, and must finish this layer's sums";

}  // namespace inlay::detail
