// Which backend runs a call.
#pragma once

#include "host/placement.hpp"
#include "inlay/host/context.hpp"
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

/// For a valid, simplified problem, as_staged if there is a GPU. Throws a Refusal if the demanded backend
/// cannot run it, or none can.
Report choose_backend(const GemmProblem& problem, const Options& options, const Situation& situation);

/// What the choice for a solver depends on.
struct SolverSituation {
  const char* no_gpu = nullptr;
  const char* (*no_nvrtc)() = nullptr;
  const char* in_device_memory = nullptr;  ///< The name of an operand that is, or null.
  bool all_on_host = false;
  bool exceeds_workspace = false;
  double multiplications = 0;
};

/// The same for a solver, whose demanded backend is not cuBLAS.
Report choose_solver_backend(Backend backend, const SolverSituation& situation);

/// For a valid call with nothing to write.
Report report_no_work(Backend backend, const Context& context);

}  // namespace inlay::detail
