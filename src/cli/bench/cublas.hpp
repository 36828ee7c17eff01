// cuBLAS and cuBLASLt as peers, called as their own users call them.
#pragma once

#include <memory>
#include <vector>

#include "cli/bench/gpu.hpp"
#include "cli/bench/peer.hpp"

namespace inlay::cli::bench {

/// Works in the Gpu's stream, with a workspace of 64 MiB. What it returns must not outlive it.
class Cublas {
 public:
  /// Throws Error if either library cannot be used.
  explicit Cublas(const Gpu& gpu);

  /// cublasGemmStridedBatchedEx and cuBLASLt's first eight heuristics, for a tight problem of one
  /// floating-point type; and for a batch that is larger than a grid, each of them in chunks too.
  std::vector<Variant> variants(const GemmProblem& problem, Precision precision) const;

  /// The same for one product of any Element, whose a and b lie `next_offset()` bytes further on at each
  /// call. With a bias, only cuBLASLt's RELU_BIAS epilogue. fp8 sums are not in the fast mode.
  std::vector<Variant> single_variants(const GemmProblem& problem, Precision precision,
                                       const std::function<i64()>& next_offset) const;

  /// One call of cublasSgemmStridedBatched, with its arguments worked out beforehand.
  Work sgemm_strided_batched(const GemmProblem& problem) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace inlay::cli::bench
