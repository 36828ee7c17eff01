// The order in which the simulator runs the threads of a block.
#pragma once

namespace inlay::sim {

/// Whenever a thread waits or ends, the first in this order that can run does, as far as it can.
enum class Order {
  varying,  ///< The other three in turn, from block to block and launch to launch; or $INLAY_SIM_ORDER.
  forward,
  reverse,
  random,  ///< The warps shuffled, and the lanes of each, anew for every block.
};

/// Applies to later launches. After the same call, the same launches run in the same way.
void set_order(Order order, unsigned seed = 0);

}  // namespace inlay::sim
