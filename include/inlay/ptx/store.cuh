// st.global of 8 or 16 bytes. Plain C++ would say the same, but nvcc splits such a store into its elements
// where a nearby branch stores to the same place one element at a time.
#pragma once

#include "../core/traits.hpp"

namespace inlay::detail::ptx {

#if defined(__CUDA_ARCH__)

template <class T>
INLAY_DEVICE void store_global(void* to, const T& value) {
  static_assert(sizeof(T) == 8 || sizeof(T) == 16, "A wide store has 8 or 16 bytes.");
  struct Words {
    u32 at[sizeof(T) / 4];
  };
  const auto [w] = detail::bit_cast<Words>(value);
  const auto address = __cvta_generic_to_global(to);
  if constexpr (sizeof(T) == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(address), "r"(w[0]), "r"(w[1]) : "memory");
  } else {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(w[0]), "r"(w[1]), "r"(w[2]),
                 "r"(w[3])
                 : "memory");
  }
}

#endif

}  // namespace inlay::detail::ptx
