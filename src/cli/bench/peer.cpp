#include "cli/bench/peer.hpp"

#include <algorithm>
#include <limits>

namespace inlay::cli::bench {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// The variant's time, or `never` if it is refused or has no hope of beating `rival` milliseconds.
double try_out(const Variant& variant, i64 batch, double rival, const Timer& timer, const Work& poison) {
  constexpr double hopeless = 1.5;
  const i64 probe = std::min(batch, grid_items);
  if (!variant.try_run(probe)) return never;
  const double probe_ms = timer({[&] { variant.run(probe); }})[0];
  if (probe_ms * static_cast<double>(batch) / static_cast<double>(probe) > hopeless * rival) return never;

  poison();
  // A library may choose another kernel for the whole batch, and must load it outside the timer.
  if (!variant.try_run(batch)) return never;
  const Work whole = [&] { variant.run(batch); };
  std::vector<double> times = timer({whole});
  const int more = Budget{.milliseconds = 5, .least = 0, .most = 4}.repeats(times[0]);
  for (const double time : timer(std::vector<Work>(more, whole))) times.push_back(time);
  return median(times);
}

}  // namespace

void Variant::run(i64 items) const {
  if (!try_run(items)) throw Error(library + " refuses a call that it took before");
}

Variant in_chunks(std::string library, std::string note, i64 batch, i64 chunk,
                  std::function<bool(i64 first, i64 count)> call) {
  if (chunk < batch) note += ", chunks of " + std::to_string(chunk);
  return {std::move(library), std::move(note), [chunk, call = std::move(call)](i64 items) {
            for (i64 first = 0; first < items; first += chunk) {
              if (!call(first, std::min(chunk, items - first))) return false;
            }
            return true;
          }};
}

std::optional<Variant> best_variant(const std::vector<Variant>& variants, i64 batch, const Timer& timer,
                                    const Work& poison_output, const std::function<bool()>& output_is_right) {
  std::optional<Variant> best;
  double best_ms = never;
  for (const Variant& variant : variants) {
    try {
      const double ms = try_out(variant, batch, best_ms, timer, poison_output);
      if (ms >= best_ms || !output_is_right()) continue;
      best = variant;
      best_ms = ms;
    } catch (const Error& error) {
      throw Error("while trying " + variant.library + " (" + variant.note + "): " + error.what());
    }
  }
  return best;
}

std::optional<Variant> race(std::vector<Variant> variants, const Timer& timer, Budget budget,
                            const Work& poison_output, const std::function<bool()>& output_is_right) {
  constexpr double hopeless = 1.25;
  const auto work_of = [](const Variant& variant) { return [&variant] { variant.run(1); }; };
  std::erase_if(variants, [](const Variant& variant) { return !variant.try_run(1); });
  while (!variants.empty()) {
    std::vector<Work> all(variants.size());
    std::ranges::transform(variants, all.begin(), work_of);
    const std::vector<double> first_ms = timer(all);

    std::vector<std::size_t> close;
    std::vector<Work> contenders;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (first_ms[i] > hopeless * std::ranges::min(first_ms)) continue;
      close.push_back(i);
      contenders.push_back(all[i]);
    }
    std::size_t best = close[0];
    if (close.size() > 1) {
      const std::vector<double> ms = time_alternately(timer, contenders, budget, Rounds::mirrored);
      best = close[std::ranges::min_element(ms) - ms.begin()];
    }
    poison_output();
    all[best]();
    if (output_is_right()) return variants[best];
    variants.erase(variants.begin() + static_cast<std::ptrdiff_t>(best));
  }
  return {};
}

}  // namespace inlay::cli::bench
