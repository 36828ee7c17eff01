// An array in the GPU's own memory, or in the host's under the simulator.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "managed.hpp"

template <class T>
class DeviceVector {
 public:
  /// `count` elements that repeat `pattern`, which is not empty.
  DeviceVector(const std::vector<T>& pattern, std::size_t count) : data_(allocate(count)), size_(count) {
    std::size_t filled = std::min(pattern.size(), count);
    move(data(), pattern.data(), filled);
    for (; filled < count; filled *= 2) move(data() + filled, data(), std::min(filled, count - filled));
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  std::vector<T> to_host() const { return to_host(0, size_); }
  std::vector<T> to_host(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    wait_for_kernels();
    move(values.data(), data() + first, count);
    return values;
  }

 private:
#if defined(INLAY_SIMULATED)
  static std::shared_ptr<T[]> allocate(std::size_t count) { return managed_array<T>(count); }
  static void move(T* to, const T* from, std::size_t count) { std::memcpy(to, from, count * sizeof(T)); }
#else
  static std::shared_ptr<T[]> allocate(std::size_t count) {
    T* data = nullptr;
    check_cuda(cudaMalloc(&data, count * sizeof(T)));
    return std::shared_ptr<T[]>(data, cudaFree);
  }
  static void move(T* to, const T* from, std::size_t count) {
    check_cuda(cudaMemcpy(to, from, count * sizeof(T), cudaMemcpyDefault));
  }
#endif

  std::shared_ptr<T[]> data_;
  std::size_t size_;
};
