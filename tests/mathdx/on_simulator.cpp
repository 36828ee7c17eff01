// The fake compiler's code is source, which the host compiler builds for the simulator.
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <inlay/launch.cuh>
#include <set>

#include "mathdx/program.hpp"

namespace inlay::test {
namespace {

void run_program(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, pointers[0], nullptr, nullptr, pointers.data(), environ) == 0)
    waitpid(child, &status, 0);
  if (status != 0) throw std::runtime_error(words[0] + " failed");
}

/// The codes as one file, which saves reading the headers again: what two of them define is kept once.
std::string united(const std::vector<std::string>& codes) {
  std::string source;
  std::set<std::string> seen;
  for (const std::string& code : codes) {
    for (std::size_t at = 0; at < code.size();) {
      const bool is_function = code.compare(at, 10, "__device__") == 0;
      const std::size_t end = is_function ? code.find("}\n}\n", at) + 4 : code.find('\n', at) + 1;
      const std::string piece = code.substr(at, end - at);
      if (!(is_function || piece.starts_with("struct")) || seen.insert(piece).second) source += piece;
      at = end;
    }
  }
  return source;
}

}  // namespace

struct Machine::State {
  State() {
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  }
  ~State() { std::filesystem::remove_all(folder); }

  std::string folder = testing::TempDir() + "inlay-mathdx-XXXXXX";
  void* library = nullptr;
  std::vector<std::unique_ptr<void, decltype(&std::free)>> buffers;
};

const char* Machine::obstacle() { return nullptr; }

Machine::Machine(const std::string& source, const std::vector<std::string>& codes)
    : state_(std::make_unique<State>()) {
  const auto path = [&](const char* name) { return state_->folder + "/" + name; };
  std::ofstream(path("kernels.cpp"))
      << "#include <inlay/ptx/shared.cuh>\n"
         "inline char* shared_bytes() { return inlay::dynamic_shared<char>(); }\n"
      << source;
  std::ofstream(path("functions.cpp")) << "#include <new>\n" << united(codes);
  run_program({INLAY_HOST_COMPILER, "-std=c++17", "-shared", "-fPIC", "-fsanitize=address",
               "-fno-strict-aliasing", "-DINLAY_SIMULATED", "-Iinclude", "-include", "inlay/sim/builtins.hpp",
               path("kernels.cpp"), path("functions.cpp"), "-o", path("all.so")});
  state_->library = dlopen(path("all.so").c_str(), RTLD_NOW);
  if (state_->library == nullptr) throw std::runtime_error(dlerror());
}

Machine::~Machine() = default;

void* Machine::upload(const void* bytes, std::size_t size) {
  void* data = nullptr;
  if (posix_memalign(&data, 256, size) != 0) throw std::bad_alloc();
  state_->buffers.emplace_back(data, &std::free);
  return size == 0 ? data : std::memcpy(data, bytes, size);
}

void Machine::download(void* to, const void* from, std::size_t size) { std::memcpy(to, from, size); }

void Machine::launch(const std::string& kernel, const Geometry& geometry, const Arguments& arguments) {
  const auto [grid, block, shared_bytes] = geometry;
  auto* entry = reinterpret_cast<void (*)(Arguments)>(dlsym(state_->library, kernel.c_str()));
  ASSERT_NE(entry, nullptr) << kernel;
  inlay::launch(
      entry,
      {{grid[0], grid[1], grid[2]}, {block[0], block[1], block[2]}, static_cast<std::size_t>(shared_bytes)},
      arguments);
}

INSTANTIATE_TEST_SUITE_P(Simulator, Generated, testing::Values(Goal::run),
                         [](const auto&) { return "Runs"; });

}  // namespace inlay::test
