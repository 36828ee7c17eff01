// Which memory the operands of a call lie in.
#pragma once

#include <optional>

#include "cuda/memory.hpp"
#include "host/operands.hpp"
#include "host/refusal.hpp"

namespace inlay::detail {

using cuda::MemoryKind;

struct Place {
  MemoryKind elements = MemoryKind::device;
  MemoryKind data = MemoryKind::device;  ///< Differs from `elements` only for an array of pointers.

  bool touches_host() const { return elements == MemoryKind::host || data == MemoryKind::host; }
};

/// Reads no array of pointers, and takes its matrices to be in device memory. Throws if memory belongs to a
/// GPU other than `device`, which is -1 for none.
Place place_of(const char* name, const Operand& x, int device, bool capturing);

/// Whether the host may find where each item starts.
inline bool is_visible(const Operand& x, Place place, bool read_managed) {
  return !x.indirect || place.data == MemoryKind::host || (read_managed && place.data == MemoryKind::managed);
}

// These take a visible operand, and leave a strided one alone.

/// Validates the items, and locates them.
void inspect_array(const char* name, const Operand& x, Place& place, int device);
/// Replaces an array of one pointer by its matrix.
void unwrap_array(Operand& x, Place& place);

struct Placement {
  Place a;
  Place b;
  Place c;
  std::optional<Place> bias = {};

  bool has_bias_in(MemoryKind kind) const { return bias && bias->elements == kind; }
  bool touches_host() const {
    return a.touches_host() || b.touches_host() || c.touches_host() || has_bias_in(MemoryKind::host);
  }
  bool any_elements_in(MemoryKind kind) const {
    return a.elements == kind || b.elements == kind || c.elements == kind || has_bias_in(kind);
  }
};

/// The place_of each operand. Empty inputs go with c.
Placement locate(const GemmProblem& problem, const Names& names, int device, bool capturing = false);

/// Reads the arrays of pointers that are in host memory, and with `read_managed` those in managed memory.
/// Validates their items, and locates them. An array of one pointer is replaced by its matrix.
void inspect_arrays(GemmProblem& problem, Placement& placement, const Names& names, int device,
                    bool read_managed);

/// The product as a GPU backend will see it: operands in host memory are packed, and their pointers are null,
/// except that of the bias.
GemmProblem as_staged(GemmProblem problem, const Placement& placement);

}  // namespace inlay::detail
