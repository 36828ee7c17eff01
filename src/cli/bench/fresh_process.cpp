#include "cli/bench/fresh_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "cli/output.hpp"
#include "host/type_names.hpp"
#include "npy/file.hpp"

namespace inlay::cli::bench {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

Strings arguments_for(const Suite& suite, const Settings& settings, const fs::path& rows) {
  Strings arguments{"inlay", "bench", std::string("--suite=") + suite.name, "--json=" + rows.string(),
                    std::string("--precision=") + detail::name_of(settings.precision)};
  if (settings.layout) arguments.push_back("--layout=" + settings.layout->name());
  if (settings.backend) arguments.push_back(std::string("--backend=") + detail::name_of(*settings.backend));
  for (const Element element : settings.elements) arguments.push_back("--type=" + element.name());
  for (const i64 size : settings.sizes) arguments.push_back("--size=" + std::to_string(size));
  return arguments;
}

Strings environment_for(const fs::path& scratch) {
  // NVRTC keeps what it compiles in CUDA's cache too.
  Strings variables{"INLAY_CACHE_DIR=" + (scratch / "inlay").string(),
                    "CUDA_CACHE_PATH=" + (scratch / "cuda").string()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("INLAY_CACHE_DIR=") || variable.starts_with("CUDA_CACHE_PATH=")) continue;
    variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  for (std::size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].data();
  return pointers;
}

/// Returns the wait status.
int spawn_self(Strings arguments, Strings environment, const fs::path& log) {
  constexpr const char* self = "/proc/self/exe";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  const int failure = posix_spawn(&child, self, &actions, nullptr, pointers_to(arguments).data(),
                                  pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  if (failure != 0) npy::throw_system_error("start", self);

  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) npy::throw_system_error("wait for", self);
  }
  return status;
}

std::string complaint_of(int status, const fs::path& log) {
  if (WIFSIGNALED(status)) return "it ended on signal " + std::to_string(WTERMSIG(status));
  std::ifstream file(log);
  std::string last;
  for (std::string line; std::getline(file, line);) last = line;
  return last;
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::string name = fs::absolute(parent != nullptr && *parent != 0 ? parent : "/tmp") / "inlay-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) npy::throw_system_error("create", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void run_in_fresh_process(const Suite& suite, const Settings& settings, const ScratchFolder& scratch,
                          Recorder& recorder) {
  const fs::path rows = scratch.path() / "rows.json";
  const fs::path log = scratch.path() / "log";
  fs::remove(rows);
  const int status = spawn_self(arguments_for(suite, settings, rows), environment_for(scratch.path()), log);
  if (std::ifstream file{rows}) {
    const Json document = Json::parse(file);
    for (const Json& row : document.at("rows")) recorder.add(row.get<Row>());
  }
  if (status != 0) recorder.fail("a fresh process failed: " + complaint_of(status, log));
}

}  // namespace inlay::cli::bench
