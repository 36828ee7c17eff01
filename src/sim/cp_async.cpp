// The twin of ptx/cp_async.cuh. A copy spoils its destination at once, and lands only at its wait.

#include <cstring>
#include <vector>

#include "sim/block.hpp"
#include "sim/memory.hpp"

namespace inlay::detail::sim {
namespace {

struct Copy {
  void* destination;
  std::size_t bytes;
  std::int64_t group;
  std::array<unsigned char, 16> data;
};

/// One thread's copies in flight, oldest first.
struct Queue {
  std::vector<Copy> copies;
  std::int64_t committed = 0;

  void clear() {
    copies.clear();
    committed = 0;
  }
};

Queue& own_queue() {
  static std::array<PerBlock<Queue>, max_threads> queues;
  const Block& block = Block::current();
  return queues[block.rank()].in(block);
}

}  // namespace

void cp_async(void* shared, const void* global, int bytes, bool valid) {
  Queue& queue = own_queue();
  Copy copy{shared, static_cast<std::size_t>(bytes), queue.committed, {}};
  check_address("the destination of cp.async", shared, copy.bytes, Space::shared);
  if (valid) {
    check_address("the source of cp.async", global, copy.bytes, Space::global);
    std::memcpy(copy.data.data(), global, copy.bytes);
  }
  std::memset(shared, garbage, copy.bytes);
  queue.copies.push_back(copy);
}

void cp_async_commit() { ++own_queue().committed; }

void cp_async_wait(int pending) {
  Queue& queue = own_queue();
  auto copy = queue.copies.begin();
  for (; copy != queue.copies.end() && copy->group < queue.committed - pending; ++copy) {
    std::memcpy(copy->destination, copy->data.data(), copy->bytes);
  }
  queue.copies.erase(queue.copies.begin(), copy);
}

}  // namespace inlay::detail::sim
