// The twin of ptx/mbarrier.cuh. A barrier's state lies outside shared memory, which holds only a mark.

#include "sim/mbarrier.hpp"

#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "sim/block.hpp"
#include "sim/memory.hpp"

namespace inlay::detail::sim {
namespace {

constexpr std::int64_t largest_count = (1 << 20) - 1;

/// Not garbage, so that a load which covers a barrier shows.
constexpr std::uint64_t live_mark = 0xfff7'ba77'ffba'77e7;

class Mbarrier final : public Obstacle {
 public:
  Mbarrier(const void* address, unsigned count) : address_(address), count_(count), missing_(count) {}

  [[nodiscard]] bool has_loads() const { return !loads_.empty(); }
  [[nodiscard]] bool is_in_use() const { return waiting_warps_ != 0 || has_loads(); }

  void arrive(Block& block, unsigned bytes) {
    if (missing_ == 0) block.fail("one arrival too many at ", *this);
    if (bytes_ + bytes > largest_count) {
      block.fail("cannot expect ", bytes, " more bytes at ", *this, ": the most is ", largest_count);
    }
    bytes_ += bytes;
    --missing_;
    advance(block);
  }

  void add_load(Block& block, void* destination, std::vector<unsigned char> data) {
    loads_.push_back({destination, std::move(data)});
    advance(block);
  }

  /// Parks the running thread if the current phase has this parity, and says whether it did.
  bool park_during(Block& block, unsigned parity) {
    if (phase_ % 2 != parity) return false;
    waiting_lanes_[block.warp()] |= bit(block.lane());
    waiting_warps_ |= bit(block.warp());
    block.park(*this);
    advance(block);
    return true;
  }

  [[nodiscard]] std::string describe() const override {
    return join("the mbarrier at ", SharedPlace{address_}, " (phase ", phase_, " lacks ", missing_, " of ",
                count_, " arrivals and ", bytes_, " bytes)");
  }
  friend std::ostream& operator<<(std::ostream& out, const Mbarrier& barrier) {
    return out << barrier.describe();
  }

  void notice_exit(int /*warp*/) override {}

 private:
  struct Load {
    void* destination;
    std::vector<unsigned char> data;
  };

  /// Loads land as late as they can, so those that the phase does not expect stay in flight.
  void advance(Block& block) {
    if (missing_ > 0) return;
    for (; waiting_warps_ != 0 && bytes_ != 0 && !loads_.empty(); loads_.pop_front()) {
      const Load& load = loads_.front();
      std::memcpy(load.destination, load.data.data(), load.data.size());
      bytes_ -= std::ssize(load.data);
    }
    if (bytes_ != 0) return;
    ++phase_;
    missing_ = count_;
    for_each_bit(std::exchange(waiting_warps_, 0),
                 [&](int warp) { block.wake(warp, std::exchange(waiting_lanes_[warp], 0)); });
  }

  const void* address_;
  unsigned count_;
  unsigned missing_;
  std::int64_t bytes_ = 0;  ///< Expected, less those that have landed.
  std::uint64_t phase_ = 0;
  std::deque<Load> loads_;
  std::array<Mask, max_warps> waiting_lanes_{};
  Mask waiting_warps_ = 0;
};

PerBlock<std::map<const void*, Mbarrier>> live_mbarriers;

Mbarrier& find_mbarrier(Block& block, void* address) {
  auto& live = live_mbarriers.in(block);
  const auto found = live.find(address);
  if (found == live.end()) {
    check_address("an mbarrier", address, sizeof(live_mark), Space::shared);
    block.fail("the mbarrier at ", SharedPlace{address}, " is used before its init or after its invalidate");
  }
  if (std::memcmp(address, &live_mark, sizeof(live_mark)) != 0) block.fail(found->second, " was overwritten");
  return found->second;
}

std::string find_loads_in_flight(const Block& block) {
  for (const auto& [address, barrier] : live_mbarriers.in(block)) {
    if (barrier.has_loads()) return join("a TMA load in flight to ", barrier);
  }
  return {};
}

}  // namespace

void mbarrier_init(void* barrier, unsigned count) {
  Block& block = Block::current();
  check_address("an mbarrier", barrier, sizeof(live_mark), Space::shared);
  if (count == 0 || count > largest_count) {
    block.fail("an mbarrier cannot count ", count, " arrivals: it takes 1 to ", largest_count);
  }
  const auto [entry, is_new] = live_mbarriers.in(block).try_emplace(barrier, barrier, count);
  if (!is_new) block.fail(entry->second, " is initialised again without an invalidate");
  std::memcpy(barrier, &live_mark, sizeof(live_mark));
  block.check_at_end(find_loads_in_flight);
}

void mbarrier_invalidate(void* barrier) {
  Block& block = Block::current();
  const Mbarrier& found = find_mbarrier(block, barrier);
  if (found.is_in_use()) block.fail(found, " is invalidated while a thread or a TMA load still needs it");
  live_mbarriers.in(block).erase(barrier);
  std::memset(barrier, garbage, sizeof(live_mark));
}

void mbarrier_arrive(void* barrier, unsigned expected_bytes) {
  Block& block = Block::current();
  find_mbarrier(block, barrier).arrive(block, expected_bytes);
  block.yield();  // those that it woke may now spoil what this thread gave up too early
}

void mbarrier_wait(void* barrier, unsigned parity) {
  Block& block = Block::current();
  if (parity > 1) block.fail("an mbarrier's parity is 0 or 1, not ", parity);
  // As on a GPU, a thread that sleeps through two phases waits on. The barrier may even be gone by then.
  while (find_mbarrier(block, barrier).park_during(block, parity)) block.yield();
}

void check_mbarrier(void* barrier) { find_mbarrier(Block::current(), barrier); }

void start_load(void* barrier, void* destination, std::vector<unsigned char> data) {
  Block& block = Block::current();
  std::memset(destination, garbage, data.size());
  live_mbarriers.in(block).at(barrier).add_load(block, destination, std::move(data));
}

}  // namespace inlay::detail::sim
