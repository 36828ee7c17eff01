// Which backends this machine can run.
#pragma once

#include <array>

#include "inlay/host.hpp"

namespace inlay::cli {

inline constexpr std::array real_backends{Backend::inlay, Backend::cublas, Backend::cpu};

/// Leaves CUDA alone if only the CPU is wanted.
Context context_for(Backend backend);

/// Why `backend` cannot run, as one phrase; null if it can.
const char* obstacle_to(Backend backend, const Context& context);

/// Throws Error with the obstacle, if there is one.
void require_available(Backend backend, const Context& context);

}  // namespace inlay::cli
