// The context that a front end runs a call in.
#pragma once

#include "inlay/host/context.hpp"
#include "inlay/host/options.hpp"

namespace inlay::detail {

/// Leaves CUDA alone if only the CPU is wanted.
inline Context context_for(Backend backend) { return backend == Backend::cpu ? Context::cpu() : Context(); }

}  // namespace inlay::detail
