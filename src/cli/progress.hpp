// Progress on stderr, for work that turns out to be long.
#pragma once

#include <chrono>
#include <string>

namespace inlay::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Silent for its first second, or INLAY_PROGRESS_DELAY seconds. After that a terminal gets one line that is
/// redrawn and finally erased, and anything else gets a new line every five seconds.
class Progress {
 public:
  /// `total` is in any unit of work.
  Progress(std::string label, double total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { erase(); }

  void advance(double work = 1);

  /// Takes the line off a terminal, so that something else can be printed. The next advance redraws it.
  void erase();

 private:
  std::string label_;
  double total_;
  double done_ = 0;
  double next_report_;
  bool terminal_;
  bool drawn_ = false;
  Stopwatch stopwatch_;
};

}  // namespace inlay::cli
