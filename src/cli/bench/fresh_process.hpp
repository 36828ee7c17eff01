// Runs a suite in a new process, whose libraries are not loaded yet and whose caches are its own.
#pragma once

#include <filesystem>
#include <vector>

#include "cli/bench/suite.hpp"

namespace inlay::cli::bench {

/// A new, empty folder in the temporary directory. It is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Runs `inlay bench` through this program's own file, with Inlay's and CUDA's caches in `scratch`, and
/// passes its rows and its last complaint to `recorder`.
void run_in_fresh_process(const Suite& suite, const Settings& settings, const ScratchFolder& scratch,
                          Recorder& recorder);

}  // namespace inlay::cli::bench
