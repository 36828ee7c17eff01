// Which kernel solves a batch of systems, and how its threads and shared memory are arranged.
#pragma once

#include "cuda/device.hpp"
#include "host/own/signature.hpp"
#include "inlay/host/solve_problem.hpp"

namespace inlay::detail {

/// What a solver's kernel is specialised to. It has no padding, so it can be hashed as bytes.
struct SolveSignature {
  Solver routine;
  int is_lower;
  int is_unit;
  int has_floor;
  OperandSignature a;
  OperandSignature pivots;
  OperandSignature b;
  int is_staged =
      1;  ///< Whether items go to shared memory. If not, any of the next four may be 0 for unknown.
  int n = 0;
  int sides = 0;  ///< The columns of b.
  int a_leading = 0;
  int b_leading = 0;
  int team = 0;   ///< The threads that share an item.
  int count = 1;  ///< The items that a block takes.
};

struct SolvePlan {
  std::string instantiation;
  int shared_bytes = 0;
};

/// The problem, with fixed values for the strides and flags that cannot matter.
SolveProblem canonical(const SolveProblem& problem);

/// `problem` is canonical. The result does not depend on the batch's size, and so neither do an item's bits.
SolveSignature solve_signature(const SolveProblem& problem, const cuda::DeviceFacts& facts);

/// The two kinds of kernel that it chooses between. A staged one may not fit.
SolveSignature staged_signature(const SolveProblem& problem);
SolveSignature direct_signature(const SolveProblem& problem);

SolvePlan plan_solve(const SolveSignature& signature);

/// As own_solve, for a canonical problem.
void launch_solve(const SolveSignature& signature, const SolveProblem& problem, cuda::Device& device,
                  cuda::StreamHandle stream, std::size_t workspace_limit);

}  // namespace inlay::detail
