#include "text/text.hpp"

#include <fmt/format.h>

namespace inlay::detail {

std::string erased_text(fmt::string_view format, fmt::format_args arguments) {
  return fmt::vformat(format, arguments);
}

}  // namespace inlay::detail
