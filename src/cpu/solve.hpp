// Factorizations and linear systems on the CPU.
#pragma once

#include <inlay/host/solve_problem.hpp>

namespace inlay::detail::cpu {

/// Computes a validated problem in host memory, whose batch is not empty and whose `a` is not conjugated. An
/// item's bits depend on neither its layout, its place in the batch, nor the threads. Throws std::bad_alloc
/// before it writes anything.
void solve(const SolveProblem& problem);

}  // namespace inlay::detail::cpu
