// Compiled code on disk, one file an entry. Any number of threads and processes may share a folder.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "cuda/nvrtc.hpp"

namespace inlay::detail::jit {

/// Empty if the entry is missing, damaged, or another key's.
std::optional<cuda::Code> read_entry(const std::filesystem::path& folder, const std::string& key);

/// Readers see the old entry or the new one, never a part. A failure leaves nothing behind, and is not
/// reported.
void write_entry(const std::filesystem::path& folder, const std::string& key, const cuda::Code& code);

}  // namespace inlay::detail::jit
