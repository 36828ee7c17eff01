#include "cli/output.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "inlay/host/options.hpp"

namespace inlay::cli {

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print(std::string_view text, std::FILE* stream) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error(fmt::format("cannot write the report: {}", std::strerror(errno)));
  }
}

void note(std::string_view text) { std::fputs(fmt::format("inlay: note: {}\n", text).c_str(), stderr); }

std::string format_seconds(double seconds) {
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

}  // namespace inlay::cli
