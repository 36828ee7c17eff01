// Questions about erased operands, and other views of them.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <utility>

#include "inlay/core/arithmetic.hpp"
#include "inlay/host/operand.hpp"

namespace inlay::detail {

inline bool is_empty(const Operand& x) { return x.rows == 0 || x.cols == 0 || x.batch == 0; }

inline bool equals(const Scalar& x, double value) { return x.real == value && x.imag == 0; }

inline Scalar whole_number(i64 value) { return {static_cast<double>(value), 0, true, value}; }

inline void* const* pointers_of(const Operand& x) { return static_cast<void* const*>(x.data); }

inline std::byte* advanced(void* data, i64 elements, Type type) {
  return static_cast<std::byte*>(data) + elements * type.bytes();
}

/// The first element of item `index`. An array of pointers must be in host memory.
inline void* start_of(const Operand& x, i64 index) {
  return x.indirect ? pointers_of(x)[index] : advanced(x.data, index * x.batch_stride, x.type);
}

/// One matrix like those of `x`, starting at `data`.
inline Operand matrix_at(Operand x, void* data) {
  x.data = data;
  x.indirect = false;
  x.batch = 1;
  x.batch_stride = 0;
  return x;
}

inline Operand transposed(Operand x) {
  std::swap(x.rows, x.cols);
  std::swap(x.row_stride, x.col_stride);
  return x;
}

/// cᵀ = bᵀ·aᵀ, which writes the same elements.
inline GemmProblem transposed(const GemmProblem& x) {
  return {x.alpha,         transposed(x.b),    transposed(x.a), x.beta,
          transposed(x.c), transposed(x.bias), x.activation};
}

/// One row or one column, repeated to the shape of `c`.
inline Operand as_bias(Operand vector, const Operand& c) {
  if (std::exchange(vector.rows, c.rows) == 1) vector.row_stride = 0;
  if (std::exchange(vector.cols, c.cols) == 1) vector.col_stride = 0;
  return vector;
}

/// The row or the column that a bias repeats.
inline Operand vector_of(Operand bias) {
  if (bias.row_stride == 0) bias.rows = 1;
  if (bias.col_stride == 0) bias.cols = 1;
  return bias;
}

/// Whether neighbours in a row are nearer in memory than neighbours in a column.
inline bool runs_along_rows(const Operand& x) {
  if (x.rows == 1 || x.cols == 1) return x.cols > 1;
  return std::abs(x.col_stride) < std::abs(x.row_stride);
}

/// The elements of `x` in the same order with no gaps, starting at `data`.
inline Operand packed_at(Operand x, void* data) {
  const bool by_rows = runs_along_rows(x);
  x.data = data;
  x.indirect = false;
  x.row_stride = by_rows ? x.cols : 1;
  x.col_stride = by_rows ? 1 : x.rows;
  x.batch_stride = x.batch > 1 ? x.rows * x.cols : 0;
  return x;
}

}  // namespace inlay::detail
