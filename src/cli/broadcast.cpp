#include "cli/broadcast.hpp"

#include <algorithm>
#include <utility>

#include "text/text.hpp"

namespace inlay::cli {
namespace {

std::size_t batch_rank(Stack x) {
  return x.header.shape.size() - std::min(x.header.shape.size(), x.item_rank);
}

/// The extent and stride of the batch axis `from_end` places before the last. One that is missing or has
/// extent 1 broadcasts.
std::pair<i64, i64> axis_of(Stack x, std::size_t from_end) {
  if (from_end >= batch_rank(x)) return {1, 0};
  const std::size_t axis = batch_rank(x) - 1 - from_end;
  const i64 extent = x.header.shape[axis];
  return {extent, extent == 1 ? 0 : x.header.strides()[axis]};
}

}  // namespace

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

Offsets offsets_of(std::span<const BatchAxis> axes, i64 index) {
  Offsets offsets;
  for (auto axis = axes.rbegin(); axis != axes.rend(); index /= axis->count, ++axis) {
    offsets.a += index % axis->count * axis->a_stride;
    offsets.b += index % axis->count * axis->b_stride;
  }
  return offsets;
}

}  // namespace inlay::cli
