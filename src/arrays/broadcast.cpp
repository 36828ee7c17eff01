#include "arrays/broadcast.hpp"

#include <algorithm>
#include <utility>

#include "text/text.hpp"

namespace inlay::arrays {
namespace {

std::size_t batch_rank(Stack x) { return x.array.shape.size() - std::min(x.array.shape.size(), x.item_rank); }

/// The extent and stride of the batch axis `from_end` places before the last. One that is missing or has
/// extent 1 broadcasts.
std::pair<i64, i64> axis_of(Stack x, std::size_t from_end) {
  if (from_end >= batch_rank(x)) return {1, 0};
  const std::size_t axis = batch_rank(x) - 1 - from_end;
  const i64 extent = x.array.shape[axis];
  return {extent, extent == 1 ? 0 : x.array.strides[axis]};
}

}  // namespace

Operand item_of(const Strided& x, std::size_t item_rank) {
  const std::size_t row = x.shape.size() - item_rank;
  return {{}, nullptr, x.shape[row], item_rank == 1 ? 1 : x.shape.back(), x.strides[row], x.strides.back()};
}

Operand place(Operand layout, const Operand& array, i64 offset, i64 batch, i64 batch_stride) {
  layout.type = array.type;
  layout.data = static_cast<char*>(array.data) + offset * array.type.bytes();
  layout.batch = batch_stride == 0 ? 1 : batch;
  layout.batch_stride = batch_stride;
  return layout;
}

std::vector<BatchAxis> broadcast(Stack a, Stack b, const std::function<Error(const std::string&)>& refusal) {
  std::vector<BatchAxis> axes;
  for (std::size_t from_end = std::max(batch_rank(a), batch_rank(b)); from_end-- > 0;) {
    const auto [a_count, a_stride] = axis_of(a, from_end);
    const auto [b_count, b_stride] = axis_of(b, from_end);
    if (a_count != b_count && a_count != 1 && b_count != 1) {
      throw refusal(
          detail::text("the batch dimensions {} and {} differ, and neither is 1", a_count, b_count));
    }
    axes.push_back({a_count == 1 ? b_count : a_count, a_stride, b_stride});
  }
  return axes;
}

std::vector<BatchAxis> merged(std::span<const BatchAxis> axes) {
  std::vector<BatchAxis> fewer(1);
  for (const BatchAxis& axis : axes) {
    if (axis.count == 1) continue;
    BatchAxis& last = fewer.back();
    if (last.count == 1 ||
        (last.a_stride == axis.a_stride * axis.count && last.b_stride == axis.b_stride * axis.count)) {
      last = {last.count * axis.count, axis.a_stride, axis.b_stride};
    } else {
      fewer.push_back(axis);
    }
  }
  return fewer;
}

i64 count_of(std::span<const BatchAxis> axes) {
  i64 count = 1;
  for (const BatchAxis& axis : axes) count *= axis.count;
  return count;
}

std::size_t longest_of(std::span<const BatchAxis> axes) {
  std::size_t longest = 0;
  for (std::size_t i = 1; i < axes.size(); ++i) {
    if (axes[i].count >= axes[longest].count) longest = i;
  }
  return longest;
}

npy::Shape index_of(std::span<const BatchAxis> axes, i64 index) {
  npy::Shape places(axes.size());
  for (std::size_t axis = axes.size(); axis-- > 0; index /= axes[axis].count)
    places[axis] = index % axes[axis].count;
  return places;
}

Offsets offsets_of(std::span<const BatchAxis> axes, i64 index) {
  Offsets offsets;
  for (auto axis = axes.rbegin(); axis != axes.rend(); index /= axis->count, ++axis) {
    offsets.a += index % axis->count * axis->a_stride;
    offsets.b += index % axis->count * axis->b_stride;
  }
  return offsets;
}

}  // namespace inlay::arrays
