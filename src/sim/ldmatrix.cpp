// The twin of ptx/ldmatrix.cuh.

#include <cstring>

#include "sim/memory.hpp"
#include "sim/warp.hpp"

namespace inlay::detail::sim {
namespace {

struct Load {
  unsigned* words;
  std::array<std::uint16_t, 8> row;
};

template <int Count, bool Transpose>
void distribute(Lanes lanes) {
  for (int matrix = 0; matrix < Count; ++matrix) {
    const auto element = [&](int row, int column) -> unsigned {
      return lanes.of<Load>(8 * matrix + (Transpose ? column : row)).row[Transpose ? row : column];
    };
    for (int lane = 0; lane < warp_size; ++lane) {
      const int row = lane / 4;
      const int column = lane % 4 * 2;
      lanes.of<Load>(lane).words[matrix] = element(row, column) | element(row, column + 1) << 16;
    }
  }
}

constexpr WarpInstruction instructions[2][3] = {{{"ldmatrix.x1", true, distribute<1, false>},
                                                 {"ldmatrix.x2", true, distribute<2, false>},
                                                 {"ldmatrix.x4", true, distribute<4, false>}},
                                                {{"ldmatrix.x1.trans", true, distribute<1, true>},
                                                 {"ldmatrix.x2.trans", true, distribute<2, true>},
                                                 {"ldmatrix.x4.trans", true, distribute<4, true>}}};

}  // namespace

// NOLINTNEXTLINE(readability-non-const-parameter): written through Load
void ldmatrix(unsigned* words, int count, bool transpose, const void* row) {
  Load load{words, {}};
  const bool used = Block::current().lane() < 8 * count;
  check_address(used ? "the row of ldmatrix" : "the unused row of ldmatrix (which sm_75 needs valid)", row,
                sizeof(load.row), Space::shared);
  // Read on arrival, since the instruction is no memory barrier: a missing __syncwarp must show.
  std::memcpy(load.row.data(), row, sizeof(load.row));
  meet(instructions[transpose ? 1 : 0][count / 2], all_lanes, &load);
}

}  // namespace inlay::detail::sim
