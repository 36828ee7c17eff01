// Writes memory without first reading it into the cache.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

namespace inlay::detail::cpu {

/// Other threads see the bytes only after finish_copies_past_cache().
inline void copy_past_cache(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#if defined(__x86_64__)
  constexpr std::size_t width = sizeof(__m128i);
  done = std::min(bytes, -reinterpret_cast<std::uintptr_t>(to) % width);
  std::memcpy(to, from, done);
  for (; done + width <= bytes; done += width) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i_u*>(from + done)));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

inline void finish_copies_past_cache() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

}  // namespace inlay::detail::cpu
