// The twin of ptx/setmaxnreg.cuh. The simulator has no registers to share out, so it only checks the call.

#include "sim/warp.hpp"

namespace inlay::detail::sim {
namespace {

void check_register_count(Lanes lanes) {
  require_whole_warpgroup("setmaxnreg");
  const int count = agreed_value(lanes, "setmaxnreg");
  if (count < 24 || count > 256 || count % 8 != 0) {
    Block::current().fail("setmaxnreg was given ", count,
                          " registers: it needs a multiple of 8 from 24 to 256");
  }
}

}  // namespace

void set_register_count(int count) {
  static constexpr WarpInstruction instruction{"setmaxnreg", true, check_register_count};
  meet(instruction, all_lanes, &count);
}

}  // namespace inlay::detail::sim
