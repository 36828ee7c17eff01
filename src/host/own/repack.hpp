// Copies of inputs that TMA or wgmma cannot take as they are.
#pragma once

#include "host/own/signature.hpp"
#include "host/own/workspace.hpp"

namespace inlay::detail {

bool suits_tma(const Operand& input);

/// Replaces the inputs that keep a canonical product off wgmma, where it has the work to pay for that and
/// there is memory for all of them.
void repack_inputs(GemmProblem& problem, Precision precision, Workspace& workspace);

/// The same with no memory behind the copies. Returns the microseconds that they would take on an H100.
double imagine_repacked(GemmProblem& problem, Precision precision, int sm);

}  // namespace inlay::detail
