// The header of a .npy file: a magic string, a version, a length, and a Python dictionary.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "npy/dtype.hpp"
#include "npy/file.hpp"

namespace inlay::npy {

using Shape = std::vector<i64>;

/// As Python prints it: "(3,)", "(2, 3)".
std::string format_shape(const Shape& shape);

/// The bytes in an array, or nothing if they overflow. As in NumPy, a zero extent excuses none of the others,
/// so no stride can overflow either.
inline std::optional<i64> array_bytes(const Shape& shape, Dtype dtype) {
  i64 bytes = dtype.bytes;
  bool is_empty = false;
  for (const i64 extent : shape) {
    is_empty = is_empty || extent == 0;
    if (extent != 0 && __builtin_mul_overflow(bytes, extent, &bytes)) return std::nullopt;
  }
  return is_empty ? 0 : bytes;
}

struct Header {
  Dtype dtype;
  Shape shape;
  bool fortran_order = false;
  bool swapped = false;  ///< Whether the data's byte order differs from this machine's.

  /// In elements.
  Shape strides() const;
};

/// Reads formats 1 to 3 and leaves the file at the first element. The array's bytes do not overflow.
/// Throws Error, naming the file and the fault.
Header read_header(InputFile& file);

/// The bytes that numpy.save writes before the data, which is in this machine's byte order.
std::string encode_header(const Header& header);

}  // namespace inlay::npy
