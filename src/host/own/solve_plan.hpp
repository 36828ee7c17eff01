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
  int n;      ///< Or, if the items stay in global memory, the negative of a power of two that divides it.
  int sides;  ///< The columns of b, if it is staged.
  int team;   ///< The threads that share an item.
  int count;  ///< The items that a block takes.

  bool is_staged() const { return n > 0; }
};

struct SolvePlan {
  std::string instantiation;
  int shared_bytes = 0;
};

/// The problem, with fixed values for the strides and flags that cannot matter.
SolveProblem canonical(const SolveProblem& problem);

/// `problem` is canonical. The result does not depend on the batch's size, and so neither do an item's bits.
SolveSignature solve_signature(const SolveProblem& problem, const cuda::DeviceFacts& facts);

SolvePlan plan_solve(const SolveSignature& signature);

/// As own_solve, for a canonical problem.
void launch_solve(const SolveSignature& signature, const SolveProblem& problem, cuda::Device& device,
                  cuda::StreamHandle stream, std::size_t workspace_limit);

}  // namespace inlay::detail
