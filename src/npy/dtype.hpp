// NumPy's element types.
#pragma once

#include <string>
#include <string_view>

#include "inlay/core/types.hpp"

namespace inlay::npy {

using detail::i64;

struct Dtype {
  /// Each is the letter that NumPy gives it.
  enum class Kind : char {
    boolean = 'b',
    unsigned_integer = 'u',
    integer = 'i',
    floating = 'f',
    complex = 'c'
  };

  Kind kind = Kind::floating;
  int bytes = 4;

  /// Such as "float32".
  std::string name() const;

  /// The Inlay type with the same bits. A bool is a uint8 that is 0 or 1.
  detail::Type type() const;

  friend bool operator==(Dtype, Dtype) = default;
};

struct Descr {
  Dtype dtype;
  bool swapped = false;  ///< Whether the byte order differs from this machine's.
};

/// Reads a type string such as "<f4". Throws Error with a phrase to follow the file's name.
Descr parse_descr(std::string_view text);

/// The type string in this machine's byte order.
std::string format_descr(Dtype dtype);

/// numpy.result_type.
Dtype promote(Dtype a, Dtype b);

}  // namespace inlay::npy
