// Which order each block of a launch runs in.
#pragma once

#include <cstdint>
#include <inlay/sim/order.hpp>
#include <span>

namespace inlay::detail::sim {

using inlay::sim::Order;

const char* name_of(Order order);

class Schedule {
 public:
  /// The schedule of the next launch.
  static Schedule next();

  [[nodiscard]] bool reverses_blocks() const;

  /// Lists the ranks of a block's threads, first to run first, and says which order that is.
  [[nodiscard]] Order arrange(std::uint64_t block, std::span<int> ranks) const;

 private:
  Schedule(Order order, std::uint64_t turn) : order_(order), turn_(turn) {}

  Order order_;
  std::uint64_t turn_;
};

}  // namespace inlay::detail::sim
