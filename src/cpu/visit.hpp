// From an element type held as a value to the C++ type that it names.
#pragma once

#include <inlay/core/types.hpp>
#include <inlay/host/options.hpp>

namespace inlay::detail {

/// Returns `f(Identity<T>{})` for the real type T that `real` names. Every T must give the same return type.
///
///     visit(real, []<class T>(Identity<T>) { return sizeof(T); });
template <class F>
decltype(auto) visit(Real real, F&& f) {
  switch (real) {
#define INLAY_X(name, type, exponent, digits) \
  case Real::name:                            \
    return f(Identity<type>{});
    INLAY_REAL_TYPES(INLAY_X)
#undef INLAY_X
  }
  throw Error("unknown element type " + std::to_string(static_cast<int>(real)));
}

/// The same for the real types and the complex forms of the floating-point ones.
/// Throws Error for a complex integer.
template <class F>
decltype(auto) visit(Type type, F&& f) {
  return visit(type.real, [&]<class T>(Identity<T> real) -> decltype(auto) {
    if constexpr (is_integer<T>) {
      if (type.complex) throw Error("complex integers are not supported");
    } else {
      if (type.complex) return f(Identity<Complex<T>>{});
    }
    return f(real);
  });
}

}  // namespace inlay::detail
