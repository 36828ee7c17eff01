#include "npy/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

/// The bytes in the printable UTF-8 character that `text` begins with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return first >= 0x20 && first != 0x7f ? 1 : 0;
  const std::size_t length = first < 0xc2 || first > 0xf4 ? 0 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
  if (length == 0 || length > text.size()) return 0;
  // These leading bytes could otherwise begin an overlong form, a surrogate, or a code beyond Unicode.
  const auto second = static_cast<unsigned char>(text[1]);
  if ((first == 0xe0 && second < 0xa0) || (first == 0xed && second > 0x9f)) return 0;
  if ((first == 0xf0 && second < 0x90) || (first == 0xf4 && second > 0x8f)) return 0;
  const auto continues = [](char byte) { return (byte & 0xc0) == 0x80; };
  return std::all_of(text.begin() + 1, text.begin() + length, continues) ? length : 0;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) result += detail::text("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string quote(std::string_view text) { return detail::text("'{}'", escaped(text)); }

void throw_system_error(std::string_view action, std::string_view path) {
  const char* cause = std::strerror(errno);
  throw Error(detail::text("cannot {} {}: {}", action, quote(path), cause));
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

bool Descriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

InputFile::InputFile(std::string path)
    : path_(std::move(path)),
      descriptor_(path_ == "/dev/stdin" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)
                                        : open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)) {
  if (!descriptor_.is_open()) throw_system_error("read", path_);
}

std::size_t InputFile::read(void* target, std::size_t bytes) {
  std::size_t done = 0;
  while (done < bytes) {
    const ssize_t count = ::read(descriptor_.number(), static_cast<char*>(target) + done, bytes - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) throw_system_error("read", path_);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

std::optional<std::int64_t> InputFile::remaining() const {
  struct stat status {};
  if (fstat(descriptor_.number(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return std::max<std::int64_t>(status.st_size - lseek(descriptor_.number(), 0, SEEK_CUR), 0);
}

}  // namespace inlay::npy
