// The layouts that a description gives its operands.
#pragma once

#include "stop.hpp"
#include "suggestions.hpp"
#include "tensor.hpp"

namespace inlay::detail::desc {

/// Under BatchesPerBlock, the matrices lie one after the other.
template <class D, int I, Space Where, class Plane, class Leading>
INLAY_FN constexpr auto stacked(const Plane& plane, [[maybe_unused]] Leading leading) {
  if constexpr (D::spec.batches == 1) {
    return layout_in<Where>(plane);
  } else {
    return layout_in<Where>(plane,
                            items_of(Int<D::spec.batches>{}, times(leading, Int<Operand<D, I>::lines>{})));
  }
}

template <class D, int I, Space Where, class Leading>
INLAY_FN constexpr auto plain_layout(Leading leading) {
  using X = Operand<D, I>;
  check_size<D>();
  const auto own = own_integer(leading);
  static_assert(
      bound_of<decltype(own)> >= X::length,
      "A leading dimension is at least the rows of a col_major matrix, or the columns of a row_major one.");
  if (own < X::length) stop("a leading dimension is shorter than the lines of its matrix");
  return stacked<D, I, Where>(arranged<X::order>(Int<X::rows>{}, Int<X::cols>{}, own), own);
}

/// It promises no memory space, so it also serves a thread's own array.
template <class D, int I, class Leading = Int<Operand<D, I>::length>>
INLAY_FN constexpr auto global_layout(Leading leading = {}) {
  return plain_layout<D, I, Space::generic>(leading);
}

template <class D, int I, class Leading = Int<Operand<D, I>::leading>>
INLAY_FN constexpr auto shared_layout(Leading leading = {}) {
  return plain_layout < D, I, D::spec.by_thread ? Space::generic : Space::shared > (leading);
}

template <class D, int I>
INLAY_FN constexpr auto suggested_layout() {
  using X = Operand<D, I>;
  constexpr int bytes = sizeof(typename X::Value);
  constexpr int piece = swizzle_piece(D::spec, I);
  if constexpr (piece == 0) {
    return shared_layout<D, I>();
  } else if constexpr (X::order == dx::col_major) {
    return layout_in<Space::shared>(Swizzled<X::length, X::lines, bytes, piece>{});
  } else {
    return layout_in<Space::shared>(transpose(Swizzled<X::length, X::lines, bytes, piece>{}));
  }
}

/// NVRTC evaluates this for every partial sum of operators, so one that has no layout yet gives 0.
template <class D, int I>
INLAY_FN constexpr unsigned shared_elements() {
  using X = Operand<D, I>;
  if constexpr (D::spec.m > 0 && D::spec.depth() > 0 && X::leading >= X::length) {
    return dx::cosize(shared_layout<D, I>());
  } else {
    return 0;
  }
}

#define INLAY_X(name, index)                                                                         \
  using name##_value_type = typename Operand<D, index>::Value;                                       \
  static constexpr Tuple<Int<Operand<D, index>::rows>, Int<Operand<D, index>::cols>> name##_shape{}; \
  static constexpr unsigned name##_size = shared_elements<D, index>();                               \
  static constexpr unsigned ld##name = Operand<D, index>::leading;                                   \
  static constexpr unsigned name##_alignment = Operand<D, index>::alignment;                         \
  template <class... Leading>                                                                        \
  INLAY_FN static constexpr auto get_layout_gmem_##name(Leading... leading) {                        \
    return global_layout<D, index>(leading...);                                                      \
  }                                                                                                  \
  template <class... Leading>                                                                        \
  INLAY_FN static constexpr auto get_layout_smem_##name(Leading... leading) {                        \
    return shared_layout<D, index>(leading...);                                                      \
  }                                                                                                  \
  INLAY_FN static constexpr auto suggest_layout_smem_##name() { return suggested_layout<D, index>(); }

/// A description's members for each of its operands.
template <class D>
struct OperandMembers {
  INLAY_X(a, 0)
  INLAY_X(b, 1)
  INLAY_X(c, 2)
};

#undef INLAY_X

}  // namespace inlay::detail::desc
