// What the facade's front ends share with its calls.
#pragma once

#include "host/operands.hpp"
#include "host/type_names.hpp"
#include "inlay/compat/CutlassAccel.h"

namespace inlay::detail::facade {

/// The facade calls the native precision "fp32".
inline const char* name_of_precision(Precision precision) {
  return precision == Precision::native ? "fp32" : name_of(precision);
}

inline constexpr const char* precision_choices = "fp32|tf32|fp16|bf16";

/// A tight row-major matrix.
inline Operand in_rows(const float* data, i64 rows, i64 cols) {
  return {{Real::fp32}, const_cast<float*>(data), rows, cols, cols, 1};
}

}  // namespace inlay::detail::facade
