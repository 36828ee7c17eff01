// A launch: its blocks, one after another.

#include <mutex>

#include "sim/block.hpp"
#include "sim/memory.hpp"

namespace inlay::detail::sim {

void run(const Grid& grid) {
  if (Block::is_running()) Block::current().fail("a kernel cannot launch another");

  // __shared__ variables are static, so two blocks can never run at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static Block block;

  const Schedule schedule = Schedule::next();
  Memory memory(grid.shared_bytes);
  const dim3 size = grid.blocks;
  position.grid_size = size;
  position.block_size = grid.threads;
  const std::uint64_t count = std::uint64_t{size.x} * size.y * size.z;
  for (std::uint64_t step = 0; step < count; ++step) {
    const std::uint64_t index = schedule.reverses_blocks() ? count - 1 - step : step;
    position.block = {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
                      static_cast<unsigned>(index / size.x / size.y)};
    memory.start_block();
    block.run(grid, schedule, index);
  }
}

}  // namespace inlay::detail::sim
