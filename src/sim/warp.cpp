#include "sim/warp.hpp"

#include <utility>

namespace inlay::detail::sim {
namespace {

/// Lanes that wait at one instruction.
class Meeting final : public Obstacle {
 public:
  void open(int warp, const WarpInstruction& instruction, Mask mask) {
    warp_ = warp;
    instruction_ = &instruction;
    mask_ = mask;
    present_ = 0;
  }
  [[nodiscard]] bool is_over() const { return present_ == 0; }
  [[nodiscard]] bool is_for(const WarpInstruction& instruction, Mask mask) const {
    return instruction_ == &instruction && mask_ == mask;
  }

  void attend(Block& block, void* operands) {
    present_ |= bit(block.lane());
    operands_[block.lane()] = operands;
    block.park(*this);
    advance(block);
    block.yield();
  }

  [[nodiscard]] std::string describe() const override {
    return join(instruction_->name, " with mask ", Hex{mask_});
  }

  void notice_exit(int /*warp*/) override { advance(Block::current()); }

 private:
  void advance(Block& block) {
    if (present_ != (mask_ & block.live_lanes(warp_))) return;
    if (instruction_->needs_whole_warp && present_ != all_lanes) {
      block.fail(instruction_->name, " needs all 32 lanes, but lanes ", Hex{~present_}, " of warp ", warp_,
                 " have exited or lie outside the block");
    }
    instruction_->execute({present_, operands_});
    block.wake(warp_, std::exchange(present_, 0));
  }

  int warp_ = 0;
  const WarpInstruction* instruction_ = nullptr;
  Mask mask_ = 0;
  Mask present_ = 0;
  std::array<void*, warp_size> operands_{};
};

/// The meetings of one warp. Each that is not over holds a lane, so 32 are enough.
class Meetings {
 public:
  void clear() { used_ = 0; }

  Meeting& find(int warp, const WarpInstruction& instruction, Mask mask) {
    Meeting* spare = nullptr;
    for (Meeting& meeting : std::span(meetings_).first(used_)) {
      if (meeting.is_for(instruction, mask)) return meeting;
      if (meeting.is_over()) spare = &meeting;
    }
    if (spare == nullptr) spare = &meetings_[used_++];
    spare->open(warp, instruction, mask);
    return *spare;
  }

 private:
  std::array<Meeting, warp_size> meetings_;
  std::size_t used_ = 0;
};

std::array<PerBlock<Meetings>, max_warps> meetings_of_warp;

}  // namespace

void meet(const WarpInstruction& instruction, Mask mask, void* operands) {
  Block& block = Block::current();
  if ((mask & bit(block.lane())) == 0) {
    block.fail("lane ", block.lane(), " called ", instruction.name, " with mask ", Hex{mask},
               ", which leaves it out");
  }
  meetings_of_warp[block.warp()].in(block).find(block.warp(), instruction, mask).attend(block, operands);
}

int agreed_value(Lanes lanes, const char* instruction) {
  const int first = std::countr_zero(lanes.present());
  for_each_bit(lanes.present(), [&](int lane) {
    if (lanes.of<int>(lane) == lanes.of<int>(first)) return;
    Block::current().fail("lanes ", first, " and ", lane, " disagree on the count of ", instruction);
  });
  return lanes.of<int>(first);
}

void require_whole_warpgroup(const char* instruction) {
  constexpr int threads = warpgroup_warps * warp_size;
  Block& block = Block::current();
  const int first = block.rank() / threads * threads;
  if (first + threads <= block.size()) return;
  block.fail(instruction, " needs the whole warpgroup of threads ", first, '-', first + threads - 1,
             ", but the block has only ", block.size());
}

void sync_warp(unsigned mask) {
  static constexpr WarpInstruction instruction{"__syncwarp", false, [](Lanes /*lanes*/) {}};
  meet(instruction, mask, nullptr);
}

}  // namespace inlay::detail::sim
