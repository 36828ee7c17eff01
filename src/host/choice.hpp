// Which backend runs a product.
#pragma once

#include "host/placement.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail {

/// What the choice depends on, besides the problem. A reason is null if it does not apply, and otherwise
/// lives as long as the program.
struct Situation {
  const char* no_gpu = nullptr;
  int sm = 0;
  Placement placement;
  bool own_is_faster = false;
  const char* cublas_declined = nullptr;  ///< Why an attempt on cuBLAS has just failed.

  // Loading a library is slow, so these are asked only if the answer matters.
  const char* (*no_nvrtc)() = nullptr;
  const char* (*no_cublas)() = nullptr;

  Names names = {};
};

[[noreturn]] void refuse_backend(Backend demanded, const char* obstacle);

/// For a valid, simplified problem as_staged. Throws a Refusal if the demanded backend cannot run it, or none
/// can.
Report choose_backend(const GemmProblem& problem, const Options& options, const Situation& situation);

}  // namespace inlay::detail
