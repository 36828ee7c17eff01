// A product to be timed, and the check of its result.
#pragma once

#include <string>

#include "inlay/host/operand.hpp"
#include "inlay/host/options.hpp"

namespace inlay::cli::bench {

using detail::GemmProblem;
using detail::i64;
using detail::Operand;
using detail::Real;
using detail::Type;

/// A stored type, and the precision that it is multiplied in.
struct Element {
  Type type;
  Precision precision = Precision::native;

  /// The type of C: bf16 for fp8, int32 for int8, and otherwise the inputs'.
  Type output() const;

  /// "fp32"; "tf32" for fp32 data multiplied in TF32; "fp32-as-fp16" for the other lowered precisions.
  std::string name() const;
  bool operator==(const Element&) const = default;
};

inline constexpr Element fp64{{Real::fp64}};
inline constexpr Element fp32{{Real::fp32}};
inline constexpr Element tf32{{Real::fp32}, Precision::tf32};
inline constexpr Element fp16{{Real::fp16}};
inline constexpr Element bf16{{Real::bf16}};
inline constexpr Element fp8{{Real::e4m3}};
inline constexpr Element int8{{Real::int8}};

/// Which inputs are transposed, as in BLAS: those are row-major, and everything else is column-major.
struct Layout {
  bool a_transposed = false;
  bool b_transposed = false;

  std::string name() const { return {a_transposed ? 't' : 'n', b_transposed ? 't' : 'n'}; }
  bool operator==(const Layout&) const = default;
};

inline constexpr Layout nn{false, false};
inline constexpr Layout tn{true, false};
inline constexpr Layout nt{false, true};
inline constexpr Layout tt{true, true};

struct Shape {
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
};

/// C = A·B on tight operands.
struct Product {
  Element element;
  Layout layout;
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 batch = 1;
  bool is_layer =
      false;  ///< C = ReLU(A·B + bias) instead, with a bias of m: A is W, and B and C are xᵀ and yᵀ.

  GemmProblem on(void* a, void* b, void* c, void* bias = nullptr) const;

  /// The bytes of A, B and C together.
  i64 traffic() const {
    return ((m + n) * k * element.type.bytes() + m * n * element.output().bytes()) * batch;
  }

  /// Such as "fp32 4x4x4".
  std::string name() const;
  bool operator==(const Product&) const = default;
};

struct Accuracy {
  double error = 0;   ///< Relative, in the Frobenius norm.
  std::string fault;  ///< The worst element, if it is out of bounds.

  /// A peer may round in ways that our bounds forbid, so it is only held to an error that suits its type.
  bool enough_for_peer = false;
};

/// Judges the c of a product in host memory: all of it, or a seeded sample of a large one.
Accuracy accuracy_of(const GemmProblem& problem, Precision precision);

/// How many items of a batch accuracy_of judges whole.
i64 items_to_judge(const GemmProblem& problem);

/// How many rows, and as many columns, of a product of this depth it judges whole.
i64 lines_to_judge(i64 depth);

}  // namespace inlay::cli::bench
