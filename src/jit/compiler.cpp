#include "jit/compiler.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "cuda/device.hpp"
#include "cuda/library.hpp"
#include "inlay/host/options.hpp"
#include "jit/disk_cache.hpp"
#include "jit/headers.hpp"
#include "jit/user_folder.hpp"
#include "text/text.hpp"

namespace inlay::detail::jit {
namespace {

std::atomic<long> compiled_count = 0;
std::atomic<long> read_count = 0;

std::vector<std::string> options_of(const Request& request) {
  const Target& target = request.target;
  const cuda::LibraryStatus& nvrtc = cuda::nvrtc_status();
  const int version = 100 * nvrtc.major + nvrtc.minor;
  std::vector<std::string> options{
      text("--gpu-architecture={}_{}{}", target.kind == CodeKind::cubin ? "sm" : "compute", target.sm,
           target.sm == 90 && !target.portable ? "a" : ""),
      "--std=c++17", "--device-as-default-execution-space", "--no-source-include"};
  if (target.kind == CodeKind::lto_ir) options.insert(options.end(), {"-dlto", "-rdc=true"});
  if (version >= 1204) options.emplace_back("--minimal");
  if (version >= 1209) options.emplace_back("--no-cache");  // NVRTC's own, which starts the driver
  options.insert(options.end(), request.options.begin(), request.options.end());
  return options;
}

cuda::Program program_of(const Request& request) {
  const Headers headers = embedded_headers();
  if (std::find(headers.names.begin(), headers.names.end(), request.header) == headers.names.end()) {
    throw Error(text("'{}' is not one of Inlay's device headers", request.header));
  }
  return {text("#include <{}>\n{}\n", request.header, request.definitions), request.instantiation,
          headers.names, headers.texts, options_of(request)};
}

/// Everything that the code depends on. NVRTC gives no patch level, so the size of its file stands for that.
std::string key_of(const cuda::Program& program) {
  const cuda::LibraryStatus& nvrtc = cuda::nvrtc_status();
  std::error_code ignored;
  static const std::uintmax_t nvrtc_bytes = std::filesystem::file_size(nvrtc.path, ignored);
  std::string key = text("format 1, headers {}, NVRTC {}.{} of {} bytes\n", embedded_headers().hash,
                         nvrtc.major, nvrtc.minor, nvrtc_bytes);
  const auto add = [&key](const std::string& part) { key += text("{}:{}\n", part.size(), part); };
  add(program.source);
  add(program.instantiation);
  std::for_each(program.options.begin(), program.options.end(), add);
  return key;
}

Code obtain(const cuda::Program& program, CodeKind kind, const std::string& key) {
  const std::filesystem::path folder = cache_directory();
  if (std::optional<Code> code = folder.empty() ? std::nullopt : read_entry(folder, key)) {
    ++read_count;
    return std::move(*code);
  }
  const cuda::TraceRange range("inlay: compile");
  Code code = cuda::nvrtc_compile(program, kind);
  ++compiled_count;
  if (!folder.empty()) write_entry(folder, key, code);
  return code;
}

struct Entry {
  std::mutex mutex;
  std::optional<Code> code;
};

Entry& entry_of(const std::string& key) {
  static std::mutex mutex;
  static auto& entries = *new std::map<std::string, Entry>;
  const std::lock_guard lock(mutex);
  return entries[key];
}

}  // namespace

Target target_for(int sm, std::span<const int> known) {
  const auto newer = std::upper_bound(known.begin(), known.end(), sm);
  if (newer == known.begin()) throw Error(text("NVRTC cannot compile for a GPU as old as sm_{}", sm));
  const int nearest = *std::prev(newer);
  return nearest == sm ? Target{sm, CodeKind::cubin, false} : Target{nearest, CodeKind::ptx, true};
}

const Code& compile(const Request& request) {
  if (const char* obstacle = cuda::nvrtc_status().obstacle()) throw Error(obstacle);
  const cuda::Program program = program_of(request);
  const std::string key = key_of(program);
  Entry& entry = entry_of(key);
  const std::lock_guard lock(entry.mutex);
  if (!entry.code) entry.code = obtain(program, request.target.kind, key);
  return *entry.code;
}

std::filesystem::path cache_directory() {
  if (auto chosen = path_in("INLAY_CACHE_DIR"); !chosen.empty()) return chosen;
  return user_folder("XDG_CACHE_HOME", ".cache");
}

Statistics statistics() { return {compiled_count, read_count}; }

}  // namespace inlay::detail::jit
