// Runs tasks on OpenMP's threads, each with a workspace.
#pragma once

#include <cstddef>
#include <inlay/core/traits.hpp>
#include <type_traits>

namespace inlay::detail::cpu {

struct Team {
  int size;     ///< The threads to ask OpenMP for. It may give fewer.
  int workers;  ///< How many of them take tasks.
  i64 workspace_bytes;
  bool helps = false;  ///< With one task for each worker, whether others may take slices of a slow one's.
};

/// Decides which of a caller's jobs help. Among equally fast workers, helping only moves operands between
/// caches. So it stops after a job that needed none, and is tried again once in a `period`.
class HelpPolicy {
 public:
  static constexpr unsigned period = 17;  ///< A prime, so that each job of a short cycle gets its turn.

  bool helps() const { return unhelped_ % period == 0; }
  void record(bool was_helped) { unhelped_ = was_helped ? 0 : unhelped_ + 1; }

 private:
  unsigned unhelped_ = 0;
};

/// Part of a task, in sixteenths. It is the whole unless the team helps. Then a task's slices may run at the
/// same time, each in its thread's workspace.
struct Slice {
  static constexpr int whole = 16;
  int first = 0;
  int end = whole;
};

inline constexpr std::size_t most_job_bytes = 2048;

#if __has_builtin(__builtin_clear_padding)
inline constexpr bool clears_padding = true;
void clear_padding(auto& x) { __builtin_clear_padding(&x); }
#else
inline constexpr bool clears_padding = false;
void clear_padding(auto& /*x*/) {}
#endif

/// A job of any type.
struct AnyJob {
  void (*run)(const void* job, i64 task, Slice slice, std::byte* workspace) noexcept;
  const void* data;
  std::size_t bytes;
};

bool run_any_tasks(const AnyJob& job, i64 tasks, const Team& team);

/// Calls `job.run(task, slice, workspace)` for tasks 0 to `tasks` − 1, in the caller's floating-point
/// environment. Workers read a copy of the job. Workspaces are aligned to a cache line, allocated before any
/// task starts, and kept for the calling thread's next job. Returns whether any worker was helped.
template <class Job>
bool run_tasks(Job& job, i64 tasks, const Team& team) {
  static_assert(std::is_trivially_copyable_v<Job> && sizeof(Job) <= most_job_bytes);
  if (team.workers > 1) clear_padding(job);  // its bytes are compared with the last job's
  const auto run = [](const void* copy, i64 task, Slice slice, std::byte* workspace) noexcept {
    static_cast<const Job*>(copy)->run(task, slice, workspace);
  };
  return run_any_tasks({run, &job, sizeof job}, tasks, team);
}

}  // namespace inlay::detail::cpu
