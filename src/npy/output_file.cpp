#include "npy/output_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <utility>

#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::npy {
namespace {

namespace fs = std::filesystem;

bool is_own_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) && fs::equivalent(path.parent_path(), "/proc/self/fd", ignored);
}

/// Follows symbolic links, even to a file that does not exist yet, but stops at one of our own descriptors.
fs::path resolve(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !is_own_descriptor(path); ++links) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / next;
  }
  return path;
}

/// Shares the descriptor's position, so that `>>` appends.
Descriptor duplicate_for_writing(int number) {
  if ((fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY) return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, 3));
  errno = EBADF;
  return Descriptor();
}

void copy_ownership(const struct stat& from, int to) {
  // Only root may give a file away, and some file systems have no permissions: neither stops the output.
  if (fchown(to, from.st_uid, from.st_gid) != 0)
    std::ignore = fchown(to, static_cast<uid_t>(-1), from.st_gid);
  std::ignore = fchmod(to, from.st_mode & 0777);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  struct stat existing {};
  const bool exists = stat(path_.c_str(), &existing) == 0;
  if (!exists && (errno != ENOENT || !fs::path(path_).has_filename())) throw_system_error("write", path_);

  const fs::path target = resolve(path_);
  if (is_own_descriptor(target)) {
    direct_ = duplicate_for_writing(std::atoi(target.filename().c_str()));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    direct_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY));
  } else {
    // Renaming would succeed over a write-protected file.
    if (exists && faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) != 0)
      throw_system_error("write", path_);
    temporary_.emplace(target);
    if (exists && number() < 0) throw_system_error("create a file beside", path_);
    if (exists) copy_ownership(existing, number());
  }
  if (number() < 0) throw_system_error("write", path_);
}

void OutputFile::reserve(std::int64_t bytes) {
  if (!temporary_ || bytes == 0) return;
  const auto refuse = [&](const std::string& cause) {
    throw Error(detail::text("cannot write {} bytes to {}: {}", bytes, quote(path_), cause));
  };
  const auto needed = static_cast<std::uint64_t>(bytes);
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && needed > limit.rlim_cur) {
    refuse(detail::text("the file size limit is {} bytes", limit.rlim_cur));
  }
  // Asked first, because a hopeless fallocate fills the disk for everyone before it fails. A file system that
  // reports no blocks at all does not know its size.
  if (struct statvfs disk{}; fstatvfs(number(), &disk) == 0 && disk.f_blocks > 0) {
    const std::uint64_t free = (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) * disk.f_frsize;
    if (needed > free) refuse(detail::text("the disk has {} bytes free", free));
  }
  if (fallocate(number(), 0, 0, bytes) != 0 && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)) {
    refuse(std::strerror(errno));
  }
}

void OutputFile::write(const void* data, std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = ::write(number(), static_cast<const char*>(data) + done, bytes - done);
    if (count < 0 && errno != EINTR) throw_system_error("write", path_);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  written_ += static_cast<std::int64_t>(bytes);
}

void OutputFile::commit() {
  const bool done =
      temporary_ ? ftruncate(number(), written_) == 0 && temporary_->replace_target() : direct_.close();
  if (!done) throw_system_error("write", path_);
}

bool OutputFile::is_standard_output() const {
  struct stat ours {};
  struct stat standard {};
  return fstat(direct_.number(), &ours) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
         ours.st_dev == standard.st_dev && ours.st_ino == standard.st_ino &&
         (!S_ISCHR(ours.st_mode) || isatty(STDOUT_FILENO) != 0);
}

}  // namespace inlay::npy
