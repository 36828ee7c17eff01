// What is done with a product's sums: in the kernel that makes them, or in a pass of its own.
#pragma once

#include <string>

#include "host/own/signature.hpp"
#include "host/own/workspace.hpp"

namespace inlay::detail {

/// The arguments of a Finish.
struct FinishSignature {
  Addend addend = Addend::nothing;
  Activation activation = Activation::none;
  Type bias;
  short bias_is_tight = 0;  // a bool would leave padding

  std::string source() const;
};

FinishSignature finish_signature(const GemmProblem& problem);
FinishArguments finish_arguments(const GemmProblem& problem, Type sum);

/// Adds up each item's parts, which are row-major with lines padded to 16 bytes, and finishes them into c.
void sum_parts(const Operand& parts, const GemmProblem& problem, const Workspace& workspace);

}  // namespace inlay::detail
