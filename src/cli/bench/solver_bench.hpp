// The method of the suite `solvers`, for any callable that solves a problem.
#pragma once

#include <optional>

#include "cli/bench/solver_peer.hpp"
#include "cli/bench/systems.hpp"

namespace inlay::cli::bench {

/// Enqueues the problem in the stream of the bench's GPU.
using Solve = std::function<void(const SolveProblem&)>;

enum class WithPeer { no, yes };

/// Its memory grows to what the largest batch needs, and is reused.
class SolverBench {
 public:
  struct Trial {
    Systems systems;
    Solve solve;
  };

  const Gpu& gpu() const { return gpu_; }

  /// Runs each once, on all cores and on meaningless data, so that their kernels compile side by side.
  void warm_up(const std::vector<Trial>& trials);

  /// Puts the inputs on the device, for any number of calls of `measure`.
  void prepare(const Systems& systems);

  /// Times `solve` on the prepared inputs, and checks what it wrote. The row's backend is "inlay".
  Row measure(const Solve& solve, WithPeer with_peer = WithPeer::yes);

 private:
  struct Side {
    cuda::Buffer a;
    cuda::Buffer b;
    cuda::Buffer pivots;
    cuda::Buffer info;

    Addresses addresses() const { return {a.data(), b.data(), pivots.data(), info.data()}; }
  };

  void reserve(Side& side, const Systems& systems) const;
  void reset(const Side& side) const;
  void restore(const Side& side) const;
  void copy(i64 bytes) const;
  Accuracy accuracy(const Side& side, const Systems& systems) const;
  Variant best_peer(const Systems& systems);

  Gpu gpu_;
  SolverPeer peer_{gpu_};
  Systems systems_{};
  std::optional<DistinctItems> distinct_;
  Side inputs_;
  Side ours_;
  Side theirs_;
  cuda::Buffer spare_;  ///< Its first half is copied to its second.
};

}  // namespace inlay::cli::bench
