// Makes elements of std::complex, cuda::std::complex and their like. It includes none of their headers.
#pragma once

#include "../core/types.hpp"

namespace inlay {
namespace detail {

template <class Z, class T, class = void>
inline constexpr bool has_two_parts = false;
template <class Z, class T>
inline constexpr bool
    has_two_parts<Z, T, Void<decltype(declval<Z>().real()), decltype(declval<Z>().imag())>> = sizeof(Z) ==
                                                                                              2 * sizeof(T);

}  // namespace detail

/// A Z<T> with real() and imag(), and the size of two T, is taken to store them in that order.
template <template <class> class Z, class T>
struct NativeScalar<Z<T>>
    : detail::Choice<detail::has_two_parts<Z<T>, T>, Complex<typename NativeScalar<T>::type>, Z<T>> {};

}  // namespace inlay
