#include "sim/schedule.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <inlay/host/options.hpp>
#include <mutex>
#include <numeric>
#include <random>
#include <string>

#include "sim/block.hpp"

namespace inlay::detail::sim {
namespace {

constexpr std::array fixed_orders{Order::forward, Order::reverse, Order::random};

std::mutex setting_mutex;
Order chosen_order = Order::varying;
std::uint64_t next_turn = 0;

Order order_from_environment() {
  const char* text = std::getenv("INLAY_SIM_ORDER");  // NOLINT(concurrency-mt-unsafe): Inlay never sets it
  if (text == nullptr || *text == '\0') return Order::varying;
  for (const Order order : {Order::varying, Order::forward, Order::reverse, Order::random}) {
    if (std::string_view(text) == name_of(order)) return order;
  }
  throw Error(std::string("INLAY_SIM_ORDER is '") + text + "': use forward, reverse, random or varying");
}

/// Keeps the lanes of a warp together, so that one warp can run far ahead of the next.
void shuffle_ranks(std::span<int> ranks, std::uint64_t seed) {
  std::minstd_rand generator(static_cast<std::uint32_t>(seed * 0x9e3779b97f4a7c15U >> 32));
  const auto threads = static_cast<int>(ranks.size());
  std::array<int, max_threads / warp_size> storage{};
  const std::span warps(storage.data(), (threads + warp_size - 1) / warp_size);
  std::iota(warps.begin(), warps.end(), 0);
  std::shuffle(warps.begin(), warps.end(), generator);
  auto lanes = ranks.begin();
  for (const int warp : warps) {
    const auto end = lanes + std::min(warp_size, threads - warp * warp_size);
    std::iota(lanes, end, warp * warp_size);
    std::shuffle(lanes, end, generator);
    lanes = end;
  }
}

}  // namespace

const char* name_of(Order order) {
  constexpr std::array names{"varying", "forward", "reverse", "random"};
  return names.at(static_cast<std::size_t>(order));
}

Schedule Schedule::next() {
  const std::scoped_lock lock(setting_mutex);
  return {chosen_order == Order::varying ? order_from_environment() : chosen_order, next_turn++};
}

bool Schedule::reverses_blocks() const {
  return order_ == Order::reverse || (order_ != Order::forward && turn_ % 2 == 1);
}

Order Schedule::arrange(std::uint64_t block, std::span<int> ranks) const {
  const Order order = order_ == Order::varying ? fixed_orders[(turn_ + block) % fixed_orders.size()] : order_;
  if (order == Order::forward) {
    std::iota(ranks.begin(), ranks.end(), 0);
  } else if (order == Order::reverse) {
    std::iota(ranks.rbegin(), ranks.rend(), 0);
  } else {
    shuffle_ranks(ranks, (turn_ << 20) + block);
  }
  return order;
}

}  // namespace inlay::detail::sim

void inlay::sim::set_order(Order order, unsigned seed) {
  const std::scoped_lock lock(detail::sim::setting_mutex);
  detail::sim::chosen_order = order;
  detail::sim::next_turn = seed;
}
