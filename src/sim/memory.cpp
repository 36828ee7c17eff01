#include "sim/memory.hpp"

#include <link.h>
#include <pthread.h>

#include <cstring>
#include <new>
#include <span>

#include "sim/block.hpp"

// Null unless the program has AddressSanitizer.
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t bytes);

namespace inlay::detail::sim {
namespace {

/// Dynamic shared memory starts this far past a multiple of 1,024 bytes. So it has the alignment that it
/// promises and no more, and rounding it up for a swizzle costs the most that it can.
constexpr std::size_t lead_in = 128;
constexpr std::align_val_t allocation_alignment{1024};

std::byte* allocate_shared(std::size_t bytes) {
  auto* start = static_cast<std::byte*>(::operator new(lead_in + bytes, allocation_alignment));
  if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(start, lead_in);
  return start + lead_in;
}

const Memory* memory = nullptr;

/// The writable segments of the program and its libraries, among which every __shared__ variable lies.
std::vector<AddressRange> find_statics() {
  std::vector<AddressRange> ranges;
  const auto add_module = [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
      static_cast<std::vector<AddressRange>*>(found)->push_back(
          {module->dlpi_addr + segment.p_vaddr, segment.p_memsz});
    }
    return 0;
  };
  dl_iterate_phdr(add_module, &ranges);
  return ranges;
}

AddressRange find_host_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* start = nullptr;
  std::size_t bytes = 0;
  pthread_attr_getstack(&attributes, &start, &bytes);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<std::uintptr_t>(start), bytes};
}

AddressRange host_stack() {
  thread_local const AddressRange stack = find_host_stack();  // slow: it reads a file in /proc
  return stack;
}

}  // namespace

Memory::Memory(std::size_t shared_bytes)
    : statics_(find_statics()),
      host_stack_(host_stack()),
      shared_(allocate_shared(shared_bytes)),
      dynamic_{reinterpret_cast<std::uintptr_t>(shared_), shared_bytes} {
  memory = this;
}

Memory::~Memory() {
  memory = nullptr;
  ::operator delete(shared_ - lead_in, allocation_alignment);
}

void Memory::start_block() { std::memset(shared_, garbage, dynamic_.bytes); }

Space Memory::space_of(const void* pointer, std::size_t bytes) const {
  if (dynamic_.holds(pointer, bytes)) return Space::shared;
  for (const AddressRange& range : statics_) {
    if (range.holds(pointer, bytes)) return Space::shared;
  }
  const bool on_stack = host_stack_.holds(pointer, 1) || Block::current().fibers().holds(pointer);
  return on_stack ? Space::neither : Space::global;
}

Space space_of(const void* pointer) {
  return Block::is_running() ? memory->space_of(pointer, 0) : Space::neither;
}

void* dynamic_shared() {
  Block::current();  // throws outside a kernel
  return memory->dynamic_shared();
}

std::ostream& operator<<(std::ostream& out, SharedPlace place) {
  const AddressRange& dynamic = memory->dynamic_range();
  if (!dynamic.holds(place.pointer, 1)) return out << place.pointer;
  return out << "offset " << reinterpret_cast<std::uintptr_t>(place.pointer) - dynamic.start;
}

void check_range(const char* role, const void* pointer, std::size_t bytes, std::size_t alignment,
                 Space space) {
  Block& block = Block::current();
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (memory->space_of(pointer, bytes) != space) {
    const AddressRange& dynamic = memory->dynamic_range();
    if (space == Space::shared && dynamic.holds(pointer, 0)) {
      block.fail(role, " takes ", bytes, " bytes at offset ", address - dynamic.start,
                 " of dynamic shared memory, which has only ", dynamic.bytes);
    }
    block.fail(role, ", ", pointer, ", is not in ", space == Space::shared ? "shared" : "global", " memory");
  }
  if (address % alignment != 0) {
    block.fail(role, ", ", pointer, ", is not aligned to ", alignment, " bytes");
  }
}

}  // namespace inlay::detail::sim
