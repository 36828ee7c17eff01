// Turns a kernel's arguments back into views.
#pragma once

#include "../core/view.hpp"
#include "arguments.hpp"

namespace inlay::detail {

/// A complex number that is aligned only as its parts are, like std::complex.
template <class T>
struct LooseComplex {
  T parts[2];
};

}  // namespace inlay::detail

template <class T>
struct inlay::NativeScalar<inlay::detail::LooseComplex<T>> : detail::Identity<Complex<T>> {};

namespace inlay::detail {

/// What a kernel is compiled to know of an operand. Its elements are stored as `T` and multiplied as
/// `Multiplied`. Each of its matrices, and each of their columns (or rows) unless they are packed, starts on
/// `Alignment` bytes.
template <class T, class Multiplied, Order O, Items I, int Alignment, bool Conjugated>
struct OperandForm {
  using Element = Choose<(Alignment < sizeof(T)), LooseComplex<RealOf<T>>, T>;
  using Value = Multiplied;
  static constexpr Order order = O;
  static constexpr Items items = I;
  static constexpr bool is_paired = false;  ///< As in wgmma_start(), for each step.
  static constexpr int run = max(1, Alignment / static_cast<int>(sizeof(T)));

  /// The stored elements of one matrix.
  template <class Rows, class Cols>
  INLAY_DEVICE static auto item(const KernelOperand& operand, i64 index, Rows rows, Cols cols) {
    Element* data = I == Items::pointers
                        ? static_cast<Element* const*>(operand.data)[index * operand.batch_stride]
                        : static_cast<Element*>(operand.data) + index * operand.batch_stride;
    if constexpr (O == Order::col_major) {
      return view(data, col_major(rows, cols, multiple_of<run>(operand.col_stride)));
    } else if constexpr (O == Order::row_major) {
      return view(data, row_major(rows, cols, multiple_of<run>(operand.row_stride)));
    } else {
      return view(data, strided(rows, cols, operand.row_stride, operand.col_stride));
    }
  }

  template <class Layout>
  INLAY_DEVICE static auto view(Element* data, const Layout& layout) {
    return aligned<Alignment>(in_global(matrix(data, layout)));
  }

  /// The values that stored elements stand for.
  template <class V>
  INLAY_DEVICE static auto values(const V& stored) {
    if constexpr (Conjugated) {
      return converted<Value>(conjugated(stored));
    } else {
      return converted<Value>(stored);
    }
  }
};

}  // namespace inlay::detail
