// Inlay's device API: linear algebra called from inside a kernel.
#pragma once

#include "blas/axpy.cuh"
#include "blas/gemm.cuh"
#include "blas/gemv.cuh"
#include "core/activation.hpp"
#include "core/batch.hpp"
#include "core/scope.cuh"
#include "core/shared_layout.hpp"
#include "core/triangle.hpp"
#include "core/view.hpp"
#include "ptx/shared.cuh"
#include "tile/accumulator.cuh"
#include "tile/copy.cuh"
