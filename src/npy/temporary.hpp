// A new file that takes another's place, or leaves no trace.
#pragma once

#include <filesystem>
#include <string>

#include "npy/file.hpp"

namespace inlay::npy {

/// Installs handlers of the fatal signals that the process neither ignores nor handles. That is for a program
/// to do, and not for a library.
void remove_temporaries_on_signals();

/// Has no name until the last moment where the file system allows, so that even SIGKILL leaves nothing.
/// Elsewhere it has a hidden name, which the destructor and those handlers remove.
class Temporary {
 public:
  enum class Naming { late, at_once };

  /// If the file cannot be made, its descriptor is not open and errno says why.
  explicit Temporary(std::filesystem::path target, Naming naming = Naming::late);
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary();

  const Descriptor& descriptor() const { return descriptor_; }

  /// Flushes to the disk and replaces the target in one step. False, with errno set, on failure.
  bool replace_target();

 private:
  /// Calls `create` with fresh names until one is free.
  template <class Create>
  bool take_name(Create create);
  void forget_name();

  std::filesystem::path target_;
  std::string name_;
  Descriptor descriptor_;
};

}  // namespace inlay::npy
