// Timing several pieces of work against each other.
#pragma once

#include <functional>
#include <vector>

namespace inlay::cli::bench {

using Work = std::function<void()>;

/// Runs the pieces in order, and returns the milliseconds of each.
using Timer = std::function<std::vector<double>(const std::vector<Work>&)>;

/// A piece of work is repeated until it has taken `milliseconds` in all, within these limits.
struct Budget {
  double milliseconds;
  int least;
  int most;

  int repeats(double milliseconds_each) const;
};

/// Of at least one value.
double median(std::vector<double> values);

/// Whether every second round runs backwards. On a GPU at its power limit, what ran before changes a time.
enum class Rounds { alike, mirrored };

/// Whose turn it is at each step. Contender i has repeats[i] turns, spread evenly among the others'.
std::vector<int> alternate(const std::vector<int>& repeats, Rounds order = Rounds::alike);

/// The median milliseconds of each contender. A first round, which does not count, sets their repeats.
std::vector<double> time_alternately(const Timer& timer, const std::vector<Work>& contenders, Budget budget,
                                     Rounds order = Rounds::alike);

/// A Timer for threaded work on the CPU. Idle threads spin for a while after a call, on the cores that the
/// next contender needs. So each piece waits until the process is quiet, runs to wake its own threads, and
/// is then timed as the median of a short series.
std::vector<double> time_on_cpu(const std::vector<Work>& sequence);

/// For contenders that run on the same threads. They need not wait, so their turns are shorter.
std::vector<double> time_on_shared_threads(const std::vector<Work>& sequence);

/// For contenders that use no other thread. It counts CPU time, which leaves out other programs' turns.
std::vector<double> time_on_this_thread(const std::vector<Work>& sequence);

}  // namespace inlay::cli::bench
