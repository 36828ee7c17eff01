#include <cstring>
#include <inlay/host/options.hpp>
#include <new>
#include <string>

#include "support/device_array.hpp"

namespace inlay::test {

#if defined(INLAY_SIMULATED)

constexpr std::align_val_t alignment{256};

DeviceBytes::DeviceBytes(const void* source, std::size_t bytes)
    : bytes_(bytes), memory_(::operator new(bytes, alignment)) {
  if (source != nullptr) std::memcpy(data(), source, bytes);
}

void DeviceBytes::copy_to(void* destination) const {
  if (bytes_ > 0) std::memcpy(destination, data(), bytes_);
}

void DeviceBytes::Free::operator()(void* memory) const { ::operator delete(memory, alignment); }

#else

namespace {

void check(cudaError_t status, const std::string& step) {
  if (status != cudaSuccess) throw Error(step + " failed: " + cudaGetErrorString(status));
}

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating " + std::to_string(bytes) + " bytes");
  return memory;
}

}  // namespace

DeviceBytes::DeviceBytes(const void* source, std::size_t bytes) : bytes_(bytes), memory_(allocate(bytes)) {
  if (source != nullptr)
    check(cudaMemcpy(data(), source, bytes, cudaMemcpyHostToDevice), "a copy to the GPU");
  check(cudaDeviceSynchronize(), "a copy to the GPU");  // so that a kernel on any stream sees it
}

void DeviceBytes::copy_to(void* destination) const {
  check(cudaDeviceSynchronize(), "a kernel");
  if (bytes_ > 0)
    check(cudaMemcpy(destination, data(), bytes_, cudaMemcpyDeviceToHost), "a copy from the GPU");
}

void DeviceBytes::Free::operator()(void* memory) const { cudaFree(memory); }

#endif

}  // namespace inlay::test
