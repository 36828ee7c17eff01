// How a description's operands had best lie in shared memory. Host and device call the same functions.
#pragma once

#include "../core/shared_layout.hpp"
#include "../tile/plan.hpp"
#include "spec.hpp"

namespace inlay::detail::desc {

/// The bytes that one read takes from each of several lines, or 0 if neighbouring threads read neighbours.
INLAY_FN constexpr int bytes_from_each_line(const Spec& spec, int operand, int architecture) {
  const int bytes = spec.value(operand).bytes();
  const bool along_k = spec.lies_along_k(operand);
  if (spec.is_solve() || spec.by_thread) return 0;
  if (!choose_mma(spec.value(0), spec.value(1), spec.sum(), architecture / 10).exists)
    return along_k ? 16 : 0;
  return bytes >= 8 || (bytes == 4 && !along_k) ? 32 : 16;
}

/// The PieceBytes of the operand's suggested layout, or 0 if that is the plain one. It is never larger than
/// the plain layout, since programs size their memory by that.
INLAY_FN constexpr int swizzle_piece(const Spec& spec, int operand) {
  const int piece = bytes_from_each_line(spec, operand, spec.sm > 0 ? spec.sm : 900);
  const int bytes = spec.length(operand) * spec.value(operand).bytes();
  return piece > 0 && bytes % (2 * piece) == 0 && spec.lines(operand) % 8 == 0 ? piece : 0;
}

INLAY_FN constexpr int suggested_leading(const Spec& spec, int operand, int architecture) {
  const int piece = bytes_from_each_line(spec, operand, architecture);
  const int length = spec.length(operand);
  return piece == 0 ? length : padded_leading(length, spec.value(operand).bytes(), piece);
}

}  // namespace inlay::detail::desc
