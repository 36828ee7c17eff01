// Device memory, copies, and what kind of memory a pointer names.
#pragma once

#include <cstddef>
#include <memory>

#include "cuda/device.hpp"

namespace inlay::detail::cuda {

enum class MemoryKind { host, device, managed };

struct Location {
  MemoryKind kind = MemoryKind::host;
  int device = -1;  ///< The owner of device memory.
};

/// Needs no context and does not initialise CUDA. Pinned memory is host memory, as is everything where there
/// is no driver.
Location locate(const void* pointer);

/// Whether the process surely cannot read the address. The driver does not know what a graph allocates while
/// it is being captured, and this tells that memory from the host's.
bool is_unreadable(const void* pointer);

/// Device memory, aligned to 256 bytes. Exhaustion is an Error that gives the bytes needed and the bytes
/// free.
class Buffer {
 public:
  Buffer() = default;
  /// Usable at once, in any stream.
  Buffer(Device& device, std::size_t bytes);
  /// Allocated and freed in the stream's order, without waiting: for a call's workspace.
  Buffer(Device& device, std::size_t bytes, StreamHandle stream);

  /// The same, or an empty buffer where memory is exhausted.
  static Buffer if_possible(Device& device, std::size_t bytes, StreamHandle stream);

  void* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    Device* device;
    StreamHandle stream;
    bool ordered;
    void operator()(void* memory) const;
  };

  std::unique_ptr<void, Free> memory_;
  std::size_t size_ = 0;
};

// These enqueue work. The host memory that they name must stay as it is until the stream is synchronised.
void copy_to_device(void* to, const void* from, std::size_t bytes, StreamHandle stream);
void copy_to_host(void* to, const void* from, std::size_t bytes, StreamHandle stream);
void copy_on_device(void* to, const void* from, std::size_t bytes, StreamHandle stream);
void fill(void* to, unsigned char byte, std::size_t bytes, StreamHandle stream);

}  // namespace inlay::detail::cuda
