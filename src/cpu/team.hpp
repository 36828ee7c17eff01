// Runs tasks on OpenMP's threads, each with a workspace.
#pragma once

#include <cstddef>
#include <inlay/core/traits.hpp>

namespace inlay::detail::cpu {

class Job {
 public:
  virtual void run(i64 task, std::byte* workspace) const noexcept = 0;

 protected:
  ~Job() = default;
};

struct Team {
  int size;     ///< The threads to ask OpenMP for. It may give fewer.
  int workers;  ///< How many of them take tasks.
  i64 workspace_bytes;
  std::size_t job_bytes = 0;  ///< How much of the job each worker fetches before it starts.
};

/// Runs tasks 0 to `tasks` − 1 once each, in the caller's floating-point environment. Workspaces are aligned
/// to a cache line, allocated before any task starts, and kept for the calling thread's next job.
void run_tasks(const Job& job, i64 tasks, const Team& team);

}  // namespace inlay::detail::cpu
