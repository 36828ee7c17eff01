// The array libraries. python/inlay/_libraries.py says how each is served; this holds the shortcuts past it.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "arrays/broadcast.hpp"
#include "inlay/host/context.hpp"
#include "text/text.hpp"

namespace inlay::python {

namespace nb = nanobind;
using detail::i64;
using detail::text;

/// An array's element type.
struct Element {
  npy::Dtype dtype;  ///< float32 for bfloat16, which NumPy lacks.
  bool is_bfloat16 = false;

  detail::Type type() const { return is_bfloat16 ? detail::Type{detail::Real::bf16} : dtype.type(); }
  std::string name() const { return is_bfloat16 ? "bfloat16" : dtype.name(); }
  friend bool operator==(Element, Element) = default;
};

/// numpy.result_type. bfloat16 counts as float32 beside any other type.
inline Element promote(Element a, Element b) { return a == b ? a : Element{npy::promote(a.dtype, b.dtype)}; }

/// A Python array, whose memory it keeps alive. Its elements are aligned.
struct Array {
  nb::object object;
  nb::ndarray<nb::ro> exported;
  arrays::Strided layout;
  Element element;
  void* data = nullptr;
  int device = -1;  ///< -1 for host memory.

  detail::Operand start() const { return {element.type(), data}; }
};

struct Exchange;

/// Every function needs the GIL.
class Library {
 public:
  /// Serves every object of the type of `object`, and lives as long as the process.
  static const Library& of(nb::handle object);

  bool is_same_as(const Library& other) const { return adapter_.is(other.adapter_); }
  std::string name() const;

  /// Whether a call on a GPU must finish before it returns, as the library shares no stream.
  bool waits() const { return waits_; }

  /// An argument. Raises TypeError if it cannot be served.
  Array take(nb::handle object, const char* name) const;
  /// A new array in C order, with the type and device of `like`.
  Array empty(const Array& like, const npy::Shape& shape) const;
  /// The library may answer with a narrower type, if it lacks the one asked for.
  Array cast(const Array& array, Element element) const;
  /// The stream in which the library would work on an array on a GPU.
  CUstream_st* stream(const Array& array) const;
  /// What the caller gets for an array that came from empty() or cast().
  nb::object finish(const Array& array) const;

 private:
  explicit Library(nb::handle type);
  bool needs_no_adoption(nb::handle tensor) const;
  bool view(nb::object object, Array& array) const;
  Array viewed(nb::object object) const;

  nb::object type_;
  nb::object adapter_;
  bool is_ndarray_;
  bool waits_;
  const Exchange* exchange_ = nullptr;  ///< PyTorch's, if it has one.
  nb::object forward_ad_;
};

}  // namespace inlay::python
