// Copies between tensors, by a description's threads.
#pragma once

#include "../tile/copy.cuh"
#include "crew.cuh"
#include "tensor.hpp"

namespace inlay::detail::desc {

/// The crew divides, so that small items keep all of it busy.
template <int Alignment, class S, class From, class To>
INLAY_DEVICE void copy_items(const S& crew, const From& from, const To& to) {
  const auto given = from.layout().items.count;
  const auto room = to.layout().items.count;
  static_assert(!is_static<decltype(given)> || bound_of<decltype(given)> <= bound_of<decltype(room)>,
                "The source of a copy has more items than its destination: take them with get_batch.");
  const auto count = static_cast<int>(min<i64>(given, room));
  constexpr int most = min(bound_of<decltype(given)>, bound_of<decltype(room)>);
  constexpr int size = most == unbounded ? S::static_size : max(1, S::static_size / max(1, most));
  constexpr int teams = S::static_size / size;
  const Scope<Int<size>, NoBarrier> team(crew.rank() % size, {}, {});
  const auto source = tensor_of(with_promise<Alignment>(from.view), from.items);
  const auto target = tensor_of(with_promise<Alignment>(to.view), to.items);
  if (crew.rank() >= teams * size) return;
  INLAY_NO_UNROLL
  for (int item = crew.rank() / size; item < count; item += teams)
    copy_async(team, source.item(item), target.item(item));
}

/// For tensors of one rank.
template <int Alignment, class S, class From, class To>
INLAY_DEVICE void copy_by(const S& crew, const From& from, const To& to) {
  if constexpr (From::has_items) {
    copy_items<Alignment>(crew, from, to);
  } else {
    copy_async(crew, with_promise<Alignment>(from.view), with_promise<Alignment>(to.view));
  }
}

}  // namespace inlay::detail::desc

namespace inlay::dx {

/// Starts a copy between tensors whose pointers are multiples of `Alignment` bytes, and holds no barrier.
/// Where `to` is the larger, as when `from` is a clipped tile, the rest of it is zeroed.
template <class Description, unsigned Alignment = 1, class From, class To>
INLAY_DEVICE void copy(const From& from, const To& to) {
  using namespace detail::desc;
  using Threads = Crew<typename Description::Operators>;
  const auto source = as_tensor(from);
  const auto target = as_tensor(to);
  static_assert(decltype(source)::has_items == decltype(target)::has_items,
                "A copy takes tensors of one rank: pick a matrix with get_batch, or t(slice, slice, i).");
  if (Threads::has_this_thread()) copy_by<Alignment>(Threads::scope(), source, target);
}

/// Completes the copies, and synchronises the block. Every thread of the block calls it.
INLAY_DEVICE void copy_wait() { inlay::copy_wait(this_block()); }

}  // namespace inlay::dx
