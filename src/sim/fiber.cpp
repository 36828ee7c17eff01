#include "sim/fiber.hpp"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cerrno>
#include <cstdint>
#include <inlay/host/options.hpp>
#include <string>
#include <system_error>

// Weak, so that one build of the library serves programs with and without AddressSanitizer.
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fake_stack, const void* stack, std::size_t bytes);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fake_stack, const void** stack, std::size_t* bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);
[[gnu::weak]] void* __asan_get_current_fake_stack();
[[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* fake_stack, void* address, void** begin, void** end);
}

namespace inlay::detail::sim {
namespace {

// Boost's fiber class annotates its switches for AddressSanitizer only over swapcontext, a system call.
namespace fcontext = boost::context::detail;

constexpr std::size_t kib = 1024;
constexpr std::size_t guard_bytes = 64 * kib;
constexpr std::size_t stack_bytes = 1024 * kib;  // twice the local memory that a GPU allows a thread
constexpr std::size_t slot_bytes = guard_bytes + stack_bytes;
constexpr std::size_t arena_bytes = slot_bytes * max_threads;

FiberPool::Main fiber_main = nullptr;
Fiber* running = nullptr;

[[noreturn]] void refuse_stacks() {
  throw Error("the simulator cannot map stacks for its threads: " + std::generic_category().message(errno));
}

void arrive(fcontext::transfer_t transfer) {
  auto& left = *static_cast<Fiber*>(transfer.data);
  left.context = transfer.fctx;
  if (__sanitizer_finish_switch_fiber != nullptr) {
    __sanitizer_finish_switch_fiber(running->fake_stack, &left.stack, &left.stack_bytes);
  }
}

void start(fcontext::transfer_t transfer) {
  arrive(transfer);
  fiber_main(*running);
}

std::byte* map_arena() {
  void* arena = mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) refuse_stacks();
  return static_cast<std::byte*>(arena);
}

/// The frames of a suspended fiber leave red zones behind, which would trip whatever uses the memory next.
void unpoison_frames(const Fiber& fiber) {
  if (__asan_unpoison_memory_region == nullptr) return;
  const auto* top = static_cast<const std::byte*>(fiber.stack) + fiber.stack_bytes;
  __asan_unpoison_memory_region(fiber.context,
                                static_cast<std::size_t>(top - static_cast<std::byte*>(fiber.context)));
}

}  // namespace

void switch_fiber(Fiber& from, Fiber& to) {
  running = &to;
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(&from.fake_stack, to.stack, to.stack_bytes);
  }
  arrive(fcontext::jump_fcontext(to.context, &from));
}

FiberPool::FiberPool(Main main) : stacks_(map_arena()) {
  fiber_main = main;
  idle_.reserve(max_threads);
}

void FiberPool::reserve(int count) {
  for (; size_ < count; ++size_) {
    Fiber& fiber = fibers_[size_];
    std::byte* stack = stacks_ + size_ * slot_bytes + guard_bytes;
    if (mprotect(stack, stack_bytes, PROT_READ | PROT_WRITE) != 0) refuse_stacks();
    fiber.stack = stack;
    fiber.stack_bytes = stack_bytes;
    restart(fiber);
  }
}

void FiberPool::abandon(Fiber& fiber) {
  unpoison_frames(fiber);
  restart(fiber);
}

void FiberPool::restart(Fiber& fiber) {
  const auto index = static_cast<std::size_t>(&fiber - fibers_.data());
  const std::size_t stagger = index % 64 * 832;  // or the tops of all stacks would share a few cache sets
  fiber.context =
      fcontext::make_fcontext(stacks_ + (index + 1) * slot_bytes - stagger, stack_bytes - stagger, start);
  release(fiber);
}

bool FiberPool::holds(const void* pointer) const {
  if (reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(stacks_) < arena_bytes)
    return true;
  return __asan_get_current_fake_stack != nullptr &&
         __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), const_cast<void*>(pointer), nullptr,
                                      nullptr) != nullptr;
}

}  // namespace inlay::detail::sim
