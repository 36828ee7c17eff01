// A file descriptor whose errors name the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inlay::npy {

/// `text` in single quotes, with control characters and bytes that are not UTF-8 escaped: one valid line.
std::string quote(std::string_view text);

/// The same without the quotes.
std::string escaped(std::string_view text);

/// Throws Error: "cannot <action> '<path>': <what errno says>".
[[noreturn]] void throw_system_error(std::string_view action, std::string_view path);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  /// False, with errno set, if earlier writes turn out to have failed.
  bool close();

 private:
  int number_;
};

/// A file, pipe or device, read from front to back.
class InputFile {
 public:
  explicit InputFile(std::string path);

  const std::string& path() const { return path_; }

  /// Returns fewer than `bytes` only at the end of the file.
  std::size_t read(void* target, std::size_t bytes);

  /// The bytes not yet read; unknown for a pipe.
  std::optional<std::int64_t> remaining() const;

 private:
  std::string path_;
  Descriptor descriptor_;
};

}  // namespace inlay::npy
