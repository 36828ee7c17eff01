// The running block: its threads, and how they wait for each other. Every twin is built on this.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <exception>
#include <inlay/sim/runtime.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "sim/fiber.hpp"
#include "sim/schedule.hpp"

namespace inlay::detail::sim {

inline constexpr int warp_size = 32;
inline constexpr int max_warps = max_threads / warp_size;

/// A set of lanes, or of warps.
using Mask = std::uint32_t;

constexpr Mask bit(int index) { return Mask{1} << index; }

template <class Visit>
void for_each_bit(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

/// Fills whatever a GPU leaves undefined. It is NaN in every floating-point type.
inline constexpr unsigned char garbage = 0xff;

/// Prints as a mask.
struct Hex {
  Mask mask;
};
std::ostream& operator<<(std::ostream& out, Hex hex);

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// Something that threads wait at.
class Obstacle {
 public:
  /// Completes "thread 3 waits at ", in the report of a deadlock.
  [[nodiscard]] virtual std::string describe() const = 0;

  /// A thread of the warp has exited while others of the block wait here, perhaps for it.
  virtual void notice_exit(int warp) = 0;

 protected:
  ~Obstacle() = default;
};

class Block {
 public:
  /// The one that is running. Throws outside a kernel.
  static Block& current() {
    if (running == nullptr) refuse_host_call();
    return *running;
  }
  static bool is_running() { return running != nullptr; }

  /// Runs one block to its end, on the host's stack. Throws its first fault.
  void run(const Grid& grid, const Schedule& schedule, std::uint64_t index);

  /// Differs for each block that the program runs.
  [[nodiscard]] std::uint64_t serial() const { return serial_; }
  [[nodiscard]] const FiberPool& fibers() const { return fibers_; }
  [[nodiscard]] int size() const { return size_; }

  // Of the running thread.
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int warp() const { return rank_ / warp_size; }
  [[nodiscard]] int lane() const { return rank_ % warp_size; }

  /// Those that exist and have not exited.
  [[nodiscard]] Mask live_lanes(int warp) const { return live_lanes_[warp]; }
  [[nodiscard]] Mask live_warps() const { return live_warps_; }

  /// The running thread stops being ready. It goes on until it calls yield(), and may be woken before then.
  void park(Obstacle& obstacle);
  void wake(int warp, Mask lanes);
  /// Lets the first ready thread run, and returns when that is this one.
  void yield();

  /// Completes "the block ended with ", or is empty if all is well.
  using EndCheck = std::string (*)(const Block& block);
  /// Has `check` called once, after this block's last thread has exited.
  void check_at_end(EndCheck check);

  /// Ends the launch with an Error that names the running thread. No stack is unwound, so the caller's
  /// frames must own nothing.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) {
    record_fault(join(parts...));
    stop();
  }

 private:
  struct Thread {
    uint3 index;
    int place;           ///< In the order.
    Fiber* fiber;        ///< Null before it starts and after it exits.
    Obstacle* obstacle;  ///< Null unless it is parked.
  };

  [[noreturn]] static void refuse_host_call();
  [[noreturn]] static void fiber_main(Fiber& self);
  void reset(dim3 size);
  void run_end_checks() const;
  void run_thread();
  void retire_thread();
  void set_ready(int place);
  void clear_ready(int place);
  /// Makes the first ready thread the running one. Null if there is none.
  Thread* choose();
  Fiber& fiber_for(Thread* thread);
  void record_fault(const std::string& message);
  [[noreturn]] void stop();
  [[nodiscard]] std::string describe_block() const;
  [[nodiscard]] std::string describe_deadlock() const;

  static constinit thread_local Block* running;

  FiberPool fibers_{fiber_main};
  Fiber host_;
  const Grid* grid_ = nullptr;
  Order order_ = Order::forward;
  std::uint64_t serial_ = 0;
  std::exception_ptr fault_;
  std::vector<EndCheck> end_checks_;
  int size_ = 0;
  int rank_ = 0;
  std::array<Thread, max_threads> threads_{};
  std::array<int, max_threads> rank_at_{};  ///< By place.
  std::array<Mask, max_warps> ready_{};     ///< By place.
  Mask ready_words_ = 0;
  std::array<Mask, max_warps> live_lanes_{};
  Mask live_warps_ = 0;
  std::array<Mask, max_warps> parked_lanes_{};
  Mask parked_warps_ = 0;
};

/// A twin's state, which each block finds cleared. T has a member clear().
template <class T>
class PerBlock {
 public:
  T& in(const Block& block) {
    if (serial_ != block.serial()) {
      serial_ = block.serial();
      state_.clear();
    }
    return state_;
  }

 private:
  T state_{};
  std::uint64_t serial_ = 0;
};

}  // namespace inlay::detail::sim
