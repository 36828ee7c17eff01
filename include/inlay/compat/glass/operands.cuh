// GLASS's flags as Inlay's scopes and views.
#pragma once

#include "../../core/scope.cuh"
#include "../../core/view.hpp"

namespace glass {

namespace block {}
using namespace block;  // a bare glass::f has the block's contract

namespace detail {

using inlay::Int;

template <bool TrailingSync>
INLAY_DEVICE auto block_scope() {
  if constexpr (TrailingSync) {
    return inlay::this_block();
  } else {
    return inlay::unsynced(inlay::this_block());
  }
}

/// A transposed operand occupies the same bytes as a row-major one.
template <bool RowMajor, class T, class Rows, class Cols>
INLAY_DEVICE auto dense(T* data, Rows rows, Cols cols) {
  if constexpr (RowMajor) {
    return inlay::matrix(data, inlay::row_major(rows, cols));
  } else {
    return inlay::matrix(data, rows, cols);
  }
}

}  // namespace detail
}  // namespace glass
