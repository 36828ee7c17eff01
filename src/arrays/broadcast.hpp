// NumPy's broadcasting of the leading axes of two arrays.
#pragma once

#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"
#include "npy/header.hpp"

namespace inlay::arrays {

using detail::i64;
using detail::Operand;

/// An array without its data. Strides count elements, and may be zero or negative.
struct Strided {
  Strided() = default;
  Strided(const npy::Header& header) : dtype(header.dtype), shape(header.shape), strides(header.strides()) {}

  npy::Dtype dtype;
  npy::Shape shape;
  npy::Shape strides;
};

/// The last two axes, or with an `item_rank` of 1 the last as a column. It has no type or data yet.
Operand item_of(const Strided& x, std::size_t item_rank);

/// `layout` over the array that `array` gives the type and start of.
Operand place(Operand layout, const Operand& array, i64 offset, i64 batch, i64 batch_stride);

/// A batch axis of the result, and the inputs' strides along it.
struct BatchAxis {
  i64 count = 1;
  i64 a_stride = 0;
  i64 b_stride = 0;
};

/// An array whose last `item_rank` axes hold an item.
struct Stack {
  const Strided& array;
  std::size_t item_rank;
};

/// The slowest first. Throws what `refusal` makes of the cause if the arrays do not broadcast.
std::vector<BatchAxis> broadcast(Stack a, Stack b, const std::function<Error(const std::string&)>& refusal);

/// The same items on the fewest axes, at least one: neighbours merge where both inputs run on evenly.
std::vector<BatchAxis> merged(std::span<const BatchAxis> axes);

i64 count_of(std::span<const BatchAxis> axes);

/// The index of the last axis that no other is longer than.
std::size_t longest_of(std::span<const BatchAxis> axes);

struct Offsets {
  i64 a = 0;
  i64 b = 0;
};

/// Where the inputs of item `index`, counted in C order, start.
Offsets offsets_of(std::span<const BatchAxis> axes, i64 index);

/// Where that item is along each axis.
npy::Shape index_of(std::span<const BatchAxis> axes, i64 index);

/// Items that are evenly spaced in both inputs and in the result.
struct Run {
  BatchAxis axis;
  Offsets start;
  i64 first = 0;  ///< The first item's index in the result...
  i64 step = 1;   ///< ...and the distance to the next.
};

/// Calls `take` with runs along the longest axis, which cover every item once. No axis may be empty.
template <class Take>
void for_each_run(std::span<const BatchAxis> axes, const Take& take) {
  const std::size_t longest = longest_of(axes);
  const i64 step = count_of(axes.subspan(longest + 1));
  for (i64 run = 0, runs = count_of(axes) / axes[longest].count; run < runs; ++run) {
    const i64 first = run / step * step * axes[longest].count + run % step;
    take(Run{axes[longest], offsets_of(axes, first), first, step});
  }
}

}  // namespace inlay::arrays
