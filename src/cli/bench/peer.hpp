// Finds a peer's best showing among the ways in which it can run a batch.
#pragma once

#include <optional>
#include <string>

#include "cli/bench/product.hpp"
#include "cli/bench/timing.hpp"

namespace inlay::cli::bench {

/// One way to run a batch.
struct Variant {
  std::string library;
  std::string note;
  /// Enqueues the first `items` items. False if the library refuses.
  std::function<bool(i64 items)> try_run;

  /// A refusal is an Error.
  void run(i64 items) const;
};

/// Few enough items for any dimension of a grid, and a multiple of 256, so that every chunk is as well
/// aligned as the first.
inline constexpr i64 grid_items = 65'280;

/// A variant that gives `call` at most `chunk` items at a time.
Variant in_chunks(std::string library, std::string note, i64 batch, i64 chunk,
                  std::function<bool(i64 first, i64 count)> call);

/// The fastest variant whose result is right, if any is. One that is far behind on the first items is not
/// run on the rest, so the likely winners should come first.
std::optional<Variant> best_variant(const std::vector<Variant>& variants, i64 batch, const Timer& timer,
                                    const Work& poison_output, const std::function<bool()>& output_is_right);

/// The same for a single product, where the variants are close and the GPU's clock drifts. Each is tried
/// once, and those near the best then take turns within `budget`.
std::optional<Variant> race(std::vector<Variant> variants, const Timer& timer, Budget budget,
                            const Work& poison_output, const std::function<bool()>& output_is_right);

}  // namespace inlay::cli::bench
