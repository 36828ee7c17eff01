// What a view does to an element on its way from memory (`read`) and back (`write`).
// A map sees the element's position, and follows its view through transposition and slicing.
#pragma once

#include "arithmetic.hpp"

namespace inlay::detail {

/// The base of maps that ignore positions.
template <class Map>
struct PositionFree {
  INLAY_FN constexpr Map transposed() const { return {}; }
  INLAY_FN constexpr Map moved(int /*row*/, int /*col*/) const { return {}; }
};

struct Unchanged : PositionFree<Unchanged> {
  template <class T>
  INLAY_FN T read(const T& x, int /*row*/, int /*col*/) const {
    return x;
  }
  template <class T>
  INLAY_FN T write(const T& x, int /*row*/, int /*col*/) const {
    return x;
  }
};

struct Conjugation : PositionFree<Conjugation> {
  template <class T>
  INLAY_FN T read(const T& x, int /*row*/, int /*col*/) const {
    return conjugate(x);
  }
  template <class T>
  INLAY_FN T write(const T& x, int /*row*/, int /*col*/) const {
    return conjugate(x);
  }
};

/// Presents elements as `Value`, or as its complex form if they are complex.
template <class Value>
struct Conversion : PositionFree<Conversion<Value>> {
  template <class T>
  INLAY_FN auto read(const T& x, int /*row*/, int /*col*/) const {
    return convert<Choose<is_complex<T> && !is_complex<Value>, Complex<Native<Value>>, Value>>(x);
  }
  template <class T>
  INLAY_FN T write(const T& x, int /*row*/, int /*col*/) const {
    return x;
  }
};

/// Calls a user's f(x, row, col) or f(x), whichever it has. The functions on the way here spell out their
/// return types: to deduce one, nvcc would check the body as host code, which may not call a kernel's lambda.
template <class F, class T, Require<is_callable<F, T, int, int>> = 0>
INLAY_FN auto call_at(const F& f, const T& x, int row, int col) -> Bare<decltype(f(x, row, col))> {
  return f(x, row, col);
}
template <class F, class T, Require<!is_callable<F, T, int, int>> = 0>
INLAY_FN auto call_at(const F& f, const T& x, int /*row*/, int /*col*/) -> Bare<decltype(f(x))> {
  return f(x);
}

struct ReadOnly {};

/// A user's functions, which keep seeing the positions of the view that they were attached to.
template <class Read, class Write, bool Swapped = false>
struct Transform {
  Read on_read;
  Write on_write;
  int first_row = 0;
  int first_col = 0;

  template <class T>
  INLAY_FN auto read(const T& x, int row, int col) const -> decltype(call_at(on_read, x, row, col)) {
    return call(on_read, x, row, col);
  }
  template <class T>
  INLAY_FN auto write(const T& x, int row, int col) const {
    static_assert(
        !is_same<Write, ReadOnly>,
        "A transformed view is an output only with a second function: transformed(view, read, write).");
    return call(on_write, x, row, col);
  }
  INLAY_FN constexpr Transform<Read, Write, !Swapped> transposed() const {
    return {on_read, on_write, first_col, first_row};
  }
  INLAY_FN constexpr Transform moved(int row, int col) const {
    return {on_read, on_write, first_row + row, first_col + col};
  }

  template <class F, class T>
  INLAY_FN auto call(const F& f, const T& x, int row, int col) const -> decltype(call_at(f, x, row, col)) {
    row += first_row;
    col += first_col;
    return call_at(f, x, Swapped ? col : row, Swapped ? row : col);
  }
};

/// `Inner` is nearer to memory.
template <class Inner, class Outer>
struct Chain {
  Inner inner;
  Outer outer;

  template <class T>
  INLAY_FN auto read(const T& x, int row, int col) const
      -> decltype(outer.read(inner.read(x, row, col), row, col)) {
    return outer.read(inner.read(x, row, col), row, col);
  }
  template <class T>
  INLAY_FN auto write(const T& x, int row, int col) const {
    return inner.write(outer.write(x, row, col), row, col);
  }
  INLAY_FN constexpr auto transposed() const {
    return Chain<decltype(inner.transposed()), decltype(outer.transposed())>{inner.transposed(),
                                                                             outer.transposed()};
  }
  INLAY_FN constexpr Chain moved(int row, int col) const {
    return {inner.moved(row, col), outer.moved(row, col)};
  }
};

template <class Inner, class Outer>
INLAY_FN constexpr auto chain([[maybe_unused]] const Inner& inner, [[maybe_unused]] const Outer& outer) {
  if constexpr (is_same<Inner, Unchanged>) {
    return outer;
  } else if constexpr (is_same<Inner, Conjugation> && is_same<Outer, Conjugation>) {
    return Unchanged{};
  } else {
    return Chain<Inner, Outer>{inner, outer};
  }
}

}  // namespace inlay::detail
