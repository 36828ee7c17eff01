#include "cuda/device.hpp"

#include <array>
#include <deque>

#include "cuda/driver.hpp"
#include "inlay/host/options.hpp"
#include "text/text.hpp"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define INLAY_WITH_NVTX 1
#endif

namespace inlay::detail::cuda {
namespace {

/// What the pool keeps between calls. Giving memory back and mapping it again costs more than a small
/// product.
constexpr cuuint64_t retained_pool_bytes = cuuint64_t{32} << 20;

CUdevice handle_of(int ordinal) {
  CUdevice handle = 0;
  check(driver().cuDeviceGet(&handle, ordinal), "open the GPU");
  return handle;
}

int attribute_of(CUdevice handle, CUdevice_attribute attribute) {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, attribute, handle), "read a property of the GPU");
  return value;
}

DeviceFacts facts_of(CUdevice handle) {
  DeviceFacts facts;
  std::array<char, 256> name{};
  check(driver().cuDeviceGetName(name.data(), name.size() - 1, handle), "read the GPU's name");
  facts.name = name.data();
  facts.sm = 10 * attribute_of(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
             attribute_of(handle, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  facts.multiprocessors = attribute_of(handle, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  facts.shared_bytes_per_block = attribute_of(handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  facts.shared_bytes_per_multiprocessor =
      attribute_of(handle, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  facts.l2_bytes = attribute_of(handle, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  check(driver().cuDeviceTotalMem(&facts.memory_bytes, handle), "read the GPU's memory size");
  return facts;
}

struct Machine {
  std::deque<Device> devices;
  std::string failure;

  Machine() {
    try {
      const CUresult started = driver().cuInit(0);
      int count = 0;
      if (started != CUDA_ERROR_NO_DEVICE) {
        check(started, "initialise CUDA");
        check(driver().cuDeviceGetCount(&count), "count the GPUs");
      }
      for (int ordinal = 0; ordinal < count; ++ordinal) {
        devices.emplace_back(ordinal, facts_of(handle_of(ordinal)));
      }
      if (count == 0) failure = "no GPU (the CUDA driver sees none)";
    } catch (const Error& error) {
      devices.clear();
      failure = error.what();
    }
  }
};

Machine& machine() {
  static Machine& once = *new Machine;
  return once;
}

/// Null on failure: buffers then come from the plain allocator.
CUmemoryPool make_pool(int ordinal) {
  if (attribute_of(handle_of(ordinal), CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED) == 0) return nullptr;
  const RelaxedCapture relaxed;
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  CUmemoryPool pool = nullptr;
  if (driver().cuMemPoolCreate(&pool, &properties) != CUDA_SUCCESS) return nullptr;
  cuuint64_t threshold = retained_pool_bytes;
  driver().cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
  return pool;
}

}  // namespace

const char* why_no_device() { return machine().failure.empty() ? nullptr : machine().failure.c_str(); }

int device_count() { return static_cast<int>(machine().devices.size()); }

int current_ordinal() {
  CUcontext current = nullptr;
  check(driver().cuCtxGetCurrent(&current), "find the current context");
  CUdevice handle = 0;
  if (current != nullptr) check(driver().cuCtxGetDevice(&handle), "find the current device");
  return handle;  // a CUdevice is its ordinal
}

Device& Device::get(int ordinal) {
  Machine& all = machine();
  if (ordinal < 0 || ordinal >= static_cast<int>(all.devices.size())) {
    throw Error(text("there is no GPU {}: {}", ordinal,
                     all.devices.empty() ? all.failure : text("the last one is {}", all.devices.size() - 1)));
  }
  return all.devices[ordinal];
}

bool Device::is_active() const {
  if (context_.load(std::memory_order_acquire) != nullptr) return true;
  unsigned flags = 0;
  int active = 0;
  check(driver().cuDevicePrimaryCtxGetState(handle_of(ordinal_), &flags, &active), "read the GPU's state");
  return active != 0;
}

CUctx_st* Device::context() {
  if (CUcontext known = context_.load(std::memory_order_acquire)) return known;
  const std::lock_guard lock(mutex_);
  if (context_ == nullptr) {
    CUcontext retained = nullptr;
    check(driver().cuDevicePrimaryCtxRetain(&retained, handle_of(ordinal_)), "create a context on the GPU");
    context_ = retained;
  }
  return context_;
}

CUmemPoolHandle_st* Device::pool() {
  std::call_once(pool_made_, [this] { pool_ = make_pool(ordinal_); });
  return pool_;
}

void Device::retain(std::size_t bytes) {
  CUmemoryPool memory = pool();
  const std::lock_guard lock(mutex_);
  if (memory == nullptr || bytes <= retained_bytes_) return;
  retained_bytes_ = bytes;
  const RelaxedCapture relaxed;
  cuuint64_t threshold = bytes + 2 * retained_pool_bytes;  // the pool maps more than is asked for
  driver().cuMemPoolSetAttribute(memory, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
}

std::size_t Device::free_bytes() {
  const DeviceScope scope(*this);
  std::size_t free = 0;
  std::size_t total = 0;
  check(driver().cuMemGetInfo(&free, &total), "read the GPU's free memory");
  return free;
}

DeviceScope::DeviceScope(Device& device) {
  CUcontext wanted = device.context();
  CUcontext current = nullptr;
  check(driver().cuCtxGetCurrent(&current), "find the current context");
  if (current == wanted) return;
  check(driver().cuCtxPushCurrent(wanted), "make the GPU current");
  pushed_ = true;
}

DeviceScope::~DeviceScope() {
  CUcontext popped = nullptr;
  if (pushed_) driver().cuCtxPopCurrent(&popped);
}

#if defined(INLAY_WITH_NVTX)
TraceRange::TraceRange(const char* name) { nvtxRangePushA(name); }
TraceRange::~TraceRange() { nvtxRangePop(); }
#else
TraceRange::TraceRange(const char*) {}
TraceRange::~TraceRange() = default;
#endif

}  // namespace inlay::detail::cuda
