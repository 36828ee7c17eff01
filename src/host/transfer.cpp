#include "host/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <memory>

#include "cuda/memory.hpp"
#include "cuda/stream.hpp"

namespace inlay::detail {
namespace {

/// Elements with gaps pass through a host buffer of at most this size.
constexpr i64 bounce_bytes = i64{4} << 20;

enum class Direction { to_device, to_host };

/// `x`, transposed if that makes its packed form column-major, with as few and as long columns as it can
/// have.
Operand in_columns(const Operand& original) {
  Operand x = runs_along_rows(original) ? transposed(original) : original;
  if (x.rows == 1) x.row_stride = 1;
  const auto join = [&x] {
    if (x.cols > 1 && x.col_stride != x.rows * x.row_stride) return;
    x.rows *= std::exchange(x.cols, 1);
  };
  join();
  if (x.cols == 1 && !x.indirect) {
    x.cols = std::exchange(x.batch, 1);
    x.col_stride = x.batch_stride;
    join();
  }
  return x;
}

template <int Bytes>
void copy_elements(std::byte* to, i64 to_stride, const std::byte* from, i64 from_stride, i64 count) {
  if (to_stride == 1 && from_stride == 1) {
    std::memcpy(to, from, count * Bytes);
    return;
  }
  for (i64 i = 0; i < count; ++i)
    std::memcpy(to + i * to_stride * Bytes, from + i * from_stride * Bytes, Bytes);
}

auto* copier_for(int bytes) {
  if (bytes == 1) return copy_elements<1>;
  if (bytes == 2) return copy_elements<2>;
  if (bytes == 4) return copy_elements<4>;
  return bytes == 8 ? copy_elements<8> : copy_elements<16>;
}

/// Moves `count` elements, from number `first` in packed order, between `x` and `piece`.
void repack(Direction direction, const Operand& x, i64 first, i64 count, std::byte* piece) {
  const int bytes = x.type.bytes();
  auto* const copy = copier_for(bytes);
  i64 row = first % x.rows;
  i64 col = first / x.rows % x.cols;
  for (i64 item = first / x.rows / x.cols; count > 0; ++item, col = 0) {
    auto* const start = static_cast<std::byte*>(start_of(x, item));
    for (; col < x.cols && count > 0; ++col, row = 0) {
      const i64 run = std::min(count, x.rows - row);
      std::byte* const elements = start + (row * x.row_stride + col * x.col_stride) * bytes;
      if (direction == Direction::to_device) {
        copy(piece, 1, elements, x.row_stride, run);
      } else {
        copy(elements, x.row_stride, piece, 1, run);
      }
      piece += run * bytes;
      count -= run;
    }
  }
}

void transfer(Direction direction, const Operand& host, void* device, cuda::StreamHandle stream) {
  const Operand x = in_columns(host);
  const int bytes = x.type.bytes();
  const auto copy = [&](void* on_host, i64 first, i64 count) {
    if (direction == Direction::to_device) {
      cuda::copy_to_device(advanced(device, first, x.type), on_host, count * bytes, stream);
    } else {
      cuda::copy_to_host(on_host, advanced(device, first, x.type), count * bytes, stream);
    }
  };
  const i64 total = x.rows * x.cols * x.batch;
  if (total == x.rows && x.row_stride == 1) return copy(start_of(x, 0), 0, total);

  const i64 step = std::min(total, bounce_bytes / bytes);
  const auto piece = std::make_unique_for_overwrite<std::byte[]>(step * bytes);
  for (i64 first = 0; first < total; first += step) {
    const i64 count = std::min(step, total - first);
    if (direction == Direction::to_device) repack(direction, x, first, count, piece.get());
    copy(piece.get(), first, count);
    cuda::synchronize(stream);
    if (direction == Direction::to_host) repack(direction, x, first, count, piece.get());
  }
}

}  // namespace

void upload(void* device, const Operand& host, cuda::StreamHandle stream) {
  if (!is_empty(host)) transfer(Direction::to_device, host, device, stream);
}

void download(const Operand& host, const void* device, cuda::StreamHandle stream) {
  if (!is_empty(host)) transfer(Direction::to_host, host, const_cast<void*>(device), stream);
}

}  // namespace inlay::detail
