#include "cuda/memory.hpp"

#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "cuda/driver.hpp"
#include "inlay/host/options.hpp"
#include "text/text.hpp"

namespace inlay::detail::cuda {
namespace {

struct OutOfMemory : Error {
  using Error::Error;
};

void check_allocation(CUresult result, Device& device, std::size_t bytes) {
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    throw OutOfMemory(text("GPU {} is out of memory: {} bytes are needed and {} are free", device.ordinal(),
                           bytes, device.free_bytes()));
  }
  check(result, "allocate GPU memory");
}

}  // namespace

Location locate(const void* pointer) {
  if (!driver_status().loaded()) return {};
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  unsigned type = 0;
  unsigned managed = 0;
  int ordinal = -1;
  std::array<void*, 3> answers{&type, &managed, &ordinal};
  // It fails if CUDA is not initialised, and then there is no device memory.
  const CUresult result = driver().cuPointerGetAttributes(attributes.size(), attributes.data(),
                                                          answers.data(), address_of(pointer));
  if (result != CUDA_SUCCESS) return {};
  if (managed != 0) return {MemoryKind::managed};
  return type == CU_MEMORYTYPE_DEVICE ? Location{MemoryKind::device, ordinal} : Location{};
}

bool is_unreadable(const void* pointer) {
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{const_cast<void*>(pointer), 1};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT;
}

Buffer::Buffer(Device& device, std::size_t bytes) : size_(bytes) {
  if (bytes == 0) return;
  const DeviceScope scope(device);
  CUdeviceptr address = 0;
  check_allocation(driver().cuMemAlloc(&address, bytes), device, bytes);
  memory_ = {reinterpret_cast<void*>(address), Free{&device, nullptr, false}};
}

Buffer::Buffer(Device& device, std::size_t bytes, StreamHandle stream) : size_(bytes) {
  if (bytes == 0) return;
  const DeviceScope scope(device);
  const RelaxedCapture relaxed;
  CUmemoryPool pool = device.pool();
  CUdeviceptr address = 0;
  check_allocation(pool != nullptr ? driver().cuMemAllocFromPoolAsync(&address, bytes, pool, stream)
                                   : driver().cuMemAlloc(&address, bytes),
                   device, bytes);
  memory_ = {reinterpret_cast<void*>(address), Free{&device, stream, true}};
}

Buffer Buffer::if_possible(Device& device, std::size_t bytes, StreamHandle stream) {
  try {
    return {device, bytes, stream};
  } catch (const OutOfMemory&) {
    return {};
  }
}

void Buffer::Free::operator()(void* memory) const {
  const Driver& api = driver();
  if (api.cuCtxPushCurrent(device->context()) != CUDA_SUCCESS) return;  // the driver has shut down
  const RelaxedCapture relaxed;
  if (ordered && device->pool() != nullptr) {
    api.cuMemFreeAsync(address_of(memory), stream);
  } else {
    if (ordered) api.cuStreamSynchronize(stream);
    api.cuMemFree(address_of(memory));
  }
  CUcontext popped = nullptr;
  api.cuCtxPopCurrent(&popped);
}

void copy_to_device(void* to, const void* from, std::size_t bytes, StreamHandle stream) {
  if (bytes > 0) check(driver().cuMemcpyHtoDAsync(address_of(to), from, bytes, stream), "copy to the GPU");
}

void copy_to_host(void* to, const void* from, std::size_t bytes, StreamHandle stream) {
  if (bytes > 0) check(driver().cuMemcpyDtoHAsync(to, address_of(from), bytes, stream), "copy from the GPU");
}

void copy_on_device(void* to, const void* from, std::size_t bytes, StreamHandle stream) {
  if (bytes == 0) return;
  check(driver().cuMemcpyDtoDAsync(address_of(to), address_of(from), bytes, stream), "copy on the GPU");
}

void fill(void* to, unsigned char byte, std::size_t bytes, StreamHandle stream) {
  if (bytes > 0) check(driver().cuMemsetD8Async(address_of(to), byte, bytes, stream), "fill GPU memory");
}

}  // namespace inlay::detail::cuda
