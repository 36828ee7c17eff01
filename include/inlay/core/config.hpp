// Function qualifiers and loop hints, for nvcc, NVRTC and plain C++.
// The device headers hold no generic lambda: NVRTC refuses one unless it is given -default-device.
#pragma once

#if defined(__CUDACC__)
#define INLAY_FN __host__ __device__ __forceinline__
#define INLAY_DEVICE __device__ __forceinline__
#else
#define INLAY_FN inline
#define INLAY_DEVICE inline
#endif

#if defined(__CUDA_ARCH__)
#define INLAY_PRAGMA(text) _Pragma(#text)
#define INLAY_UNROLL INLAY_PRAGMA(unroll)
#define INLAY_UNROLL_BY(count) INLAY_PRAGMA(unroll(count))
#define INLAY_NO_UNROLL INLAY_PRAGMA(unroll 1)
#define INLAY_CONSTANT [[maybe_unused]] static const __device__  // which a kernel may refer to
#else
#define INLAY_CONSTANT [[maybe_unused]] static constexpr
#define INLAY_UNROLL
#define INLAY_UNROLL_BY(count)
#define INLAY_NO_UNROLL
#endif

// The GPU that this pass compiles for, as 10 × its compute capability. A host-compiler build may define
// INLAY_SM itself. Nothing that the host sees (a kernel parameter, a scratch size) may depend on it.
#if defined(__CUDA_ARCH__)
#undef INLAY_SM
#define INLAY_SM (__CUDA_ARCH__ / 10)
#elif !defined(INLAY_SM)
#define INLAY_SM 90
#endif

// Whether this pass has sm_90a's instructions. Their wrappers need the "C" constraint of CUDA 12.5.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define INLAY_HAS_SM90A 1
#elif defined(INLAY_SIMULATED) && INLAY_SM == 90
#define INLAY_HAS_SM90A 1
#else
#define INLAY_HAS_SM90A 0
#endif
