// The descriptor API: a product or a solve is described by a sum of operators, and executed by a block or a
// thread. It is a thin layer over Inlay's own routines.
#pragma once

#include "dx/copy.cuh"
#include "dx/description.cuh"
#include "dx/global_tensors.hpp"
#include "dx/tiles.hpp"
#include "dx/traits.hpp"

#if !defined(__CUDACC_RTC__)
#include "dx_host.cuh"
#endif
