// The operands of a solver's call: their checks, their places in memory, and the problem that they pose.
#pragma once

#include <array>

#include "host/placement.hpp"
#include "inlay/host/solve_problem.hpp"

namespace inlay::detail {

/// An operand in the caller's shape. One that the routine lacks is empty.
struct SolveArgument {
  const char* name;
  Operand operand;
  bool is_written;
  Place place = {};  ///< An empty operand counts as being on the GPU already.
};

/// a, pivots, b and info.
using SolveArguments = std::array<SolveArgument, 4>;

/// "potrf", "getrs_transposed" and so on.
const char* name_of(Solver routine);

/// Checks everything that can be seen without reading an array of pointers.
SolveArguments validated(const SolveCall& call, const Options& options);

// These are as for a product.
void locate(SolveArguments& arguments, int device, bool capturing = false);
void inspect_arrays(SolveArguments& arguments, int device, bool read_managed);

bool touches_host(const SolveArguments& arguments);

/// The name of the first operand whose elements are in this kind of memory, or null.
const char* first_in(MemoryKind kind, const SolveArguments& arguments);

/// The call in the form that backends take. Beyond what SolveProblem says: only a complex b is ever
/// conjugated; a repeated factor has a batch of 1; a batch of 1 has a batch stride of 0; posv and gesv
/// have at least one right-hand side; and a problem of order 0 is a potrf with a null `a`.
SolveProblem reduced(const SolveCall& call, const SolveArguments& arguments);

}  // namespace inlay::detail
