#include "sim/block.hpp"

#include <algorithm>
#include <cstdlib>
#include <inlay/host/options.hpp>
#include <iomanip>
#include <utility>
#include <vector>

namespace inlay::detail::sim {
namespace {

std::string describe_index(uint3 index, dim3 size) {
  return size.y == 1 && size.z == 1 ? join(index.x) : join('(', index.x, ", ", index.y, ", ", index.z, ')');
}

Mask first_bits(int count) { return count >= warp_size ? ~Mask{0} : bit(count) - 1; }

}  // namespace

Position position;
constinit thread_local Block* Block::running = nullptr;

std::ostream& operator<<(std::ostream& out, Hex hex) {
  return out << "0x" << std::hex << std::setfill('0') << std::setw(8) << hex.mask << std::dec;
}

void Block::refuse_host_call() {
  throw Error("a device function was called outside a kernel: use inlay::launch");
}

void Block::run(const Grid& grid, const Schedule& schedule, std::uint64_t index) {
  grid_ = &grid;
  size_ = static_cast<int>(grid.threads.x * grid.threads.y * grid.threads.z);
  fibers_.reserve(size_);
  order_ = schedule.arrange(index, std::span(rank_at_).first(size_));
  reset(grid.threads);

  running = this;
  switch_fiber(host_, fiber_for(choose()));
  running = nullptr;
  if (live_warps_ == 0) return run_end_checks();

  for (const Thread& thread : std::span(threads_).first(size_)) {
    if (thread.fiber != nullptr) fibers_.abandon(*thread.fiber);
  }
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
  throw Error(describe_deadlock());
}

void Block::reset(dim3 size) {
  ++serial_;
  end_checks_.clear();
  Thread* thread = threads_.data();
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x) *thread++ = {{x, y, z}, 0, nullptr, nullptr};
    }
  }
  for (int place = 0; place < size_; ++place) threads_[rank_at_[place]].place = place;
  for (int warp = 0; warp < max_warps; ++warp)
    live_lanes_[warp] = first_bits(std::max(0, size_ - warp * warp_size));
  live_warps_ = first_bits((size_ + warp_size - 1) / warp_size);
  ready_ = live_lanes_;
  ready_words_ = live_warps_;
  parked_lanes_ = {};
  parked_warps_ = 0;
}

void Block::check_at_end(EndCheck check) {
  if (std::ranges::find(end_checks_, check) == end_checks_.end()) end_checks_.push_back(check);
}

void Block::run_end_checks() const {
  for (const EndCheck check : end_checks_) {
    const std::string fault = check(*this);
    if (!fault.empty()) throw Error(join(describe_block(), " ended with ", fault));
  }
}

// A thread that exits hands its fiber to the next, if that has yet to start: so threads that never wait
// cost no switch.
void Block::fiber_main(Fiber& self) {
  Block& block = *running;  // there is only ever one
  for (;;) {
    block.run_thread();
    block.retire_thread();
    block.fibers_.release(self);
    Fiber& next = block.fiber_for(block.choose());
    if (&next != &self) switch_fiber(self, next);
  }
}

void Block::run_thread() {
  try {
    grid_->call(grid_->closure);
    return;
  } catch (...) {
    fault_ = std::current_exception();
  }
  stop();
}

void Block::retire_thread() {
  Thread& thread = threads_[rank_];
  clear_ready(thread.place);
  const int own = warp();
  live_lanes_[own] &= ~bit(lane());
  if (live_lanes_[own] == 0) live_warps_ &= ~bit(own);
  // Other warps wait for this one only as a whole.
  for_each_bit(live_lanes_[own] == 0 ? parked_warps_ : bit(own), [&](int other) {
    const Obstacle* told = nullptr;
    for_each_bit(parked_lanes_[other], [&](int lane) {
      Obstacle* obstacle = threads_[other * warp_size + lane].obstacle;
      if (obstacle == nullptr || obstacle == told) return;
      told = obstacle;
      obstacle->notice_exit(own);
    });
  });
  thread.fiber = nullptr;
}

void Block::set_ready(int place) {
  ready_[place / warp_size] |= bit(place % warp_size);
  ready_words_ |= bit(place / warp_size);
}

void Block::clear_ready(int place) {
  Mask& word = ready_[place / warp_size];
  word &= ~bit(place % warp_size);
  if (word == 0) ready_words_ &= ~bit(place / warp_size);
}

Block::Thread* Block::choose() {
  if (ready_words_ == 0) return nullptr;
  const int word = std::countr_zero(ready_words_);
  rank_ = rank_at_[word * warp_size + std::countr_zero(ready_[word])];
  position.thread = threads_[rank_].index;
  return &threads_[rank_];
}

Fiber& Block::fiber_for(Thread* thread) {
  if (thread == nullptr) return host_;
  if (thread->fiber == nullptr) thread->fiber = &fibers_.acquire();
  return *thread->fiber;
}

void Block::park(Obstacle& obstacle) {
  threads_[rank_].obstacle = &obstacle;
  clear_ready(threads_[rank_].place);
  parked_lanes_[warp()] |= bit(lane());
  parked_warps_ |= bit(warp());
}

void Block::wake(int warp, Mask lanes) {
  for_each_bit(lanes, [&](int lane) {
    Thread& thread = threads_[warp * warp_size + lane];
    thread.obstacle = nullptr;
    set_ready(thread.place);
  });
  parked_lanes_[warp] &= ~lanes;
  if (parked_lanes_[warp] == 0) parked_warps_ &= ~bit(warp);
}

void Block::yield() {
  Fiber& self = *threads_[rank_].fiber;
  Fiber& next = fiber_for(choose());
  if (&next != &self) switch_fiber(self, next);
}

void Block::record_fault(const std::string& message) {
  fault_ = std::make_exception_ptr(Error(join("thread ", describe_index(position.thread, position.block_size),
                                              " of ", describe_block(), ": ", message)));
}

void Block::stop() {
  live_warps_ |= bit(warp());  // the block has not ended well, even if this thread was exiting
  switch_fiber(*threads_[rank_].fiber, host_);
  std::abort();  // an abandoned fiber is never resumed
}

std::string Block::describe_block() const {
  return join("block ", describe_index(position.block, position.grid_size), " (", name_of(order_), " order)");
}

std::string Block::describe_deadlock() const {
  struct Group {
    const Obstacle* obstacle;
    std::string ranks;
    int count;
  };
  std::vector<Group> groups;
  for (int first = 0, end = 0; first < size_; first = end) {
    const Obstacle* obstacle = threads_[first].obstacle;
    while (end < size_ && threads_[end].obstacle == obstacle) ++end;
    auto group = std::ranges::find(groups, obstacle, &Group::obstacle);
    if (group == groups.end()) group = groups.insert(group, {obstacle, "", 0});
    group->ranks += join(group->count > 0 ? ", " : "", first, end - first > 1 ? join('-', end - 1) : "");
    group->count += end - first;
  }
  std::string text = "deadlock in " + describe_block();
  const char* separator = ": ";
  for (const Group& group : groups) {
    const bool one = group.count == 1;
    text += join(std::exchange(separator, "; "), one ? "thread " : "threads ", group.ranks);
    text += group.obstacle == nullptr ? " exited"
                                      : join(one ? " waits at " : " wait at ", group.obstacle->describe());
  }
  return text;
}

void trap(const char* cause) { Block::current().fail(cause); }

}  // namespace inlay::detail::sim
