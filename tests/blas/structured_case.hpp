// Runs a product with a triangular, symmetric or scaled operand, and judges it against its definition.
#pragma once

#include "blas/guarded.hpp"

namespace inlay::test {

enum class Routine {
  gemm,
  scaled_gemm,
  syrk,
  scaled_syrk,
  herk,
  scaled_herk,
  syr2k,
  her2k,  // c is the triangle
  symm,
  hemm,
  trmm,
  trmm_in_place,
  trmv,
  trmv_in_place,  // a is
  gemv,
};
enum class Part { lower, upper, unit_lower, unit_upper };

struct Call {
  Routine routine;
  Part part;
  bool on_right;  ///< Whether the triangle `a` is the second factor.
};

struct StructuredProblem {
  detail::GemmProblem product;
  detail::Operand d;     ///< Real.
  detail::Operand seen;  ///< Laid out as c. It receives what one thread finds in c right after the call.
};

/// c is m × n. Where the routine needs them to, n or k follow from the other extents. With `has_infinity`, an
/// element in the middle of a trmm's b is infinite. Returns the first item's results.
std::vector<Exact> check_structured(const Call& call, const Form& form, Case given, bool has_infinity,
                                    const std::function<void(const StructuredProblem&)>& run);

}  // namespace inlay::test
