// The block's 16 barriers. As on a GPU they count warps, and a warp arrives once all its live lanes have.

#include "sim/block.hpp"

namespace inlay::detail::sim {
namespace {

constexpr unsigned barrier_count = 16;
constexpr unsigned whole_block = 0;

/// Prints as those whom a barrier is for.
struct Party {
  unsigned threads;

  friend std::ostream& operator<<(std::ostream& out, Party party) {
    return party.threads == whole_block ? out << "the whole block" : out << party.threads << " threads";
  }
};

class Barrier final : public Obstacle {
 public:
  void clear() {
    lanes_ = {};
    warps_ = 0;
    waiting_ = 0;
  }

  void sync(Block& block, unsigned id, unsigned threads) {
    if (waiting_ > 0 && threads != threads_) {
      block.fail("barrier ", id, " was called for ", Party{threads}, " while others wait at it for ",
                 Party{threads_});
    }
    id_ = id;
    threads_ = threads;
    ++waiting_;
    lanes_[block.warp()] |= bit(block.lane());
    block.park(*this);
    advance(block, block.warp());
    block.yield();
  }

  [[nodiscard]] std::string describe() const override {
    if (id_ == 0 && threads_ == whole_block) return "__syncthreads";
    return join("barrier ", id_, " for ", Party{threads_});
  }

  void notice_exit(int warp) override { advance(Block::current(), warp); }

 private:
  void advance(Block& block, int warp) {
    if (lanes_[warp] != 0 && lanes_[warp] == block.live_lanes(warp)) warps_ |= bit(warp);
    const bool complete = threads_ == whole_block
                              ? warps_ == block.live_warps()
                              : static_cast<unsigned>(std::popcount(warps_) * warp_size) == threads_;
    if (!complete) return;
    for_each_bit(warps_, [&](int arrived) {
      block.wake(arrived, lanes_[arrived]);
      waiting_ -= std::popcount(lanes_[arrived]);
      lanes_[arrived] = 0;
    });
    warps_ = 0;
  }

  unsigned id_ = 0;
  unsigned threads_ = whole_block;
  int waiting_ = 0;
  std::array<Mask, max_warps> lanes_{};  ///< That wait here, by warp.
  Mask warps_ = 0;                       ///< That have arrived.
};

std::array<PerBlock<Barrier>, barrier_count> barriers;

void sync(Block& block, unsigned id, unsigned threads) {
  if (id >= barrier_count) block.fail("there is no barrier ", id, ": they are numbered 0 to 15");
  barriers[id].in(block).sync(block, id, threads);
}

}  // namespace

void sync_block(unsigned barrier) { sync(Block::current(), barrier, whole_block); }

void sync_threads(unsigned barrier, unsigned threads) {
  Block& block = Block::current();
  if (threads == 0 || threads % warp_size != 0) {
    block.fail("barrier ", barrier, " was called for ", threads,
               " threads: it needs a positive multiple of 32");
  }
  sync(block, barrier, threads);
}

}  // namespace inlay::detail::sim
