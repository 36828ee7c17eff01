// One input's part of a stage, as a view with K along its rows.
#pragma once

#include "../core/view.hpp"
#include "plan.hpp"

namespace inlay::detail {

template <class P, bool IsA>
struct StageInput {
  using Form = Choose<IsA, typename P::FormA, typename P::FormB>;
  static constexpr StagePart part = IsA ? P::plan.a : P::plan.b;
  static constexpr int rows = IsA ? P::rows : P::cols;
  static constexpr int offset = IsA ? 0 : P::plan.a.room();
  using T = Choose<P::plan.by_tma && tma_rounds(IsA ? P::request.a : P::request.b), TFloat32,
                   typename Form::Element>;

  INLAY_DEVICE static auto stored(unsigned char* stage) {
    return aligned<16>(in_shared(matrix(reinterpret_cast<T*>(stage + offset), layout())));
  }
  INLAY_DEVICE static auto values(unsigned char* stage) { return Form::values(stored(stage)); }

 private:
  INLAY_DEVICE static auto layout() {
    if constexpr (P::plan.by_wgmma && part.along_k) {
      return swizzled_row_major<T, rows, P::step>();
    } else if constexpr (P::plan.by_wgmma) {
      return swizzled_col_major<T, round_up(rows, P::step), P::step>();
    } else if constexpr (part.along_k) {
      return row_major<rows, P::step, part.leading>();
    } else {
      return col_major<rows, P::step, part.leading>();
    }
  }
};

}  // namespace inlay::detail
