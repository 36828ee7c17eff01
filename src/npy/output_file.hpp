// An output that appears whole or not at all.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "npy/temporary.hpp"

namespace inlay::npy {

/// Until commit(), whatever was at the path stays as it was, so the path may also name an input.
/// A symbolic link is followed, and a file that is replaced passes on its permissions and, where allowed, its
/// owner. A device, a pipe or an inherited descriptor such as /dev/stdout is written directly.
/// Each failure throws an Error that names the path.
class OutputFile {
 public:
  /// Fails at once if the path cannot be written.
  explicit OutputFile(std::string path);

  /// Claims the disk space for `bytes` in all, so that a full disk shows before the long work.
  void reserve(std::int64_t bytes);

  void write(const void* data, std::size_t bytes);
  void commit();

  /// Whether the data goes where the program's stdout does, which is then no place for a report.
  bool is_standard_output() const;

 private:
  int number() const { return temporary_ ? temporary_->descriptor().number() : direct_.number(); }

  std::string path_;
  std::optional<Temporary> temporary_;
  Descriptor direct_;
  std::int64_t written_ = 0;
};

}  // namespace inlay::npy
