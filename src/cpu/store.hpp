// Scales finished sums and rounds them to the output's type, where the kernels cannot do so themselves.
#pragma once

#include <cstddef>
#include <inlay/host/operand.hpp>

namespace inlay::detail::cpu {

/// A block of the output and its sums. Counts are in elements, whether real or complex.
struct Finished {
  i64 rows;
  i64 cols;
  const void* sums;  ///< Column-major. If it is null, c = beta·c.
  i64 sums_stride;
  std::byte* c;
};

/// c = alpha·sums + beta·c, with the scalars, strides and conjugation of `problem`.
using Store = void (*)(const GemmProblem& problem, const Finished& block);

/// `sum` is a type that sum_type gives for `output`.
Store store_for(Type sum, Type output);

}  // namespace inlay::detail::cpu
