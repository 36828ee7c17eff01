// Launches a kernel, on a GPU or in the simulator. Not part of inlay.cuh, since it needs <string>.
#pragma once

#include <cstddef>
#include <string>

#if !defined(INLAY_SIMULATED)
#include <cuda_runtime.h>
#endif

#include "core/shared_layout.hpp"
#include "host/options.hpp"

namespace inlay {

/// What goes between <<< and >>>.
struct Launch {
  dim3 grid = 1;
  dim3 block = 1;
  std::size_t shared_bytes = 0;  ///< Dynamic shared memory for each block: see dynamic_shared().
  cudaStream_t stream = nullptr;
  unsigned cluster = 1;  ///< Blocks along x in each cluster. More than one needs a GPU of sm_90 or later.
};

namespace detail {

/// A call of the CUDA runtime failed.
struct CudaFailure : Error {
  CudaFailure(const std::string& text, int code) : Error(text), status(code) {}
  int status;  ///< A cudaError_t.
};

inline void check_launch_shape(const Launch& config) {
  const auto text = [](dim3 size) {
    return std::to_string(size.x) + " x " + std::to_string(size.y) + " x " + std::to_string(size.z);
  };
  const auto fits = [](dim3 size, dim3 most) {
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;  // 0 wraps around
  };
  const dim3 block = config.block;
  if (!fits(block, {1024, 1024, 64}) || block.x * block.y * block.z > 1024) {
    throw Error("cannot launch blocks of " + text(block) +
                " threads: a block has 1 to 1024, at most 64 along z");
  }
  const dim3 largest_grid(0x7fffffff, 65535, 65535);
  if (!fits(config.grid, largest_grid)) {
    throw Error("cannot launch a grid of " + text(config.grid) + " blocks: a grid is from 1 x 1 x 1 to " +
                text(largest_grid));
  }
}

inline void check_shared_bytes(std::size_t needed, std::size_t available) {
  if (needed <= available) return;
  throw Error("the launch needs " + std::to_string(needed) + " bytes of dynamic shared memory, but only " +
              std::to_string(available) + " are available");
}

#if !defined(INLAY_SIMULATED)

inline void check_launch_step(cudaError_t status, const char* step) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so it must not surface again at the caller's next check
  throw CudaFailure(std::string("cannot ") + step + ": " + cudaGetErrorString(status) + " (" +
                        cudaGetErrorName(status) + ")",
                    status);
}

/// Raises the kernel's limit all the way, so that launches from other host threads never lower it.
inline void allow_shared_bytes(const void* kernel, std::size_t bytes) {
  cudaFuncAttributes attributes{};
  check_launch_step(cudaFuncGetAttributes(&attributes, kernel), "load the kernel");
  if (bytes <= static_cast<std::size_t>(attributes.maxDynamicSharedSizeBytes)) return;
  int device = 0;
  int capacity = 0;
  check_launch_step(cudaGetDevice(&device), "find the current device");
  check_launch_step(cudaDeviceGetAttribute(&capacity, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                    "read the device's shared-memory size");
  const int available = capacity - static_cast<int>(attributes.sharedSizeBytes);
  check_shared_bytes(bytes, static_cast<std::size_t>(available));
  check_launch_step(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, available),
                    "raise the kernel's shared-memory limit");
}

#endif

}  // namespace detail

/// Runs `kernel(arguments...)` on every thread of the grid, raising the kernel's limit on dynamic shared
/// memory if need be. Throws Error if the launch is refused. On a GPU it returns at once; the simulator
/// returns when the kernel has ended, and throws for faults inside it too.
template <class... Parameters>
void launch(void (*kernel)(Parameters...), const Launch& config,
            const typename detail::Identity<Parameters>::type&... arguments) {
  detail::check_launch_shape(config);
#if defined(INLAY_SIMULATED)
  detail::check_shared_bytes(config.shared_bytes, detail::shared_capacity(INLAY_SM));
  if (config.cluster != 1) throw Error("cannot launch clusters in the simulator");
  const auto thread = [&] { kernel(arguments...); };
  const auto call = [](const void* closure) { (*static_cast<decltype(&thread)>(closure))(); };
  detail::sim::run({config.grid, config.block, config.shared_bytes, call, &thread});
#else
  const auto* entry = reinterpret_cast<const void*>(kernel);
  if (config.shared_bytes > 0) detail::allow_shared_bytes(entry, config.shared_bytes);
  void* addresses[] = {const_cast<void*>(static_cast<const void*>(&arguments))..., nullptr};
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {config.cluster, 1, 1};
  const cudaLaunchConfig_t how{config.grid,   config.block, config.shared_bytes,
                               config.stream, &cluster,     config.cluster == 1 ? 0U : 1U};
  detail::check_launch_step(cudaLaunchKernelExC(&how, entry, addresses), "launch the kernel");
#endif
}

}  // namespace inlay
