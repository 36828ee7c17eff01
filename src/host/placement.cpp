#include "host/placement.hpp"

#include <cstdint>

#include "host/validate.hpp"
#include "text/text.hpp"

namespace inlay::detail {
namespace {

MemoryKind kind_of(const char* name, const void* pointer, int device) {
  const cuda::Location location = cuda::locate(pointer);
  if (location.kind == MemoryKind::device && device >= 0 && location.device != device) {
    throw Refusal(
        text("{} is in the memory of GPU {}, but the context runs on GPU {}", name, location.device, device));
  }
  return location.kind;
}

MemoryKind kind_of_items(const char* name, const Operand& x, int device) {
  const auto page_of = [&](i64 item) { return reinterpret_cast<std::uintptr_t>(start_of(x, item)) / 4096; };
  MemoryKind all = kind_of(name, start_of(x, 0), device);
  for (i64 i = 1; i < x.batch; ++i) {
    if (page_of(i) == page_of(i - 1)) continue;
    const MemoryKind kind = kind_of(name, start_of(x, i), device);
    if ((kind == MemoryKind::host) != (all == MemoryKind::host)) {
      throw Refusal(text("{0}[{1}] is in host memory and {0}[{2}] is not: an array cannot mix them", name,
                         kind == MemoryKind::host ? i : 0, kind == MemoryKind::host ? 0 : i));
    }
    if (kind == MemoryKind::device) all = kind;
  }
  return all;
}

}  // namespace

Place place_of(const char* name, const Operand& x, int device, bool capturing) {
  MemoryKind kind = kind_of(name, x.data, device);
  if (capturing && kind == MemoryKind::host && cuda::is_unreadable(x.data)) kind = MemoryKind::device;
  if (x.type.complex && !x.indirect && kind != MemoryKind::host) validate_pointers(name, x, x.type.bytes());
  return {x.indirect ? MemoryKind::device : kind, kind};
}

void inspect_array(const char* name, const Operand& x, Place& place, int device) {
  if (!x.indirect) return;
  validate_pointers(name, x, host_alignment(x.type));
  place.elements = kind_of_items(name, x, device);
  if (x.type.complex && place.elements != MemoryKind::host) validate_pointers(name, x, x.type.bytes());
}

void unwrap_array(Operand& x, Place& place) {
  if (!x.indirect || x.batch != 1) return;
  x = matrix_at(x, start_of(x, 0));
  place.data = place.elements;
}

Placement locate(const GemmProblem& problem, const Names& names, int device, bool capturing) {
  const Place c = place_of(names.c, problem.c, device, capturing);
  Placement placement{c, c, c};
  if (problem.a.cols > 0) {
    placement.a = place_of(names.a, problem.a, device, capturing);
    placement.b = place_of(names.b, problem.b, device, capturing);
  }
  if (has_bias(problem)) placement.bias = place_of("bias", problem.bias, device, capturing);
  return placement;
}

void inspect_arrays(GemmProblem& problem, Placement& placement, const Names& names, int device,
                    bool read_managed) {
  if (!problem.a.indirect && !problem.b.indirect && !problem.c.indirect) return;
  const auto inspect = [&](const char* name, const Operand& x, Place& place) {
    if (is_visible(x, place, read_managed)) inspect_array(name, x, place, device);
  };
  const auto unwrap = [&](Operand& x, Place& place) {
    if (is_visible(x, place, read_managed)) unwrap_array(x, place);
  };

  inspect(names.a, problem.a, placement.a);
  inspect(names.b, problem.b, placement.b);
  inspect(names.c, problem.c, placement.c);
  if (is_visible(problem.c, placement.c, read_managed)) {
    const auto check = [&](const char* name, const Operand& input, Place place) {
      if (problem.a.cols > 0 && is_visible(input, place, read_managed))
        validate_apart(names.c, problem.c, name, input);
    };
    if (problem.c.indirect) validate_distinct(names.c, problem.c);
    check(names.a, problem.a, placement.a);
    check(names.b, names.b_is_transposed ? transposed(problem.b) : problem.b, placement.b);
    if (has_bias(problem)) validate_apart(names.c, problem.c, "bias", transposed(vector_of(problem.bias)));
  }
  unwrap(problem.a, placement.a);
  unwrap(problem.b, placement.b);
  unwrap(problem.c, placement.c);
  if (problem.a.cols == 0) placement.a = placement.b = placement.c;
}

GemmProblem as_staged(GemmProblem problem, const Placement& placement) {
  if (placement.a.elements == MemoryKind::host) problem.a = packed_at(problem.a, nullptr);
  if (placement.b.elements == MemoryKind::host) problem.b = packed_at(problem.b, nullptr);
  if (placement.c.elements == MemoryKind::host) problem.c = packed_at(problem.c, nullptr);
  if (placement.has_bias_in(MemoryKind::host)) {
    problem.bias = as_bias(packed_at(vector_of(problem.bias), problem.bias.data), problem.c);
  }
  return problem;
}

}  // namespace inlay::detail
