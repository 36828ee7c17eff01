// Memory that both the host and kernels reach, so that an example runs on a GPU and in the simulator.
#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>

#if defined(INLAY_SIMULATED)

template <class T>
auto managed_array(std::size_t count) {
  return std::make_unique<T[]>(count);
}

inline void wait_for_kernels() {}

#else

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
auto managed_array(std::size_t count) {
  T* data = nullptr;
  check_cuda(cudaMallocManaged(&data, count * sizeof(T)));
  return std::unique_ptr<T[], cudaError_t (*)(void*)>(data, cudaFree);
}

inline void wait_for_kernels() { check_cuda(cudaDeviceSynchronize()); }

#endif
