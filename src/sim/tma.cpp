// The twin of ptx/tma.cuh. A load reads the tensor at once, and lands at its barrier's wait. A store reads
// shared memory at its first wait, and writes the tensor at a full wait or when the block ends.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <inlay/core/integer.hpp>
#include <inlay/core/narrow_float.hpp>
#include <inlay/core/tensor_map.hpp>
#include <map>

#include "sim/block.hpp"
#include "sim/mbarrier.hpp"
#include "sim/memory.hpp"
#include "sim/swizzle.hpp"

namespace inlay::detail::sim {
namespace {

using Bytes = std::vector<unsigned char>;

constexpr unsigned tma_swizzle = 128;

TensorShape read_map(Block& block, const void* map) {
  if (reinterpret_cast<std::uintptr_t>(map) % 64 != 0) {
    block.fail("the tensor map, ", map, ", is not aligned to 64 bytes");
  }
  TensorShape shape;
  std::memcpy(&shape, map, sizeof(shape));
  const auto require = [&](bool holds, const char* field, u64 value, const char* rule) {
    if (!holds) block.fail("the tensor map's ", field, " is ", value, ": it must be ", rule);
  };
  const auto require_stride = [&](const char* field, u64 value) {
    require(value % 16 == 0 && value < u64{1} << 40, field, value, "a multiple of 16 below 2^40");
  };
  const u32 element = shape.element_bytes;
  require(std::has_single_bit(element) && element <= 8, "element_bytes", element, "1, 2, 4 or 8");
  require(!shape.rounds_to_tf32 || element == 4, "element_bytes", element, "4 to round to TF32");
  require(shape.length > 0, "length", shape.length, "positive");
  require(shape.lines > 0, "lines", shape.lines, "positive");
  require(shape.items > 0, "items", shape.items, "positive");
  require_stride("line_bytes", shape.line_bytes);
  require_stride("item_bytes", shape.item_bytes);
  require(shape.box_lines - 1 < 256, "box_lines", shape.box_lines, "1 to 256");
  require(shape.box_length - 1 < 256, "box_length", shape.box_length, "1 to 256");
  const u32 line = shape.box_length * element;
  require(line % 16 == 0, "box_length", shape.box_length, "a multiple of 16 bytes");
  require(!shape.swizzles || line == tma_swizzle, "box_length", shape.box_length, "128 bytes to swizzle");
  check_address("the tensor of TMA", shape.data, 16, Space::global);
  return shape;
}

/// A box of a tensor. Its image is the bytes that it has in shared memory.
class Box {
 public:
  Box(Block& block, const char* role, const void* shared, const void* map, int x, int y, int z)
      : shape_(read_map(block, map)), x_(x), y_(y), z_(z) {
    check_range(role, shared, bytes(), shape_.swizzles ? 8 * tma_swizzle : 128, Space::shared);
    if (x_ * shape_.element_bytes % 16 != 0) {
      block.fail("a TMA box starts at element ", x, ", which is not a multiple of 16 bytes");
    }
  }

  [[nodiscard]] std::size_t bytes() const { return line_bytes() * shape_.box_lines; }

  [[nodiscard]] Bytes read() const {
    Bytes image(bytes());
    for_each_line([&](const unsigned char* global, std::size_t offset, std::size_t count) {
      std::memcpy(&image[offset], global, count);
    });
    if (shape_.rounds_to_tf32) round_floats(image);
    toggle_swizzle(image);
    return image;
  }

  /// As on a GPU, a line is written to the end of its last 16 bytes.
  void write(Bytes& image) {
    shape_.length = round_up<u32>(shape_.length, chunk_bytes / shape_.element_bytes);
    toggle_swizzle(image);
    for_each_line([&](unsigned char* global, std::size_t offset, std::size_t count) {
      std::memcpy(global, &image[offset], count);
    });
  }

 private:
  [[nodiscard]] std::size_t line_bytes() const {
    return std::size_t{shape_.box_length} * shape_.element_bytes;
  }

  /// Visits the part of each line that lies inside the tensor, with its offset in the unswizzled image.
  template <class Visit>
  void for_each_line(Visit visit) const {
    const i64 first = std::max<i64>(x_, 0);
    const i64 end = std::min<i64>(x_ + shape_.box_length, shape_.length);
    if (first >= end || z_ < 0 || z_ >= shape_.items) return;
    auto* item = static_cast<unsigned char*>(const_cast<void*>(shape_.data)) + z_ * shape_.item_bytes;
    for (i64 y = std::max<i64>(y_, 0); y < std::min<i64>(y_ + shape_.box_lines, shape_.lines); ++y) {
      visit(item + y * shape_.line_bytes + first * shape_.element_bytes,
            (y - y_) * line_bytes() + (first - x_) * shape_.element_bytes,
            (end - first) * shape_.element_bytes);
    }
  }

  /// The image starts where the pattern does, so its offsets stand for addresses.
  void toggle_swizzle(Bytes& image) const {
    if (!shape_.swizzles) return;
    for (std::size_t offset = 0; offset < image.size(); offset += chunk_bytes) {
      const std::size_t partner = swizzled(offset, tma_swizzle);
      if (offset < partner) std::swap_ranges(&image[offset], &image[offset] + chunk_bytes, &image[partner]);
    }
  }

  static void round_floats(Bytes& image) {
    for (std::size_t offset = 0; offset < image.size(); offset += sizeof(float)) {
      float value = 0;
      __builtin_memcpy(&value, &image[offset], sizeof(value));
      if (!std::isnan(value)) value = TFloat32(value);
      __builtin_memcpy(&image[offset], &value, sizeof(value));
    }
  }

  TensorShape shape_;
  i64 x_;
  i64 y_;
  i64 z_;
};

struct Store {
  Box box;
  const unsigned char* source;
  std::int64_t group;
  Bytes image;  ///< Empty until it has read its source.
};

/// One thread's stores in flight, oldest first.
struct StoreQueue {
  std::vector<Store> stores;
  std::size_t read = 0;  ///< How many have read their source.
  std::int64_t committed = 0;

  void write_those_read() {
    for (Store& store : std::span(stores).first(read)) store.box.write(store.image);
    stores.erase(stores.begin(), stores.begin() + static_cast<std::ptrdiff_t>(read));
    read = 0;
  }
};

PerBlock<std::map<int, StoreQueue>> store_queues;  ///< By rank.

StoreQueue& own_stores(const Block& block) { return store_queues.in(block)[block.rank()]; }

std::string finish_stores(const Block& block) {
  for (auto& [rank, queue] : store_queues.in(block)) {
    queue.write_those_read();
    if (!queue.stores.empty())
      return join("a TMA store that thread ", rank, " has not committed and waited for");
  }
  return {};
}

}  // namespace

void tma_load(void* shared, const void* map, int x, int y, int z, void* barrier) {
  const Box box(Block::current(), "the destination of a TMA load", shared, map, x, y, z);
  check_mbarrier(barrier);
  start_load(barrier, shared, box.read());
}

void tma_store(const void* shared, const void* map, int x, int y, int z) {
  Block& block = Block::current();
  const Box box(block, "the source of a TMA store", shared, map, x, y, z);
  if (x < 0 || y < 0 || z < 0) {
    block.fail("a TMA store starts at (", x, ", ", y, ", ", z, "): only a load may start before the tensor");
  }
  StoreQueue& queue = own_stores(block);
  queue.stores.push_back({box, static_cast<const unsigned char*>(shared), queue.committed, {}});
  block.check_at_end(finish_stores);
}

void tma_store_commit() { ++own_stores(Block::current()).committed; }

void tma_store_wait(int pending, bool only_reads) {
  Block& block = Block::current();
  StoreQueue& queue = own_stores(block);
  for (; queue.read < queue.stores.size(); ++queue.read) {
    Store& store = queue.stores[queue.read];
    if (store.group >= queue.committed - pending) break;
    store.image.resize(store.box.bytes());
    std::memcpy(store.image.data(), store.source, store.image.size());
  }
  if (!only_reads) queue.write_those_read();
}

}  // namespace inlay::detail::sim
