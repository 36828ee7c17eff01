// Where host calls run.
#pragma once

#include <cstddef>

struct CUstream_st;  // NOLINT(readability-identifier-naming): cudaStream_t and CUstream point to it

#define INLAY_EXPORT __attribute__((visibility("default")))

namespace inlay {

/// Where host calls run: a device and a stream, or the CPU. It owns nothing, so it is cheap to make and to
/// copy, and many threads may use one at once.
class INLAY_EXPORT Context {
 public:
  /// The device that is current now, and its default stream. The CPU where there is no usable GPU.
  Context();

  /// The stream must belong to the device's primary context, as those of the CUDA runtime do.
  /// Throws Error if there is no such device.
  explicit Context(int device, CUstream_st* stream = nullptr);

  /// The CPU, without initialising CUDA.
  static Context cpu();

  bool has_gpu() const { return device_ >= 0; }
  int device() const { return device_; }  ///< -1 for the CPU.
  CUstream_st* stream() const { return stream_; }

  /// The most device memory that one call may borrow.
  std::size_t workspace_limit() const { return workspace_limit_; }
  void set_workspace_limit(std::size_t bytes) { workspace_limit_ = bytes; }

  /// Waits for everything in the stream.
  void synchronize() const;

  /// Why there is no GPU, as one phrase that lives as long as the program; empty if there is one.
  const char* why_no_gpu() const { return why_no_gpu_; }

 private:
  struct NoGpu {
    const char* reason;
  };
  explicit Context(NoGpu absent) : why_no_gpu_(absent.reason) {}

  int device_ = -1;
  CUstream_st* stream_ = nullptr;
  const char* why_no_gpu_ = "";
  std::size_t workspace_limit_ = std::size_t{1} << 30;
};

}  // namespace inlay
