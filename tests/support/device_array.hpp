// Memory that kernels can reach, on a GPU and in the simulator.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace inlay::test {

/// Untyped global memory of exactly the size given, aligned to 256 bytes. Failures throw inlay::Error.
class DeviceBytes {
 public:
  /// A null `source` leaves it uninitialised.
  DeviceBytes(const void* source, std::size_t bytes);

  [[nodiscard]] void* data() const { return memory_.get(); }

  /// Waits for every kernel first.
  void copy_to(void* destination) const;

 private:
  struct Free {
    void operator()(void* memory) const;
  };

  std::size_t bytes_;
  std::unique_ptr<void, Free> memory_;
};

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values)
      : size_(values.size()), bytes_(values.data(), size_ * sizeof(T)) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(bytes_.data()); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Waits for every kernel, and throws inlay::Error if one failed.
  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size_);
    bytes_.copy_to(values.data());
    return values;
  }

 private:
  std::size_t size_;
  DeviceBytes bytes_;
};

}  // namespace inlay::test
