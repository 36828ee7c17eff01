// A matrix times a diagonal one, as a view: elements are scaled as they are read.
#pragma once

#include "field.hpp"
#include "view.hpp"

namespace inlay {
namespace detail {

/// An element widened to the type of the sums. A real one stays real.
template <class Sum, class T>
INLAY_FN auto widen(const T& x) {
  return convert<Choose<is_complex<T>, Sum, RealOf<Sum>>>(x);
}

template <class D>
struct TimesRowFactor {
  D factors;

  template <class T>
  using Product = SumType<T, typename D::Value, T>;

  template <class T>
  INLAY_FN Product<T> operator()(const T& x, int row, int /*col*/) const {
    return multiply(widen<Product<T>>(get(factors, row)), widen<Product<T>>(x));
  }
};

struct NoUnscaling {
  template <class T>
  INLAY_FN T operator()(const T& x) const {
    static_assert(always_false<T>, "A scaled view cannot be an output: scale an input instead.");
    return x;
  }
};

}  // namespace detail

/// D·V, where D has the vector `d` on its diagonal. A clipped tile for `d` shortens V.
template <class V, class D, detail::Require<detail::is_view<V> && detail::is_view<D>> = 0>
INLAY_FN constexpr auto scaled_rows(const V& view, const D& d) {
  using namespace detail;
  using Rows = typename V::Rows;
  static_assert(is_one<typename D::Cols> &&
                    (!is_static<Rows> || !is_static<typename D::Rows> || is_same<Rows, typename D::Rows>),
                "The factors are a vector with one element for each row or column that they scale.");
  const auto scaled = transformed(view, TimesRowFactor<D>{d}, NoUnscaling{});
  if constexpr (is_clipped<typename D::Rows>) {
    return submatrix(scaled, Int<0>{}, Int<0>{}, common_extent(view.rows(), d.rows()), view.cols());
  } else {
    return scaled;
  }
}

/// V·D.
template <class V, class D, detail::Require<detail::is_view<V> && detail::is_view<D>> = 0>
INLAY_FN constexpr auto scaled_cols(const V& view, const D& d) {
  return transposed(scaled_rows(transposed(view), d));
}

}  // namespace inlay
