#include "cli/progress.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include "text/text.hpp"

namespace inlay::cli {
namespace {

constexpr const char* erase_line = "\r\033[K";

double initial_delay() {
  const char* text = std::getenv("INLAY_PROGRESS_DELAY");
  if (text == nullptr) return 1;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  return end != text && *end == '\0' ? seconds : 1;
}

}  // namespace

Progress::Progress(std::string label, double total)
    : label_(std::move(label)),
      total_(total),
      next_report_(initial_delay()),
      terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::advance(double work) {
  done_ += work;
  const double now = stopwatch_.seconds();
  if (now < next_report_ || done_ <= 0 || done_ >= total_) return;
  next_report_ = now + (terminal_ ? 0.1 : 5);
  const std::string line =
      detail::text("{}: {:.0f}%, about {:.0f} s left", label_, std::floor(100 * done_ / total_),
                   std::ceil(now * (total_ - done_) / done_));
  std::fputs((terminal_ ? erase_line + line : line + '\n').c_str(), stderr);
  drawn_ = terminal_;
}

void Progress::erase() {
  if (std::exchange(drawn_, false)) std::fputs(erase_line, stderr);
}

}  // namespace inlay::cli
