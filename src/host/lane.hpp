// The way of an operand through a workspace on the GPU, a block at a time.
#pragma once

#include <algorithm>
#include <optional>

#include "cuda/stream.hpp"
#include "host/placement.hpp"
#include "host/transfer.hpp"

namespace inlay::detail {

struct Range {
  i64 first;
  i64 count;
  bool operator==(const Range&) const = default;
};

struct Block {
  Range items;
  Range rows;
  Range cols;
};

inline Range range_at(i64 first, i64 step, i64 total) { return {first, std::min(step, total - first)}; }

/// One operand, and its part of the workspace.
class Lane {
 public:
  Lane(const Operand& source, Place place, void* space, cuda::StreamHandle stream)
      : source_(source), place_(place), space_(space), stream_(stream) {}

  bool is_on_host() const { return place_.elements == MemoryKind::host; }

  bool holds(const Block& block) const {
    return held_ && (source_.batch == 1 || held_->items == block.items) && held_->rows == block.rows &&
           held_->cols == block.cols;
  }

  /// A block where it lies. One of several items must be whole.
  Operand part(const Block& block) const {
    Operand x = source_;
    if (x.batch > 1) {
      x.data = x.indirect ? static_cast<void**>(x.data) + block.items.first : start_of(x, block.items.first);
      x.batch = block.items.count;
    }
    if (x.batch == 1) x = matrix_at(x, x.indirect ? read_pointer(x.data) : x.data);
    x.rows = block.rows.count;
    x.cols = block.cols.count;
    if (x.indirect || is_empty(x)) return x;
    x.data = advanced(x.data, block.rows.first * x.row_stride + block.cols.first * x.col_stride, x.type);
    return x;
  }

  /// A block as the GPU can reach it. Its elements are copied only if they are `needed`, and not there
  /// already.
  const Operand& bring(const Block& block, bool needed = true) {
    if (holds(block)) return resident_;
    held_ = block;
    resident_ = part(block);
    if (is_on_host()) {
      if (needed) upload(space_, resident_, stream_);
      resident_ = packed_at(resident_, space_);
    } else if (resident_.indirect && place_.data == MemoryKind::host) {
      cuda::copy_to_device(space_, resident_.data, resident_.batch * sizeof(void*), stream_);
      resident_.data = space_;
    }
    return resident_;
  }

  void send_back() const {
    if (is_on_host()) download(part(*held_), space_, stream_);
  }

 private:
  void* read_pointer(const void* entry) const {
    if (place_.data == MemoryKind::host) return *static_cast<void* const*>(entry);
    void* pointer = nullptr;
    cuda::copy_to_host(&pointer, entry, sizeof pointer, stream_);
    cuda::synchronize(stream_);
    return pointer;
  }

  Operand source_;
  Place place_;
  void* space_;
  cuda::StreamHandle stream_;
  std::optional<Block> held_;
  Operand resident_;
};

/// As much of a workspace of `bytes` as is fair to take: at most half of the free memory, since the backend
/// and other threads need some too.
inline std::size_t affordable(std::size_t bytes, cuda::Device& device) {
  // Below this a workspace is not worth asking how much memory is free, and not worth shrinking.
  constexpr std::size_t small = std::size_t{4} << 20;
  return bytes <= small ? bytes : std::clamp(device.free_bytes() / 2, small, bytes);
}

/// Runs `work`, and waits for the stream even if that throws: no copy may outlive the call.
template <class Work>
void run_and_wait(cuda::StreamHandle stream, const Work& work) {
  try {
    work();
  } catch (...) {
    cuda::synchronize(stream);
    throw;
  }
  cuda::synchronize(stream);
}

}  // namespace inlay::detail
