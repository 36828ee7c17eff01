// Stacks for simulated threads, and the switch between them.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace inlay::detail::sim {

inline constexpr int max_threads = 1024;

/// A suspended line of execution. A default one stands for the host thread, and is filled in as it is left.
struct Fiber {
  void* context = nullptr;
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
  void* fake_stack = nullptr;  ///< Where AddressSanitizer keeps locals, to catch a use after return.
};

/// Suspends `from`, which is running, and resumes `to`.
void switch_fiber(Fiber& from, Fiber& to);

/// Up to max_threads fibers, made on demand and reused. Each stack has a guard below it.
/// A program has one pool. Its stacks are never unmapped, since a kernel may call exit() on one.
class FiberPool {
 public:
  using Main = void (*)(Fiber& self);

  /// A new fiber starts in `main`, which never returns.
  explicit FiberPool(Main main);
  FiberPool(const FiberPool&) = delete;
  FiberPool& operator=(const FiberPool&) = delete;

  /// Makes sure of `count` fibers, so that acquire() cannot fail.
  void reserve(int count);

  /// The fiber resumes where it was suspended after its release, or else starts.
  Fiber& acquire() {
    Fiber* fiber = idle_.back();
    idle_.pop_back();
    return *fiber;
  }
  void release(Fiber& fiber) { idle_.push_back(&fiber); }

  /// Takes back a suspended fiber and forgets its frames, whose destructors never run.
  void abandon(Fiber& fiber);

  /// Whether the address lies on a fiber's stack.
  [[nodiscard]] bool holds(const void* pointer) const;

 private:
  void restart(Fiber& fiber);

  std::byte* stacks_;
  std::array<Fiber, max_threads> fibers_;
  int size_ = 0;
  std::vector<Fiber*> idle_;
};

}  // namespace inlay::detail::sim
