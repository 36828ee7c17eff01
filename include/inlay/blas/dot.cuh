// Sums over vectors. Every thread receives the result.
//
// Each takes an optional last argument: reduction_scratch_bytes() of memory, aligned to 16 bytes, through
// which warps share the vector instead of each reading all of it.
#pragma once

#include "../tile/multiply.cuh"
#include "../tile/reduce.cuh"

namespace inlay {
namespace detail {

template <class X>
INLAY_DEVICE constexpr void check_vector() {
  static_assert(is_one<typename X::Cols>,
                "A reduction takes one column: use inlay::vector, or submatrix() with Int<1> columns.");
}

/// reduce(), and then the scope's closing barrier.
template <class S, class Count, class Fold, class... Scratch>
INLAY_DEVICE auto reduce_and_finish(const S& scope, Count count, const Fold& fold, Scratch... scratch) {
  const auto result = reduce(scope, count, fold, scratch...);
  scope.finish();
  return result;
}

/// The type that elements of X are summed in.
template <class X>
using SumOver = SumOf<X, X, X>;

template <class Sum, class X, class Y>
struct SumProducts : Summing<Sum> {
  X x;
  Y y;

  INLAY_DEVICE Sum add(Sum sum, int i) const {
    return multiply_add(widen<Sum>(get(x, i)), widen<Sum>(get(y, i)), sum);
  }
};

template <class X, class Sum = SumOver<X>>
struct SumElements : Summing<Sum> {
  X x;

  INLAY_DEVICE Sum add(Sum sum, int i) const { return this->merge(sum, convert<Sum>(get(x, i))); }
};

}  // namespace detail

/// Σ xᵢ·yᵢ. Nothing is conjugated unless its view is.
template <class S, class X, class Y, class... Scratch, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto dot(const S& scope, const X& x, const Y& y, Scratch*... scratch) {
  using namespace detail;
  check_vector<X>();
  check_vector<Y>();
  static_assert(may_be_equal<typename X::Rows, typename Y::Rows>, "dot takes vectors of one size.");
  using Sum = SumType<typename X::Value, typename Y::Value, i32>;
  return reduce_and_finish(scope, common_extent(x.rows(), y.rows()), SumProducts<Sum, X, Y>{{}, x, y},
                           scratch...);
}

/// Σ xᵢ.
template <class S, class X, class... Scratch, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE auto sum(const S& scope, const X& x, Scratch*... scratch) {
  detail::check_vector<X>();
  return detail::reduce_and_finish(scope, x.rows(), detail::SumElements<X>{{}, x}, scratch...);
}

}  // namespace inlay
