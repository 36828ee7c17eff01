// Passes over a batch, for front ends whose solvers leave their inputs alone. With a context that has a GPU
// the operands are in its memory, and the work is only enqueued. Otherwise they are in host memory.
#pragma once

#include "cuda/device.hpp"
#include "inlay/host/context.hpp"
#include "inlay/host/operand.hpp"
#include "inlay/kernels/arguments.hpp"

namespace inlay::detail {

// Operands are strided and not empty, and hold int32 or a solver's type. An input's batch stride may be 0.
// An `info` is 1 × 1 for each item.

/// Copies `part` of each item, and zeroes the rest of `to`, whose items are tight and row-major.
void copy_items(const Context& context, const Operand& from, const Operand& to, Needed part = Needed::all);

/// Sets each info to the 1-based place of the first zero on the diagonal, or to 0.
void find_zero_pivots(const Context& context, const Operand& a, const Operand& info);

/// Fills the items whose info is not 0 with NaN. If there is one, and `flag` is not null, it becomes 1.
void void_failures(const Context& context, const Operand& info, const Operand& x, int* flag);

/// The part for the CPU...
void run_item_pass(ItemPass pass, Type type, const ItemPassArguments& x);
/// ...and for the GPU, whose context is current.
void own_item_pass(ItemPass pass, Type type, const ItemPassArguments& arguments, cuda::Device& device,
                   cuda::StreamHandle stream);

}  // namespace inlay::detail
