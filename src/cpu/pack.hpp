// Copies a block of an input into the order that the kernels read, converting its elements to words.
#pragma once

#include <cstddef>
#include <inlay/core/types.hpp>
#include <inlay/host/options.hpp>

namespace inlay::detail::cpu {

/// How an element x + iy becomes words. An expanded A times a stacked B, or an interleaved A times a real B,
/// is a real product whose even and odd rows are the real and imaginary parts of the complex one.
enum class Form {
  real,
  interleaved,  ///< Two lanes: x and y.
  stacked,      ///< Two steps of depth: x, then y.
  expanded,     ///< Two lanes and two steps: x and y, then −y and x.
};

/// Base-2 logarithms of the words that an element takes.
constexpr int lane_shift(Form form) { return form == Form::interleaved || form == Form::expanded ? 1 : 0; }
constexpr int depth_shift(Form form) { return form == Form::stacked || form == Form::expanded ? 1 : 0; }

/// An input seen as lanes (the rows of A or the columns of B) by depth. Strides count elements.
struct Source {
  Form form;
  bool conjugated;
  i64 lane_stride;
  i64 depth_stride;
};

/// A packed block, in words. Lane l at depth p is word (l / width · pitch + p) · width + l % width.
/// The lanes that would fill the last panel are left unwritten.
struct Panels {
  i64 lanes;
  i64 depth;
  i64 width;
  i64 pitch;
};

using Packer = void (*)(const Source& source, const std::byte* first, const Panels& panels, void* words);

/// `sum` is a type that sum_type gives for `input`. `precision` rounds fp32 and leaves other inputs alone.
Packer packer_for(Type input, Precision precision, Type sum);

/// Whether packing would leave the bits of each real part as they are.
constexpr bool is_made_of_words(Type input, Precision precision, Type sum) {
  if (sum.is_integer()) return format_of(input.real).bytes == format_of(sum.real).bytes;
  return input.real == sum.real && (input.real != Real::fp32 || precision == Precision::native);
}

}  // namespace inlay::detail::cpu
