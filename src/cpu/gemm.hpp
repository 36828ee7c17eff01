// Matrix products on the CPU.
#pragma once

#include <inlay/host/operand.hpp>
#include <inlay/host/options.hpp>

#include "cpu/machine.hpp"

namespace inlay::detail::cpu {

/// Computes a validated problem in host memory. The bits depend on the instruction set, but only a NaN's
/// depend on the threads or on an item's place in its batch. Any thread may call it at any time.
/// Throws, before it writes anything, Error for a bad INLAY_CPU_ISA and std::bad_alloc.
void gemm(const GemmProblem& problem, Precision precision);

/// The same with a given instruction set, on at most `threads` threads. Throws Error if the CPU lacks the
/// set.
void gemm(const GemmProblem& problem, Precision precision, Isa isa, int threads);

}  // namespace inlay::detail::cpu
