// cuBLASDx's C++ interface, over inlay::dx. With CUTLASS on the include path it includes CuTe, as programs
// expect, unless INLAY_WITHOUT_CUTE is defined.
#pragma once

#if defined(__CUDACC__) && __has_include(<cuda_fp8.h>)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#endif

#include "../dx/copy.cuh"
#include "../dx/description.cuh"
#include "../dx/tiles.hpp"
#include "../interop/complex.hpp"
#include "cublasdx/commondx.hpp"

#if !defined(__CUDACC_RTC__)
#include "../dx_host.cuh"
#endif

#define CUBLASDX_DEVICE INLAY_DEVICE
#define CUBLASDX_HOST_DEVICE INLAY_FN

// A description runs on any GPU, so no kernel has to be skipped.
#define CUBLASDX_SKIP_IF_NOT_APPLICABLE_SM(...) \
  static_assert(::inlay::dx::is_blas_v<__VA_ARGS__>, "This macro takes a description.")

// A namespace, not an alias, so that programs can open it.
namespace cublasdx {

using namespace inlay::dx;

namespace experimental {
using inlay::dx::StaticBlockDim;
}

}  // namespace cublasdx

#if __has_include(<cute/tensor.hpp>) && !defined(INLAY_WITHOUT_CUTE)
#include "cublasdx/with_cute.cuh"
#else
#include "../dx/global_tensors.hpp"

namespace cublasdx {

template <class View, class Third>
using tensor = inlay::detail::desc::Tensor<View, Third>;

}  // namespace cublasdx
#endif
