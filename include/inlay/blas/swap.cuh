// The exchange of two vectors or matrices.
#pragma once

#include "../tile/elementwise.cuh"

namespace inlay {

/// Exchanges the elements of x and y, which are the same view or do not overlap.
template <class S, class X, class Y, detail::Require<detail::is_scope<S>> = 0>
INLAY_DEVICE void swap(const S& scope, const X& x, const Y& y) {
  using namespace detail;
  for_each_element(scope, x, y, y, [&](int row, int col) {
    const auto from_x = get(x, row, col);
    put(x, row, col, get(y, row, col));
    put(y, row, col, from_x);
  });
  scope.finish();
}

}  // namespace inlay
