#include "cli/bench/timing.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

#include "cli/progress.hpp"

namespace inlay::cli::bench {
namespace {

/// Gives up in the end, since threads can be told to spin for ever.
void wait_until_quiet() {
  // Longer than a scheduler tick, at which the time of other running threads is counted.
  constexpr std::chrono::milliseconds window(12);
  constexpr std::clock_t quiet = CLOCKS_PER_SEC / 1000;
  for (int attempt = 0; attempt < 40; ++attempt) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(window);
    if (std::clock() - before < quiet) return;
  }
}

double median_of_series(const Work& work, double seconds) {
  std::vector<double> times;
  const Stopwatch series;
  do {
    const Stopwatch call;
    work();
    times.push_back(call.seconds() * 1e3);
  } while (series.seconds() < seconds);
  return median(std::move(times));
}

/// The milliseconds that this thread spends in a call, on average.
double mean_of_series(const Work& work, double seconds) {
  const auto spent = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
  };
  const double before = spent();
  int calls = 0;
  for (const Stopwatch series; calls == 0 || series.seconds() < seconds; ++calls) work();
  return (spent() - before) / calls;
}

/// Runs a series to warm up, then one twice as long that counts. A long call needs no warming.
double warm_time(double (*series)(const Work&, double), const Work& work, double seconds) {
  const double first = series(work, seconds);
  return first > 1e4 * seconds ? first : series(work, 2 * seconds);
}

std::vector<double> short_turns(double (*series)(const Work&, double), const std::vector<Work>& sequence) {
  std::vector<double> times(sequence.size());
  std::ranges::transform(sequence, times.begin(),
                         [=](const Work& work) { return warm_time(series, work, 0.001); });
  return times;
}

}  // namespace

int Budget::repeats(double milliseconds_each) const {
  if (milliseconds_each * most <= milliseconds) return most;
  return std::max(least, static_cast<int>(milliseconds / milliseconds_each));
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<int> alternate(const std::vector<int>& repeats, Rounds order) {
  const int rounds = *std::max_element(repeats.begin(), repeats.end());
  std::vector<int> turns;
  for (int round = 0; round < rounds; ++round) {
    const auto first = std::ssize(turns);
    for (int i = 0; i < std::ssize(repeats); ++i) {
      if (round * repeats[i] % rounds < repeats[i]) turns.push_back(i);
    }
    if (order == Rounds::mirrored && round % 2 == 1) std::reverse(turns.begin() + first, turns.end());
  }
  return turns;
}

std::vector<double> time_alternately(const Timer& timer, const std::vector<Work>& contenders, Budget budget,
                                     Rounds order) {
  std::vector<int> repeats;
  for (const double estimate : timer(contenders)) repeats.push_back(budget.repeats(estimate));

  const std::vector<int> turns = alternate(repeats, order);
  std::vector<Work> sequence(turns.size());
  std::transform(turns.begin(), turns.end(), sequence.begin(), [&](int turn) { return contenders[turn]; });
  const std::vector<double> times = timer(sequence);

  std::vector<std::vector<double>> samples(contenders.size());
  for (std::size_t step = 0; step < turns.size(); ++step) samples[turns[step]].push_back(times[step]);
  std::vector<double> medians(samples.size());
  std::transform(samples.begin(), samples.end(), medians.begin(), median);
  return medians;
}

std::vector<double> time_on_cpu(const std::vector<Work>& sequence) {
  std::vector<double> times;
  for (const Work& work : sequence) {
    wait_until_quiet();
    times.push_back(warm_time(median_of_series, work, 0.01));
  }
  return times;
}

std::vector<double> time_on_shared_threads(const std::vector<Work>& sequence) {
  return short_turns(median_of_series, sequence);
}

std::vector<double> time_on_this_thread(const std::vector<Work>& sequence) {
  return short_turns(mean_of_series, sequence);
}

}  // namespace inlay::cli::bench
