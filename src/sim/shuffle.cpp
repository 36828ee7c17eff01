// Shuffles and votes.

#include "sim/warp.hpp"

namespace inlay::detail::sim {
namespace {

struct Exchange {
  std::uint64_t sent;
  int source;
  std::uint64_t received = ~std::uint64_t{0};  // garbage, unless the source takes part
};

void exchange(Lanes lanes) {
  for_each_bit(lanes.present(), [&](int lane) {
    auto& own = lanes.of<Exchange>(lane);
    if ((lanes.present() & bit(own.source)) != 0) own.received = lanes.of<Exchange>(own.source).sent;
  });
}

/// A lane whose source is out of range reads itself. A butterfly may read earlier segments, but no later
/// ones.
int source_lane(Shuffle kind, int lane, int operand, int width) {
  const int first = lane / width * width;
  const int end = first + width;
  if (kind == Shuffle::index) return first + operand % width;
  if (kind == Shuffle::up) return lane - operand >= first ? lane - operand : lane;
  const int source = kind == Shuffle::down ? lane + operand : lane ^ operand;
  return source < end ? source : lane;
}

struct Vote {
  bool own;
  Mask all = 0;
};

void count_votes(Lanes lanes) {
  Mask all = 0;
  for_each_bit(lanes.present(), [&](int lane) { all |= lanes.of<Vote>(lane).own ? bit(lane) : 0; });
  for_each_bit(lanes.present(), [&](int lane) { lanes.of<Vote>(lane).all = all; });
}

}  // namespace

std::uint64_t shuffle(Shuffle kind, unsigned mask, std::uint64_t bits, unsigned operand, int width) {
  static constexpr std::array<WarpInstruction, 4> instructions{{{"__shfl_sync", false, exchange},
                                                                {"__shfl_up_sync", false, exchange},
                                                                {"__shfl_down_sync", false, exchange},
                                                                {"__shfl_xor_sync", false, exchange}}};
  const WarpInstruction& instruction = instructions[static_cast<std::size_t>(kind)];
  Block& block = Block::current();
  if (width < 1 || width > warp_size || !std::has_single_bit(static_cast<unsigned>(width))) {
    block.fail(instruction.name, " was given the width ", width, ": it needs a power of two up to 32");
  }
  Exchange own{bits, source_lane(kind, block.lane(), static_cast<int>(operand % warp_size), width)};
  meet(instruction, mask, &own);
  return own.received;
}

unsigned ballot(unsigned mask, bool vote) {
  static constexpr WarpInstruction instruction{"__ballot_sync", false, count_votes};
  Vote own{vote};
  meet(instruction, mask, &own);
  return own.all;
}

}  // namespace inlay::detail::sim
