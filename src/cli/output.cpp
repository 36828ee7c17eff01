#include "cli/output.hpp"

#include <cerrno>
#include <cstring>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::cli {

std::string to_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void print(std::string_view text, std::FILE* stream) {
  if (std::fwrite(text.data(), 1, text.size(), stream) != text.size() || std::fflush(stream) != 0) {
    throw Error(detail::text("cannot write the report: {}", std::strerror(errno)));
  }
}

void note(std::string_view text) { std::fputs(detail::text("inlay: note: {}\n", text).c_str(), stderr); }

std::string format_seconds(double seconds) {
  return seconds < 0.9995 ? detail::text("{:.3g} ms", seconds * 1e3) : detail::text("{:.2f} s", seconds);
}

}  // namespace inlay::cli
