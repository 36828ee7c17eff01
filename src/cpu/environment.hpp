// A thread's floating-point environment: how it rounds, and whether it flushes subnormal numbers.
#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#include <cstring>
#endif

namespace inlay::detail::cpu {

#if defined(__x86_64__)

/// Without x87's part, which no task uses and which is ten times as slow to switch.
using Environment = unsigned;

inline Environment get_environment() { return _mm_getcsr(); }
inline void set_environment(Environment environment) { _mm_setcsr(environment); }

/// Whether both give the same results. The flags of past exceptions do not count.
inline bool compute_alike(Environment x, Environment y) {
  return ((x ^ y) & ~unsigned{_MM_EXCEPT_MASK}) == 0;
}

#else

using Environment = std::fenv_t;

inline Environment get_environment() {
  Environment environment{};
  std::fegetenv(&environment);
  return environment;
}
inline void set_environment(const Environment& environment) { std::fesetenv(&environment); }

/// It may say no when only the flags of past exceptions differ.
inline bool compute_alike(const Environment& x, const Environment& y) {
  return std::memcmp(&x, &y, sizeof x) == 0;
}

#endif

}  // namespace inlay::detail::cpu
