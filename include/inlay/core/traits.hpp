// The few type traits that the device headers need: <type_traits> costs 0.8 s under NVRTC.
#pragma once

#include "config.hpp"

namespace inlay::detail {

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;

template <class T>
struct Identity {
  using type = T;
};

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool Condition, class A, class B>
struct Choice : Identity<A> {};
template <class A, class B>
struct Choice<false, A, B> : Identity<B> {};
template <bool Condition, class A, class B>
using Choose = typename Choice<Condition, A, B>::type;

template <bool Condition>
struct Requirement {};
template <>
struct Requirement<true> : Identity<int> {};
/// Removes an overload unless the condition holds: `template <class T, Require<condition> = 0>`.
template <bool Condition>
using Require = typename Requirement<Condition>::type;

template <class T>
struct Stripped : Identity<T> {};
template <class T>
struct Stripped<const T> : Identity<T> {};
template <class T>
struct Stripped<T&> : Stripped<T> {};
/// T without const or reference.
template <class T>
using Bare = typename Stripped<T>::type;

template <class T>
inline constexpr bool is_const = false;
template <class T>
inline constexpr bool is_const<const T> = true;

template <class...>
using Void = void;

template <class...>
inline constexpr bool always_false = false;

template <class T>
INLAY_FN const T& declval();

template <class F, class Enable, class... Arguments>
inline constexpr bool callable_with = false;
template <class F, class... Arguments>
inline constexpr bool callable_with<F, Void<decltype(declval<F>()(declval<Arguments>()...))>, Arguments...> =
    true;
template <class F, class... Arguments>
inline constexpr bool is_callable = callable_with<F, void, Arguments...>;

/// Qualify a call on a user's element: its namespace may have a bit_cast too.
template <class To, class From>
INLAY_FN To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#if defined(__CUDACC__)
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
#else
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
#endif
  return to;
}

}  // namespace inlay::detail
