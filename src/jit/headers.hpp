// The device headers, as they were when the library was built.
#pragma once

#include <span>

namespace inlay::detail::jit {

struct Headers {
  std::span<const char* const> names;  ///< Such as "inlay/core/view.hpp".
  std::span<const char* const> texts;
  const char* hash;  ///< Of all the names and texts.
};

Headers embedded_headers();

}  // namespace inlay::detail::jit
