// Between the C API's element types and Inlay's.
#pragma once

#include "inlay/compat/libcommondx.h"
#include "inlay/core/types.hpp"

namespace inlay::detail::mathdx {

// These two refuse what is no enumerator.
Real real_of(long long precision);
Type type_of_value(commondxValueType type);

commondxValueType value_type_of(Type type);

}  // namespace inlay::detail::mathdx
