// The twin of ptx/wgmma.cuh. A warp's part of a product runs at that warp's wait. Until then the sums lie
// here, and the lanes' own hold garbage.

#include <algorithm>
#include <inlay/core/narrow_float.hpp>
#include <list>
#include <vector>

#include "sim/memory.hpp"
#include "sim/swizzle.hpp"
#include "sim/warp.hpp"
#include "sim/wgmma_product.hpp"

namespace inlay::detail::sim {
namespace {

using Multiply = void (*)(const Wgmma& operands, int first_row, SumTile* tiles);

using Registers = std::array<u32*, warp_size>;  ///< Where each lane has its sums.

constexpr u32 garbage_word = garbage * 0x01010101U;

struct SumsInFlight {
  Registers registers;
  std::vector<SumTile> tiles;
  int products = 0;

  /// Calls visit(a lane's register, its place here) for each.
  template <class Visit>
  void for_each(Visit visit) {
    for (int lane = 0; lane < warp_size; ++lane) {
      u32* own = registers[lane];
      const int column = lane % 4 * 2;
      for (const int row : {lane / 4, lane / 4 + 8}) {
        for (SumTile& tile : tiles) {
          visit(*own++, tile.bits[row][column]);
          visit(*own++, tile.bits[row][column + 1]);
        }
      }
    }
  }
};

struct Product {
  Wgmma operands;
  Multiply multiply;
  std::list<SumsInFlight>::iterator sums;
  std::int64_t group;
  std::array<const u32*, warp_size> held_a;

  void run(int warp) const {
    if (operands.held_a == nullptr) {
      return multiply(operands, warp % warpgroup_warps * warp_rows, sums->tiles.data());
    }
    // Like shared memory, the registers are read as late as they may be.
    constexpr unsigned period = 8 * depth_bytes;
    alignas(period) u32 lines[warp_rows][depth_bytes / 4];
    for (int lane = 0; lane < warp_size; ++lane) {
      for (int i = 0; i < 4; ++i) {
        const u32* place = &lines[lane / 4 + i % 2 * 8][lane % 4 + i / 2 * 4];
        *reinterpret_cast<u32*>(swizzled(reinterpret_cast<std::uintptr_t>(place), depth_bytes)) =
            held_a[lane][i];
      }
    }
    Wgmma from_memory = operands;
    from_memory.a = {reinterpret_cast<const unsigned char*>(lines), 0, period, depth_bytes};
    multiply(from_memory, 0, sums->tiles.data());
  }
};

/// What the warps of a warpgroup must have in common when the block ends.
struct History {
  std::uint64_t products = 0;
  std::uint64_t hash = 0;

  bool operator==(const History&) const = default;
};

struct WarpState {
  std::vector<Product> products;  ///< In flight, oldest first.
  std::list<SumsInFlight> sums;
  std::int64_t committed = 0;
  bool fenced = false;  ///< Since the lanes last got sums back.
  History history;

  void clear() { *this = {}; }
};

std::array<PerBlock<WarpState>, max_warps> warp_states;

WarpState& own_state(const Block& block) { return warp_states[block.warp()].in(block); }

std::string find_unfinished_products(const Block& block) {
  for (int warp = 0; warp < max_warps; ++warp) {
    const WarpState& state = warp_states[warp].in(block);
    const int leader = warp / warpgroup_warps * warpgroup_warps;
    const History& first = warp_states[leader].in(block).history;
    if (!state.products.empty()) return join("a wgmma that warp ", warp, " has not committed and waited for");
    if (state.history.products != first.products) {
      return join("a partial warpgroup: warp ", leader, " issued ", first.products, " wgmmas and warp ", warp,
                  " issued ", state.history.products);
    }
    if (state.history != first)
      return join("warps ", leader, " and ", warp, " disagreeing on wgmma's operands");
  }
  return {};
}

/// All but the sums, which every thread of a warpgroup gives alike.
std::array<std::uint64_t, 6> common_operands(const Wgmma& x) {
  const auto layout = [](const SharedMatrix& matrix, bool transposed) {
    return u64{matrix.leading_bytes} << 32 | matrix.stride_bytes << 9 | matrix.swizzle_bytes << 1 |
           u32{transposed};
  };
  return {reinterpret_cast<std::uintptr_t>(x.a.start),
          layout(x.a, x.a_transposed),
          reinterpret_cast<std::uintptr_t>(x.b.start),
          layout(x.b, x.b_transposed),
          static_cast<u64>(x.n),
          u64{x.accumulates}};
}

struct Roles {
  const char* start;
  const char* end;
};

void check_input(Block& block, Roles roles, const SharedMatrix& matrix, bool transposed, int count) {
  const unsigned line = matrix.swizzle_bytes;
  if (line != 32 && line != 64 && line != 128) {
    block.fail(roles.start, " has a swizzle of ", line, " bytes: it needs 32, 64 or 128");
  }
  if (matrix.leading_bytes % chunk_bytes != 0 || matrix.leading_bytes >= 1U << 18) {
    block.fail(roles.start, " has boxes ", matrix.leading_bytes,
               " bytes apart: it needs a multiple of 16 below 2^18");
  }
  check_address(roles.start, matrix.start, chunk_bytes, Space::shared);
  const unsigned period = 8 * line;
  const std::size_t offset = reinterpret_cast<std::uintptr_t>(matrix.start) % period;
  if (offset + (transposed ? chunk_bytes : depth_bytes) > line) {
    block.fail(roles.start, " starts ", offset, " bytes past a multiple of ", period,
               ": it must start in the first line of its swizzle pattern, with K inside the line");
  }
  check_address(roles.end, last_chunk(matrix, transposed, count), chunk_bytes, Space::shared);
}

std::list<SumsInFlight>::iterator take_sums(Block& block, WarpState& state, const Registers& registers,
                                            int n) {
  const auto tiles = static_cast<std::size_t>(n / 8);
  for (auto sums = state.sums.begin(); sums != state.sums.end(); ++sums) {
    if (sums->registers == registers && sums->tiles.size() == tiles) return sums;
    for (int lane = 0; lane < warp_size; ++lane) {
      const AddressRange held{reinterpret_cast<std::uintptr_t>(sums->registers[lane]),
                              16 * sums->tiles.size()};
      const AddressRange wanted{reinterpret_cast<std::uintptr_t>(registers[lane]), 16 * tiles};
      if (held.holds(registers[lane], 1) || wanted.holds(sums->registers[lane], 1)) {
        block.fail("the sums of wgmma overlap others that are in flight");
      }
    }
  }
  if (!state.fenced) block.fail("wgmma needs a wgmma_fence before it, since its sums are not in flight");
  state.sums.push_front({registers, std::vector<SumTile>(tiles)});
  state.sums.front().for_each([](u32& own, u32& held) {
    held = own;
    own = garbage_word;
  });
  return state.sums.begin();
}

void return_sums(Block& block, WarpState& state, std::list<SumsInFlight>::iterator sums) {
  u32 written = 0;
  sums->for_each([&](u32& own, u32 held) {
    written |= own ^ garbage_word;
    own = held;
  });
  if (written != 0) block.fail("the sums of wgmma were written while in flight");
  state.sums.erase(sums);
  state.fenced = false;
}

void queue_product(Lanes lanes, Multiply multiply) {
  Block& block = Block::current();
  require_whole_warpgroup("wgmma");
  const Wgmma& operands = lanes.of<const Wgmma>(0);
  const auto common = common_operands(operands);
  Registers registers;
  std::array<const u32*, warp_size> held_a;
  for (int lane = 0; lane < warp_size; ++lane) {
    const Wgmma& own = lanes.of<const Wgmma>(lane);
    if (common_operands(own) != common) block.fail("lanes 0 and ", lane, " disagree on wgmma's operands");
    registers[lane] = static_cast<u32*>(own.sums);
    held_a[lane] = own.held_a;
  }
  if (operands.held_a == nullptr) {
    check_input(block, {"wgmma's A", "the end of wgmma's A"}, operands.a, operands.a_transposed,
                warpgroup_warps * warp_rows);
  }
  check_input(block, {"wgmma's B", "the end of wgmma's B"}, operands.b, operands.b_transposed, operands.n);

  WarpState& state = own_state(block);
  const auto sums = take_sums(block, state, registers, operands.n);
  ++sums->products;
  state.products.push_back({operands, multiply, sums, state.committed, held_a});
  ++state.history.products;
  for (const std::uint64_t word : common) {
    state.history.hash = std::rotl(state.history.hash ^ word, 23) * 0x9e3779b97f4a7c15U;
  }
  block.check_at_end(find_unfinished_products);
}

void run_products(Lanes lanes) {
  Block& block = Block::current();
  const int pending = agreed_value(lanes, "wgmma_wait");
  WarpState& state = own_state(block);
  auto product = state.products.begin();
  for (; product != state.products.end() && product->group < state.committed - pending; ++product) {
    product->run(block.warp());
    if (--product->sums->products == 0) return_sums(block, state, product->sums);
  }
  state.products.erase(state.products.begin(), product);
}

}  // namespace

template <class A, class B>
void wgmma(const Wgmma& operands) {
  static constexpr WarpInstruction instruction{
      "wgmma", true, [](Lanes lanes) { queue_product(lanes, multiply_rows<A, B>); }};
  Wgmma own = operands;
  meet(instruction, all_lanes, &own);
}

#define INLAY_X(A, B) template void wgmma<A, B>(const Wgmma&);
INLAY_WGMMA_PAIRS(INLAY_X)
#undef INLAY_X

void wgmma_fence() {
  static constexpr WarpInstruction instruction{
      "wgmma_fence", true, [](Lanes /*lanes*/) { own_state(Block::current()).fenced = true; }};
  meet(instruction, all_lanes, nullptr);
}

void wgmma_commit() {
  static constexpr WarpInstruction instruction{
      "wgmma_commit", true, [](Lanes /*lanes*/) { ++own_state(Block::current()).committed; }};
  meet(instruction, all_lanes, nullptr);
}

void wgmma_wait(int pending) {
  static constexpr WarpInstruction instruction{"wgmma_wait", true, run_products};
  meet(instruction, all_lanes, &pending);
}

}  // namespace inlay::detail::sim
