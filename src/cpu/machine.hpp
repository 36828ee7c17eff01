// What the CPU backend runs with: an instruction set and a number of threads.
#pragma once

#include <array>
#include <string_view>

namespace inlay::detail::cpu {

enum class Isa { portable, avx2, avx512 };

/// From the slowest to the fastest.
inline constexpr std::array all_isas{Isa::portable, Isa::avx2, Isa::avx512};

/// "portable", "avx2" or "avx512".
const char* name_of(Isa isa);

/// Whether this build has kernels for `isa` and this CPU can run them.
bool is_supported(Isa isa);

/// The fastest supported set that is no faster than the one named `cap`; an empty name sets no cap.
/// Throws Error for an unknown name.
Isa best_isa(std::string_view cap);

/// best_isa of the environment variable INLAY_CPU_ISA, which is read once.
Isa chosen_isa();

/// The most threads that a product started from the calling thread would use.
int thread_count();

/// The size of one core's second-level cache, or a modest guess.
long level2_cache_bytes();

}  // namespace inlay::detail::cpu
