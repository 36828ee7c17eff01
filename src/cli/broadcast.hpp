// NumPy's broadcasting of the leading axes of two arrays.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "inlay/host/options.hpp"
#include "npy/header.hpp"

namespace inlay::cli {

using detail::i64;

/// A batch axis of the result, and the inputs' strides along it.
struct BatchAxis {
  i64 count = 1;
  i64 a_stride = 0;
  i64 b_stride = 0;
};

/// An array whose last `item_rank` axes hold an item.
struct Stack {
  const npy::Header& header;
  std::size_t item_rank;
};

/// The slowest first. Throws what `refusal` makes of the cause if the arrays do not broadcast.
std::vector<BatchAxis> broadcast(Stack a, Stack b, const std::function<Error(const std::string&)>& refusal);

struct Offsets {
  i64 a = 0;
  i64 b = 0;
};

/// Where the inputs of item `index`, counted in C order, start.
Offsets offsets_of(std::span<const BatchAxis> axes, i64 index);

}  // namespace inlay::cli
