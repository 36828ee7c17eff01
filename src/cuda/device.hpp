// The GPUs of this machine. Failures in this folder are thrown as inlay::Error.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming): the driver's handles point to these
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUmemPoolHandle_st;
struct CUstream_st;
// NOLINTEND(readability-identifier-naming)

namespace inlay::detail::cuda {

using StreamHandle = CUstream_st*;

struct DeviceFacts {
  std::string name;
  int sm = 0;  ///< 10 × the compute capability.
  int multiprocessors = 0;
  int shared_bytes_per_block = 0;  ///< The most that a kernel may ask for.
  int shared_bytes_per_multiprocessor = 0;
  int l2_bytes = 0;
  std::size_t memory_bytes = 0;
};

/// Initialises CUDA. Null if there is a GPU; otherwise the reason, which lives as long as the program.
const char* why_no_device();
/// Initialises CUDA. Zero without a driver.
int device_count();
/// The device of this thread's current context, or 0 if it has none. Needs a GPU.
int current_ordinal();

/// One for each GPU, never destroyed. Work runs in the primary context, which the CUDA runtime uses too.
class Device {
 public:
  /// Does not create the context.
  static Device& get(int ordinal);

  Device(int ordinal, DeviceFacts facts) : ordinal_(ordinal), facts_(std::move(facts)) {}

  int ordinal() const { return ordinal_; }
  const DeviceFacts& facts() const { return facts_; }

  /// Whether anything in this process has created the context. If not, no work can be pending in it.
  bool is_active() const;
  CUctx_st* context();
  /// Where stream-ordered buffers come from. Null if the device has no memory pools.
  CUmemPoolHandle_st* pool();
  /// From now on the pool keeps at least this much across a synchronisation, once it has been borrowed.
  void retain(std::size_t bytes);
  std::size_t free_bytes();

 private:
  int ordinal_;
  DeviceFacts facts_;
  std::mutex mutex_;
  std::atomic<CUctx_st*> context_ = nullptr;
  std::once_flag pool_made_;
  CUmemPoolHandle_st* pool_ = nullptr;
  std::size_t retained_bytes_ = 0;
};

/// Makes a device's context current in this thread, and then restores what was current before.
/// Buffers, streams, events, copies and launches need one to be alive, from their making to their end.
class DeviceScope {
 public:
  explicit DeviceScope(Device& device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  bool pushed_ = false;
};

/// A named span in a profiler's timeline. It costs a few nanoseconds when none is attached.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  ~TraceRange();
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace inlay::detail::cuda
