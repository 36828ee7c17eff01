// The few names of commonDx that cuBLASDx programs use.
#pragma once

#include "../../dx/traits.hpp"

namespace inlay::detail::desc {

template <class T, class = void>
inline constexpr bool is_element = false;
#define INLAY_X(name, type, exponent, digits) \
  template <>                                 \
  inline constexpr bool is_element<type> = true;
INLAY_REAL_TYPES(INLAY_X)
#undef INLAY_X
template <class T>
inline constexpr bool is_element<Complex<T>> = is_element<T>;

/// Whether T is a number, real or complex, of that kind.
template <class T>
INLAY_FN constexpr bool is_number([[maybe_unused]] bool floating, [[maybe_unused]] bool with_sign,
                                  [[maybe_unused]] bool without_sign) {
  if constexpr (is_element<Native<T>>) {
    return !is_integer<T> ? floating : type_of<T>().is_unsigned() ? without_sign : with_sign;
  } else {
    return false;
  }
}

}  // namespace inlay::detail::desc

namespace commondx {

using inlay::dx::complex;
using inlay::dx::device_info;

template <class T>
inline constexpr bool is_floating_point_v = inlay::detail::desc::is_number<T>(true, false, false);
template <class T>
inline constexpr bool is_integral_v = inlay::detail::desc::is_number<T>(false, true, true);
template <class T>
inline constexpr bool is_signed_integral_v = inlay::detail::desc::is_number<T>(false, true, false);
template <class T>
inline constexpr bool is_unsigned_integral_v = inlay::detail::desc::is_number<T>(false, false, true);

}  // namespace commondx

#if defined(__CUDACC_RTC__)
#define COMMONDX_STL_NAMESPACE ::cuda::std
#else
#define COMMONDX_STL_NAMESPACE ::std
#endif
