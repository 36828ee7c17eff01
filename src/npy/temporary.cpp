#include "npy/temporary.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <utility>
#include "text/text.hpp"

namespace inlay::npy {
namespace {

/// The names that a fatal signal must remove.
std::array<std::atomic<const char*>, 16> live_names;

void remove_and_die(int signal) {
  for (const auto& slot : live_names) {
    if (const char* name = slot.load()) unlink(name);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void swap_live_name(const char* from, const char* to) {
  for (auto& slot : live_names) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

std::string path_through_proc(const Descriptor& descriptor) {
  return detail::text("/proc/self/fd/{}", descriptor.number());
}

}  // namespace

void remove_temporaries_on_signals() {
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU,
                           SIGXFSZ, SIGABRT, SIGSEGV, SIGBUS}) {
    struct sigaction current {};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_DFL) {
      std::signal(signal, remove_and_die);
    }
  }
}

template <class Create>
bool Temporary::take_name(Create create) {
  static std::atomic<unsigned> counter;
  while (true) {
    name_ = target_.parent_path() / detail::text(".inlay-{}-{}.tmp", getpid(), counter++);
    swap_live_name(nullptr, name_.c_str());
    if (create(name_.c_str())) return true;
    forget_name();
    if (errno != EEXIST) return false;
  }
}

void Temporary::forget_name() {
  swap_live_name(name_.c_str(), nullptr);
  name_.clear();
}

Temporary::Temporary(std::filesystem::path target, Naming naming) : target_(std::move(target)) {
  constexpr mode_t mode = 0666;
  if (naming == Naming::late) {
    const auto folder = target_.has_parent_path() ? target_.parent_path() : ".";
    descriptor_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode));
    if (descriptor_.is_open() && access(path_through_proc(descriptor_).c_str(), F_OK) == 0) return;
    descriptor_.close();
  }
  take_name([&](const char* name) {
    descriptor_ = Descriptor(open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode));
    return descriptor_.is_open();
  });
}

Temporary::~Temporary() {
  if (name_.empty()) return;
  unlink(name_.c_str());
  forget_name();
}

bool Temporary::replace_target() {
  if (fdatasync(descriptor_.number()) != 0 && errno != EINVAL) return false;
  const auto link = [&](const char* name) {
    return linkat(AT_FDCWD, path_through_proc(descriptor_).c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
  };
  if (name_.empty() && !take_name(link)) return false;
  if (!descriptor_.close() || std::rename(name_.c_str(), target_.c_str()) != 0) return false;
  forget_name();
  return true;
}

}  // namespace inlay::npy
