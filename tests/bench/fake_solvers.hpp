// Adds events, and the batched solvers of cuBLAS and cuSOLVER, to the fake machine of the host tests.
#pragma once

#include "host/fake/machine.hpp"
#include "inlay/host/solve_problem.hpp"

namespace inlay::fake {

/// Makes Inlay load this library as its driver, its cuBLAS and its cuSOLVER.
void install_solvers();

/// Enqueues a textbook solution of a tight problem on the device, which takes so long on the events' clock.
/// Nothing else takes any time. The libraries' calls take 3 ms each.
void solve(CUstream_st* stream, const detail::SolveProblem& problem, double milliseconds);

}  // namespace inlay::fake
