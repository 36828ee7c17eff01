// GLASS's interface, forwarded to Inlay. Matrices are dense and column-major unless a flag says otherwise.
#pragma once

#if !defined(__CUDACC_RTC__)
// Programs written for GLASS get these through its header.
#include <math.h>  // NOLINT(modernize-deprecated-headers): they use its names without std::

#include <cstddef>
#include <cstdint>
#endif

#include "glass/elements.cuh"
#include "glass/products.cuh"
#include "glass/reductions.cuh"
#include "glass/solvers.cuh"
