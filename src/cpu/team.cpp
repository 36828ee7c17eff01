#include "cpu/team.hpp"

#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <inlay/core/integer.hpp>
#include <new>

#include "cpu/environment.hpp"
#include "cpu/kernels.hpp"
#include "cpu/machine.hpp"

namespace inlay::detail::cpu {
namespace {

constexpr i64 page_bytes = 4096;
constexpr i64 huge_page_bytes = 2 << 20;

// Fresh pages cost more than a small product does, so a thread keeps its memory. This state has no
// destructor, which leaves it valid for a product that another object's destructor starts.
thread_local std::byte* kept = nullptr;
thread_local i64 kept_bytes = 0;

void release_memory() {
  std::free(kept);
  kept = nullptr;
  kept_bytes = 0;
}

std::byte* reserve_memory(i64 bytes) {
  if (bytes <= kept_bytes) return kept;
  struct Owner {
    ~Owner() { release_memory(); }
  };
  thread_local const Owner owner;
  release_memory();
  // In a huge page a packed block spreads evenly over the cache's sets, and takes one entry of the TLB.
  const i64 unit = bytes >= huge_page_bytes / 8 ? huge_page_bytes : page_bytes;
  const i64 rounded = round_up(bytes, unit);
  kept = static_cast<std::byte*>(std::aligned_alloc(unit, rounded));
  if (kept == nullptr) throw std::bad_alloc();
#if defined(MADV_HUGEPAGE)
  if (unit == huge_page_bytes) madvise(kept, rounded, MADV_HUGEPAGE);  // only a hint
#endif
  kept_bytes = rounded;
  return kept;
}

// GNU OpenMP waits for ever on the threads that a forked process does not inherit, whoever started them.
std::atomic<bool> threads_lost = false;
thread_local bool forks_among_threads = false;

void before_fork() {
  struct stat tasks {};  // its links are two, and one for each thread
  forks_among_threads = stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink != 3;
}

[[maybe_unused]] const int watching_for_forks =
    pthread_atfork(before_fork, nullptr, [] { threads_lost = threads_lost || forks_among_threads; });

struct Orders {
  decltype(AnyJob::run) run;
  i64 tasks;
  std::byte* workspaces;
  i64 workspace_bytes;
  int workers;
  bool helps;
  Environment environment;
};

/// How many slices at the end of a worker's task are on offer. Between jobs it is never positive.
struct alignas(2 * cache_line) Offer {
  std::atomic<int> slices;
};

constexpr int most_helping_workers = 64;

/// What the workers need to know. If it lay on the caller's stack, every line that they had read would have
/// to be taken back from them in the next call, one after another.
struct alignas(2 * cache_line) Board {
  Orders orders;
  alignas(cache_line) std::array<std::byte, most_job_bytes> job;
  std::array<Offer, most_helping_workers> offers;
  std::atomic<bool> was_helped;  ///< Whether any offer was taken. Between jobs it is false.
};

thread_local Board own_board;

/// Writes only the lines that differ. The others, such as a repeated shape's, stay in the workers' caches.
void post(void* to, const void* from, std::size_t bytes) {
  for (std::size_t at = 0; at < bytes; at += cache_line) {
    std::byte* const line = static_cast<std::byte*>(to) + at;
    const std::byte* const news = static_cast<const std::byte*>(from) + at;
    const std::size_t count = min<std::size_t>(cache_line, bytes - at);
    if (!clears_padding || std::memcmp(line, news, count) != 0) std::memcpy(line, news, count);
  }
}

/// A thread that shares its core can take twice as long as the rest. So a task's last quarter is on offer
/// from its start until its worker gets there. Unless one lags by a quarter, operands stay in their caches.
void work_and_help(Board& board, int rank, std::byte* workspace) {
  constexpr int offered = Slice::whole / 4;
  constexpr int own = Slice::whole - offered;
  constexpr int most_neighbours = 15;  // their offers come in one round of cache misses
  constexpr auto relaxed = std::memory_order_relaxed;
  const int workers = board.orders.workers;
  const auto run = [&](int task, Slice slice) { board.orders.run(board.job.data(), task, slice, workspace); };

  board.offers[rank].slices.store(offered, relaxed);
  run(rank, {0, own});
  const int untaken = board.offers[rank].slices.exchange(0, relaxed);
  if (untaken > 0) run(rank, {own, own + untaken});
  if (untaken < offered) return board.was_helped.store(true, relaxed);

  int other = rank;
  for (int left = min(most_neighbours, workers - 1); left > 0; --left) {
    if (++other == workers) other = 0;
    for (std::atomic<int>& slices = board.offers[other].slices; slices.load(relaxed) > 0;) {
      const int end = own + slices.fetch_sub(1, relaxed);
      if (end > own) run(other, {end - 1, end});
    }
  }
}

void work(Board& board, std::atomic<i64>& claimed) {
  const Orders& orders = board.orders;
  const int workers = min(orders.workers, omp_get_num_threads());
  const int rank = omp_get_thread_num();
  if (rank >= workers) return;
  const Environment own = get_environment();
  set_environment(orders.environment);
  std::byte* const workspace = orders.workspaces + rank * orders.workspace_bytes;
  // A thread starts on the same task in every call, so it may find the operands in its cache.
  if (orders.helps && workers == orders.workers) {
    work_and_help(board, rank, workspace);
  } else {
    for (i64 task = rank; task < orders.tasks;
         task = workers + claimed.fetch_add(1, std::memory_order_relaxed)) {
      orders.run(board.job.data(), task, {}, workspace);
      if (orders.tasks <= workers) break;
    }
  }
  set_environment(own);
}

}  // namespace

int thread_count() {
  if (threads_lost || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return min(omp_get_max_threads(), omp_get_thread_limit());
}

bool run_any_tasks(const AnyJob& job, i64 tasks, const Team& team) {
  if (team.workers <= 1 || threads_lost) {
    std::byte* const workspace = reserve_memory(team.workspace_bytes);
    for (i64 task = 0; task < tasks; ++task) job.run(job.data, task, {}, workspace);
    return false;
  }
  const i64 share = round_up(team.workspace_bytes, page_bytes);
  const bool helps = team.helps && tasks == team.workers && team.workers <= most_helping_workers;
  std::byte* const workspaces = reserve_memory(share * team.workers);
  Orders orders{job.run, tasks, workspaces, share, team.workers, helps, get_environment()};
  clear_padding(orders);
  Board* const board = &own_board;
  post(&board->orders, &orders, sizeof orders);
  post(board->job.data(), job.data, job.bytes);
  const std::size_t posted_bytes = offsetof(Board, job) + job.bytes;
  alignas(cache_line) std::atomic<i64> claimed = 0;

  // The team keeps its full size when few work, since GNU OpenMP ends the threads that a region leaves out.
#pragma omp parallel num_threads(team.size) firstprivate(board, posted_bytes)
  {
    // Lines that have changed are in the caller's cache, and would otherwise come one after another.
    for (std::size_t at = 0; at < posted_bytes; at += cache_line) {
      __builtin_prefetch(reinterpret_cast<const char*>(board) + at);
    }
    work(*board, claimed);
  }
  return helps && board->was_helped.exchange(false, std::memory_order_relaxed);
}

}  // namespace inlay::detail::cpu
