// Whether strided operands share memory, element by element: interleaved ones do not.
#pragma once

#include "inlay/core/arithmetic.hpp"
#include "inlay/host/operand.hpp"

namespace inlay::detail {

enum class Overlap {
  none,
  certain,
  possible,  ///< The search gave up, which takes millions of items with unrelated strides.
};

/// No operand may span more bytes than this, so that sums of offsets cannot overflow.
inline constexpr i64 largest_span = i64{1} << 56;

/// The bytes that an operand's elements lie within, as offsets from its first one.
struct Span {
  i64 begin = 0;
  i64 end = 0;
};

// Operands here are neither empty nor indirect, and span at most largest_span.
Span span_of(const Operand& x);
Overlap overlap_between(const Operand& x, const Operand& y);
Overlap overlap_within(const Operand& x);

}  // namespace inlay::detail
