// Between the C API's element types and Inlay's.
#pragma once

#include "inlay/compat/libcommondx.h"
#include "inlay/core/types.hpp"

namespace inlay::detail::mathdx {

// These two refuse what is no enumerator.
Real real_of(long long precision);
Type type_of_value(commondxValueType type);

commondxValueType value_type_of(Type type);

/// Clients write plain floats where they say TF32.
inline Type as_written(Type type) { return {type.real == Real::tf32 ? Real::fp32 : type.real, type.complex}; }

}  // namespace inlay::detail::mathdx
