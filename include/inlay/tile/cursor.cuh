// A thread's place in one input of a product, as it moves along K.
#pragma once

#include "fragment.cuh"

namespace inlay::detail {

/// Whether V's offsets take 64-bit multiplications, which do not belong in a loop.
template <class V>
INLAY_DEVICE constexpr bool has_long_offsets() {
  if constexpr (is_strided<typename V::LayoutType>) {
    return V::space != Space::shared && !V::LayoutType::is_small;
  } else {
    return false;
  }
}

/// Presents a view, the rows to load and a position along K. If it `Walks`, it keeps a pointer to the
/// thread's next element and presents all three from there; otherwise it presents them as they are.
template <class V, class Rows, bool Walks>
class Cursor {
 public:
  INLAY_DEVICE Cursor(const V& view, const Rows& rows, int position)
      : view_(view), rows_(rows), position_(position) {}

  /// XORs every position that it presents with `skew`.
  INLAY_DEVICE void skew_by(int skew) { skew_ = skew; }

  INLAY_DEVICE const V& view() const { return view_; }
  INLAY_DEVICE const Rows& rows() const { return rows_; }

  /// `Count` positions from here in runs that start `Step` apart, on a side of length `k`.
  template <int Count, int RunLength, int Step, bool Inside, class K>
  INLAY_DEVICE auto depth(K k) const {
    return Axis < Count, RunLength, Int<Step>, K, Inside ? Count : 0 > {position_ ^ skew_, {}, k};
  }
  INLAY_DEVICE void advance(int step) { position_ += step; }

 private:
  V view_;
  Rows rows_;
  int position_;
  int skew_ = 0;
};

template <class V, int RowCount, int RowRun, class RowStep, class Extent, int Safe>
class Cursor<V, Axis<RowCount, RowRun, RowStep, Extent, Safe>, true> {
  using Rows = Axis<RowCount, RowRun, RowStep, Extent, Safe>;

 public:
  INLAY_DEVICE Cursor(const V& view, const Rows& rows, int position)
      : view_(view), rows_(rows), position_(position), next_(view.address(first_row(), position)) {}

  INLAY_DEVICE V view() const { return V(next_, view_.layout(), view_.map().moved(first_row(), position_)); }
  INLAY_DEVICE auto rows() const {
    using Left = Promised<int, Rows::width, bound_of<Extent>>;
    return Axis<RowCount, RowRun, RowStep, Left, max(Safe, Rows::width)>{
        0, rows_.step, {static_cast<int>(rows_.extent) - first_row()}};
  }

  template <int Count, int RunLength, int Step, bool Inside, class K>
  INLAY_DEVICE auto depth(K k) const {
    using Left = Promised<int, min(RunLength, divisor_of<K>), bound_of<K>>;
    return Axis < Count, RunLength, Int<Step>, Left,
           Inside ? Count : 0 > {0, {}, {static_cast<int>(k) - position_}};
  }
  INLAY_DEVICE void advance(int step) {
    position_ += step;
    next_ += view_.layout()(0, step);
  }

 private:
  INLAY_DEVICE int first_row() const { return rows_.clamped(0, Rows::width); }

  V view_;
  Rows rows_;
  int position_;
  decltype(declval<V>().data()) next_;
};

}  // namespace inlay::detail
