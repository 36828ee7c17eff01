// cuSOLVER's and cuBLAS's batched solvers, loaded at run time.
#pragma once

#include <memory>

#include "cli/bench/gpu.hpp"
#include "cli/bench/peer.hpp"
#include "inlay/host/solve_problem.hpp"

namespace inlay::cli::bench {

class SolverPeer {
 public:
  explicit SolverPeer(const Gpu& gpu) : gpu_(gpu) {}

  /// The ways to run a tight column-major problem of `Systems` in the GPU's stream. They hold until the next
  /// call, since they share the arrays of pointers that it builds. A missing library is an Error.
  std::vector<Variant> variants(const detail::SolveProblem& problem);

 private:
  const Gpu& gpu_;
  std::shared_ptr<void> blas_;
  std::shared_ptr<void> solver_;
  cuda::Buffer pointers_;
};

}  // namespace inlay::cli::bench
