#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "host/fake/machine.hpp"

namespace inlay::fake {
namespace {

struct Allocation {
  std::size_t bytes;
  char* storage;
  int device;
  bool managed;
  bool is_counted = true;
};

std::recursive_mutex mutex;
std::map<CUdeviceptr, Allocation> allocations;
std::map<CUstream, std::vector<std::function<void()>>> queues;
std::set<CUstream> multiplying;
std::array<char, 8> contexts;
thread_local std::array<int, 8> context_stack;
thread_local int context_depth = 0;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

bool spoils_a_capture() {
  return state().capturing_elsewhere && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL;
}

CUcontext context_of(int device) {
  return device < 0 ? nullptr : reinterpret_cast<CUcontext>(&contexts[device]);
}

const std::pair<const CUdeviceptr, Allocation>* find(CUdeviceptr address) {
  auto next = allocations.upper_bound(address);
  if (next == allocations.begin()) return nullptr;
  --next;
  return address < next->first + next->second.bytes ? &*next : nullptr;
}

void* resolve_address(CUdeviceptr address, std::size_t bytes) {
  return resolve(reinterpret_cast<void*>(address), bytes);
}

CUresult allocate(CUdeviceptr* address, std::size_t bytes, bool managed) {
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (spoils_a_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  const std::lock_guard lock(mutex);
  if (bytes > state().memory_bytes - state().used_bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  const auto map = [&](int access) {
    return static_cast<char*>(
        mmap(nullptr, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  };
  char* storage = map(PROT_READ | PROT_WRITE);
  std::memset(storage, 0xff, std::min<std::size_t>(bytes, 1 << 22));
  *address = reinterpret_cast<CUdeviceptr>(managed ? storage : map(PROT_NONE));
  allocations[*address] = {bytes, storage, current_device(), managed};
  state().used_bytes += bytes;
  state().peak_bytes = std::max(state().peak_bytes, state().used_bytes);
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address) {
  const std::lock_guard lock(mutex);
  const Allocation allocation = allocations.at(address);
  allocations.erase(address);
  if (allocation.is_counted) state().used_bytes -= allocation.bytes;
  munmap(allocation.storage, allocation.bytes);
  if (!allocation.managed) munmap(reinterpret_cast<void*>(address), allocation.bytes);
  return CUDA_SUCCESS;
}

CUresult submit(CUstream stream, std::function<void()> work) {
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  const std::lock_guard lock(mutex);
  queues[stream].push_back(std::move(work));
  return CUDA_SUCCESS;
}

CUresult submit_transfer(CUstream stream, std::size_t bytes, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  if (multiplying.size() > multiplying.count(stream)) state().overlapped_bytes += bytes;
  return submit(stream, std::move(work));
}

template <class T, class Value>
CUresult answer(T* to, Value value) {
  *to = value;
  return CUDA_SUCCESS;
}

}  // namespace

State& state() {
  static State all;
  return all;
}

void install() {
  Dl_info self{};
  dladdr(&contexts, &self);
  setenv("INLAY_DRIVER_LIBRARY", self.dli_fname, 1);
  setenv("INLAY_CUBLAS_LIBRARY", self.dli_fname, 1);
  setenv("INLAY_CUBLASLT_LIBRARY", self.dli_fname, 1);
}

int current_device() { return context_depth == 0 ? -1 : context_stack[context_depth - 1]; }

void* resolve(const void* address, std::size_t bytes) {
  const std::lock_guard lock(mutex);
  const auto first = reinterpret_cast<CUdeviceptr>(address);
  const auto* found = find(first);
  if (found == nullptr || first + bytes > found->first + found->second.bytes) {
    std::fprintf(stderr, "the fake GPU touched %zu bytes at %p, outside its allocations\n", bytes, address);
    std::abort();
  }
  return found->second.storage + (first - found->first);
}

void enqueue(CUstream stream, std::function<void()> work) {
  const std::lock_guard lock(mutex);
  queues[stream].push_back(std::move(work));
  multiplying.insert(stream);
}

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned) {
  ++state().initialisations;
  return state().devices == 0 ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
  return answer(version, state().driver_version != 0 ? state().driver_version : CUDA_VERSION);
}
CUresult cuGetErrorName(CUresult, const char**) { return CUDA_ERROR_INVALID_VALUE; }
CUresult cuGetErrorString(CUresult, const char**) { return CUDA_ERROR_INVALID_VALUE; }

CUresult cuDeviceGet(CUdevice* device, int ordinal) { return answer(device, ordinal); }
CUresult cuDeviceGetCount(int* count) { return answer(count, state().devices); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return answer(bytes, state().memory_bytes); }
CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::snprintf(name, size, "Fake GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, state().sm / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, state().sm % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 228 << 10},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, state().has_pools}};
  return answer(value, values.at(attribute));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ++state().contexts;
  return answer(context, context_of(device));
}
CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned*, int* active) { return answer(active, 0); }
CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, context_of(current_device())); }
CUresult cuCtxGetDevice(CUdevice* device) { return answer(device, current_device()); }
CUresult cuCtxPushCurrent(CUcontext context) {
  return answer(&context_stack.at(context_depth++), reinterpret_cast<char*>(context) - contexts.data());
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  return answer(context, context_of(context_stack.at(--context_depth)));
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  if (state().initialisations == 0) return CUDA_ERROR_NOT_INITIALIZED;
  const std::lock_guard lock(mutex);
  const auto* found = find(address);
  for (unsigned i = 0; i < count && found != nullptr; ++i) {
    int& value = *static_cast<int*>(values[i]);
    if (attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) value = CU_MEMORYTYPE_DEVICE;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED) value = found->second.managed;
    if (attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) value = found->second.device;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(size_t* free, size_t*) {
  const std::lock_guard lock(mutex);
  return answer(free, state().memory_bytes - state().used_bytes);
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) { return allocate(address, bytes, false); }
CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned) {
  return allocate(address, bytes, true);
}
CUresult cuMemFree(CUdeviceptr address) { return release(address); }
CUresult cuMemAllocHost(void** data, size_t bytes) { return answer(data, std::malloc(bytes)); }
CUresult cuMemFreeHost(void* data) {
  std::free(data);
  return CUDA_SUCCESS;
}
CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps*) {
  return answer(pool, reinterpret_cast<CUmemoryPool>(&allocations));
}
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute, void* threshold) {
  state().pool_threshold = *static_cast<cuuint64_t*>(threshold);
  return CUDA_SUCCESS;
}
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool, CUstream) {
  return allocate(address, bytes, false);
}
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  if (spoils_a_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  {
    // The stream's later allocations could have this memory at once.
    const std::lock_guard lock(mutex);
    Allocation& allocation = allocations.at(address);
    allocation.is_counted = false;
    state().used_bytes -= allocation.bytes;
  }
  return submit(stream, [=] { release(address); });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  state().uploaded_bytes += bytes;
  return submit_transfer(stream, bytes, [=] { std::memcpy(resolve_address(to, bytes), from, bytes); });
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return submit_transfer(stream, bytes, [=] { std::memcpy(to, resolve_address(from, bytes), bytes); });
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return submit(stream,
                [=] { std::memcpy(resolve_address(to, bytes), resolve_address(from, bytes), bytes); });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
  return submit(stream, [=] { std::memset(resolve_address(to, bytes), byte, bytes); });
}

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  return answer(stream, static_cast<CUstream>(std::malloc(1)));
}
CUresult cuStreamDestroy(CUstream stream) { return cuMemFreeHost(stream); }
CUresult cuStreamSynchronize(CUstream stream) {
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (state().capturing || spoils_a_capture()) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  ++state().waits;
  const std::lock_guard lock(mutex);
  for (const auto& work : std::exchange(queues[stream], {})) work();
  multiplying.erase(stream);
  return CUDA_SUCCESS;
}
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus* status) {
  return answer(status, state().capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return answer(mode, std::exchange(capture_mode, *mode));
}

CUresult cuEventCreate(CUevent*, unsigned) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventDestroy(CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventRecord(CUevent, CUstream) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventSynchronize(CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuEventElapsedTime(float*, CUevent, CUevent) { return CUDA_ERROR_NOT_SUPPORTED; }

// Kernels are loaded and counted, but do not run.
CUresult cuModuleLoadData(CUmodule*, const void* image) {
  ++state().modules;
  return std::string_view(static_cast<const char*>(image)).starts_with("\177ELF") ? CUDA_SUCCESS
                                                                                  : CUDA_ERROR_INVALID_IMAGE;
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char*) {
  return answer(function, reinterpret_cast<CUfunction>(context_of(current_device())));
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return answer(value, 0); }
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) { return CUDA_SUCCESS; }
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction, int, size_t) {
  return answer(blocks, 2);
}
CUresult cuTensorMapEncodeTiled(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*, const cuuint64_t*,
                                const cuuint64_t*, const cuuint32_t*, const cuuint32_t*,
                                CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion,
                                CUtensorMapFloatOOBfill) {
  return CUDA_SUCCESS;
}
CUresult cuLaunchKernelEx(const CUlaunchConfig*, CUfunction function, void**, void**) {
  ++state().launches;
  return reinterpret_cast<CUcontext>(function) == context_of(current_device()) ? CUDA_SUCCESS
                                                                               : CUDA_ERROR_INVALID_HANDLE;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)

}  // namespace inlay::fake
