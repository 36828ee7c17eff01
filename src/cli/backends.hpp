// Which backends this machine can run.
#pragma once

#include <array>

#include "host/context_for.hpp"
#include "inlay/host.hpp"

namespace inlay::cli {

inline constexpr std::array real_backends{Backend::inlay, Backend::cublas, Backend::cpu};

using detail::context_for;

/// Why `backend` cannot run, as one phrase; null if it can.
const char* obstacle_to(Backend backend, const Context& context);

/// Throws Error with the obstacle, if there is one.
void require_available(Backend backend, const Context& context);

}  // namespace inlay::cli
