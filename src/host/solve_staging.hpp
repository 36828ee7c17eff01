// Runs a solver with operands in host memory on a GPU, a piece at a time.
#pragma once

#include <functional>

#include "cuda/device.hpp"
#include "host/solve_arguments.hpp"

namespace inlay::detail {

/// Enqueues a problem in device memory. It may borrow `spare_bytes`.
using PieceSolver = std::function<void(const SolveProblem&, std::size_t spare_bytes)>;

/// The least workspace for `problem`, which is the reduced form of `arguments`: one item, with one right-hand
/// side.
std::size_t least_workspace(const SolveProblem& problem, const SolveArguments& arguments);

/// With the device's context current. Borrows at most `limit` bytes of device memory, and returns when the
/// outputs are complete.
void stage_solve(const SolveProblem& problem, const SolveArguments& arguments, std::size_t limit,
                 cuda::Device& device, cuda::StreamHandle stream, const PieceSolver& solve);

}  // namespace inlay::detail
