// This folder in a build without the CUDA toolkit: there is no library and no device, and all memory is host
// memory.
#include "cuda/cublas.hpp"
#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "cuda/nvrtc.hpp"
#include "cuda/stream.hpp"

namespace inlay::detail::cuda {
namespace {

[[noreturn]] void refuse() { throw Error(why_no_device()); }

}  // namespace

const char* why_no_device() { return "Inlay was built without CUDA"; }
int device_count() { return 0; }
Location locate(const void*) { return {}; }
bool is_unreadable(const void*) { return false; }

const LibraryStatus& driver_status() {
  static const LibraryStatus& status = *new LibraryStatus{why_no_device(), "", 0, 0};
  return status;
}
const LibraryStatus& nvrtc_status() { return driver_status(); }
const LibraryStatus& cublas_status() { return driver_status(); }

const std::vector<int>& nvrtc_targets() {
  static const std::vector<int> none;
  return none;
}

TraceRange::TraceRange(const char*) {}
TraceRange::~TraceRange() = default;  // NOLINT(performance-trivially-destructible)
DeviceScope::~DeviceScope() = default;
void Buffer::Free::operator()(void*) const {}

int current_ordinal() { refuse(); }
Device& Device::get(int) { refuse(); }
bool Device::is_active() const { refuse(); }
void Device::retain(std::size_t) { refuse(); }
std::size_t Device::free_bytes() { refuse(); }
DeviceScope::DeviceScope(Device&) { refuse(); }
Buffer::Buffer(Device&, std::size_t) { refuse(); }
Buffer::Buffer(Device&, std::size_t, StreamHandle) { refuse(); }
Buffer Buffer::if_possible(Device&, std::size_t, StreamHandle) { refuse(); }
void copy_to_device(void*, const void*, std::size_t, StreamHandle) { refuse(); }
void copy_to_host(void*, const void*, std::size_t, StreamHandle) { refuse(); }
void copy_on_device(void*, const void*, std::size_t, StreamHandle) { refuse(); }
void fill(void*, unsigned char, std::size_t, StreamHandle) { refuse(); }
void synchronize(StreamHandle) { refuse(); }
bool is_capturing(StreamHandle) { refuse(); }
Stream::Stream() { refuse(); }
Event::Event() { refuse(); }
void Event::record(StreamHandle) { refuse(); }
double Event::milliseconds_since(const Event&) const { refuse(); }
Kernel::Kernel(Device&, const std::string&, const std::string&) { refuse(); }
Kernel Kernel::with_shared_bytes(int) const { refuse(); }
void Kernel::launch_with(Extent, Extent, StreamHandle, void**) const { refuse(); }
int Kernel::blocks_per_multiprocessor(int) const { refuse(); }
void encode(TensorMap&, const TensorShape&) { refuse(); }
Code nvrtc_compile(const Program&, CodeKind) { refuse(); }
bool cublas_gemm(const BlasGemm&, Device&, StreamHandle) { refuse(); }
bool cublas_lt_gemm(const BlasGemm&, const BlasEpilogue&, Device&, StreamHandle, std::size_t) { refuse(); }
Library open_cublas() { refuse(); }
Library open_cublas_lt() { refuse(); }

}  // namespace inlay::detail::cuda
