// The host solvers on Inlay's own GPU kernels.
#pragma once

#include "cuda/device.hpp"
#include "inlay/host/solve_problem.hpp"

namespace inlay::detail {

/// Enqueues any validated problem in device memory that has items and rows. The device's context must be
/// current. Only a large `inverse` borrows memory, and throws Refusal if it cannot have one item's worth.
void own_solve(const SolveProblem& given, cuda::Device& device, cuda::StreamHandle stream,
               std::size_t workspace_limit);

}  // namespace inlay::detail
