// A stand-in for the CUDA driver and cuBLAS, with two GPUs. It is stricter than the real ones: the host
// faults on device memory, the device aborts outside an allocation, and work runs only when its own stream is
// waited for.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

struct CUstream_st;  // NOLINT(readability-identifier-naming)

namespace inlay::fake {

/// What a test may set, and what the machine counts.
struct State {
  int devices = 2;
  int sm = 90;
  int driver_version = 0;  ///< 0 is the toolkit's.
  bool has_pools = true;
  bool capturing = false;
  bool capturing_elsewhere = false;  ///< Another thread captures in global mode, which forbids unsafe calls.
  bool drops_work = false;
  std::size_t memory_bytes = std::size_t{16} << 30;
  int cublas_calls_to_accept = 1 << 30;  ///< It answers later ones with the refusal.
  int cublas_refusal = 0;                ///< A cublasStatus_t. 0 declines them as not supported.
  double cublas_gain = 1;                ///< A factor by which its products are wrong.
  int cublas_spoilt_diagonal = -1;       ///< The element of C's diagonal that it makes 1,000.

  std::size_t used_bytes = 0;
  std::size_t peak_bytes = 0;
  std::atomic<std::size_t> uploaded_bytes = 0;
  std::atomic<std::size_t> overlapped_bytes = 0;  ///< Copied while a product was pending in another stream.
  std::atomic<int> initialisations = 0;
  std::atomic<int> contexts = 0;
  std::atomic<int> waits = 0;
  std::atomic<int> modules = 0;
  std::atomic<int> launches = 0;
  std::atomic<int> whole_emulations = 0;
  std::atomic<int> emulations_in_panels = 0;
  std::atomic<std::size_t> pool_threshold = 0;
  std::atomic<int> cublas_loads = 0;
  std::atomic<int> cublas_handles = 0;
  std::atomic<int> cublas_calls = 0;
  std::atomic<int> fused_calls = 0;  ///< Those of them that went to cuBLASLt.
  std::atomic<int> last_compute_type = 0;
};

State& state();

/// Makes Inlay load this library as its driver and its cuBLAS. Call it before Inlay's first use of either.
void install();

/// The device of this thread's current context, or -1.
int current_device();

/// Where the host can reach device or managed memory. Aborts unless all the bytes are in one allocation.
void* resolve(const void* address, std::size_t bytes);

/// For a product.
void enqueue(CUstream_st* stream, std::function<void()> work);

}  // namespace inlay::fake
