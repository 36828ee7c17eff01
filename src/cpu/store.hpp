// Scales finished sums and rounds them to the output's type, where the kernels cannot do so themselves.
#pragma once

#include <cstddef>
#include <inlay/host/operand.hpp>
#include <vector>

namespace inlay::detail::cpu {

/// A block of the output and its sums. Counts are in elements, whether real or complex.
struct Finished {
  i64 rows;
  i64 cols;
  const void* sums;  ///< Column-major. If it is null, c = beta·c.
  i64 sums_stride;
  std::byte* c;
  i64 first_row = 0;  ///< In its item.
  i64 first_col = 0;
};

/// c = activation(alpha·sums + beta·c + bias), with the scalars, strides and conjugation of `problem`.
using Store = void (*)(const GemmProblem& problem, const Finished& block);

/// `sum` is the problem's sum_type.
Store store_for(const GemmProblem& problem, Type sum);

/// A Store reads the bias in the type that it scales in. This converts the problem's, and returns the memory
/// that then holds it.
std::vector<std::byte> convert_bias(GemmProblem& problem, Type sum);

}  // namespace inlay::detail::cpu
