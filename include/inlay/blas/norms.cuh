// The size of a vector and of its largest element. Results and scratch memory are as in dot.cuh.
#pragma once

#include "dot.cuh"

namespace inlay {
namespace detail {

/// The elements of a floating-point vector, in the type of their sums.
template <class X>
struct Widened {
  static_assert(!is_integer<typename X::Value>,
                "nrm2, asum and iamax take floating-point elements: use converted<float>(x).");

  X x;

  INLAY_DEVICE SumOver<X> operator()(int i) const { return convert<SumOver<X>>(get(x, i)); }
};

template <class X, class R = RealOf<SumOver<X>>>
struct SumMagnitudes : Summing<R> {
  Widened<X> values;

  INLAY_DEVICE R add(R sum, int i) const { return sum + magnitude(values(i)); }
};

/// Blue's method: small, middling and large parts have a sum of squares each, in which 2³² of them neither
/// overflow nor underflow. A NaN counts as middling.
template <class X, class R = RealOf<SumOver<X>>>
struct SumSquares {
  using State = Run<R, 3>;
  enum Class { small, middling, large };

  static constexpr bool is_single = Limits<R>::is_single;
  static constexpr R small_below = static_cast<R>(is_single ? 0x1p-63 : 0x1p-511);
  static constexpr R large_above = static_cast<R>(is_single ? 0x1p47 : 0x1p480);
  static constexpr R up = static_cast<R>(is_single ? 0x1p100 : 0x1p600);
  static constexpr R down = static_cast<R>(is_single ? 0x1p-81 : 0x1p-544);

  Widened<X> values;

  INLAY_DEVICE static State start() { return {}; }
  INLAY_DEVICE State add(State sums, int i) const {
    const auto value = values(i);
    if constexpr (is_complex<typename X::Value>) {
      return add_square(add_square(sums, value.real), value.imag);
    } else {
      return add_square(sums, value);
    }
  }
  INLAY_DEVICE static State merge(State a, State b) {
    return {{a.at[small] + b.at[small], a.at[middling] + b.at[middling], a.at[large] + b.at[large]}};
  }

  INLAY_DEVICE static R root(State sums) {
    const R middle = sums.at[middling];
    const bool is_large = sums.at[large] > 0;
    if (!is_large && !(middle < 1 / up))
      return square_root(multiply_add(multiply(sums.at[small], 1 / up), 1 / up, middle));
    const R factor = is_large ? down : up;
    const R rest = is_large ? sums.at[large] : sums.at[small];
    return square_root(multiply_add(multiply(middle, factor), factor, rest)) * (is_large ? 1 / down : 1 / up);
  }

 private:
  INLAY_DEVICE static State add_square(State sums, R x) {
    const bool is_small = magnitude(x) < small_below;
    const bool is_large = magnitude(x) > large_above;
    const R scaled = multiply(x, is_small ? up : is_large ? down : R{1});
    return {{is_small ? multiply_add(scaled, scaled, sums.at[small]) : sums.at[small],
             is_small || is_large ? sums.at[middling] : multiply_add(x, x, sums.at[middling]),
             is_large ? multiply_add(scaled, scaled, sums.at[large]) : sums.at[large]}};
  }
};

}  // namespace detail

/// √Σ|xᵢ|², which overflows or underflows only if the result does.
template <class S, class X, class... Scratch, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto nrm2(const S& scope, const X& x, Scratch*... scratch) {
  using namespace detail;
  check_vector<X>();
  const Widened<X> values{x};
  return SumSquares<X>::root(reduce_and_finish(scope, x.rows(), SumSquares<X>{values}, scratch...));
}

/// Σ |real| + |imag|.
template <class S, class X, class... Scratch, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto asum(const S& scope, const X& x, Scratch*... scratch) {
  using namespace detail;
  check_vector<X>();
  const Widened<X> values{x};
  return reduce_and_finish(scope, x.rows(), SumMagnitudes<X>{{}, values}, scratch...);
}

/// The first index of the largest |real| + |imag|, from 0, or -1 if x is empty. As in reference BLAS, a NaN
/// wins at index 0 and is passed over elsewhere.
template <class S, class X, class... Scratch, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE int iamax(const S& scope, const X& x, Scratch*... scratch) {
  using namespace detail;
  check_vector<X>();
  const int index = argmax(scope, x.rows(), Widened<X>{x}, scratch...).index;
  scope.finish();
  return index;
}

}  // namespace inlay
