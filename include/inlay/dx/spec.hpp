// What a list of operators says, gathered into one value.
#pragma once

#include "values.hpp"

namespace inlay::dx {

// NOLINTBEGIN(readability-identifier-naming): the interface fixes these names
enum class function { MM, TRSM };
enum class type { real, complex };
enum arrangement { col_major, row_major };
enum class transpose_mode { non_transposed, transposed, conj_transposed };
enum sm_modifier { generic, arch_specific, family_specific };
enum class side { left, right };
enum class fill_mode { lower, upper };
enum class diag { non_unit, unit };
// NOLINTEND(readability-identifier-naming)

}  // namespace inlay::dx

namespace inlay::detail::desc {

/// What an operator sets. A description has at most one operator for each.
enum class Topic {
  size,
  function,
  precision,
  type,
  arrangement,
  leading_dimension,
  alignment,
  sm,
  execution,
  block_dim,
  static_block_dim,
  pipeline,
  streaming,
  mantissa_bits,
  side,
  fill_mode,
  diag,
  batches,
};

struct OperandSpec {
  dx::arrangement order = dx::col_major;
  bool is_conjugated = false;
  int leading = 0;    ///< 0 if it is dense.
  int alignment = 0;  ///< 0 if nothing is promised.
  Real precision = Real::fp32;
};

struct Spec {
  u32 topics = 0;
  bool has_repeats = false;

  int m = 0;
  int n = 0;
  int k = 0;
  dx::function function = dx::function::MM;
  dx::type type = dx::type::real;
  OperandSpec operands[3] = {{dx::row_major}, {}, {}};
  int sm = 0;
  dx::sm_modifier modifier = dx::generic;
  bool by_thread = false;
  int block[3] = {0, 1, 1};
  int mantissa_bits = 0;
  dx::side side = dx::side::left;
  dx::fill_mode fill_mode = dx::fill_mode::lower;
  dx::diag diag = dx::diag::non_unit;
  int batches = 1;

  INLAY_FN constexpr bool has(Topic topic) const { return (topics >> static_cast<int>(topic) & 1U) != 0; }
  INLAY_FN constexpr bool is_solve() const { return function == dx::function::TRSM; }
  /// The columns of A, and the rows of B in a product.
  INLAY_FN constexpr int depth() const { return !is_solve() ? k : side == dx::side::left ? m : n; }

  // These describe A (0), B (1) or C (2).
  INLAY_FN constexpr Type value(int i) const { return {operands[i].precision, type == dx::type::complex}; }
  INLAY_FN constexpr int rows(int i) const { return i == (is_solve() ? 0 : 1) ? depth() : m; }
  INLAY_FN constexpr int cols(int i) const { return i == 0 ? depth() : n; }
  /// Along the contiguous side, and along the other.
  INLAY_FN constexpr int length(int i) const {
    return operands[i].order == dx::col_major ? rows(i) : cols(i);
  }
  INLAY_FN constexpr int lines(int i) const { return operands[i].order == dx::col_major ? cols(i) : rows(i); }
  INLAY_FN constexpr int leading(int i) const {
    return operands[i].leading > 0 ? operands[i].leading : length(i);
  }
  INLAY_FN constexpr int alignment(int i) const {
    return operands[i].alignment > 0 ? operands[i].alignment : value(i).bytes();
  }
  /// Whether its elements follow each other along K.
  INLAY_FN constexpr bool lies_along_k(int i) const {
    return i < 2 && (operands[i].order == dx::row_major) == (i == 0);
  }

  /// The type that products are summed in.
  INLAY_FN constexpr Type sum() const { return sum_type(value(0), value(1), value(2)); }
};

template <class... Operators>
INLAY_FN constexpr Spec gather() {
  Spec spec;
  ((spec.has_repeats |= spec.has(Operators::topic), spec.topics |= 1U << static_cast<int>(Operators::topic),
    Operators::apply(spec)),
   ...);
  return spec;
}

struct DefaultPrecision {
  using a_type = float;
  using b_type = float;
  using c_type = float;
};
template <class... Operators>
struct FindPrecision : Identity<DefaultPrecision> {};
template <class First, class... Rest>
struct FindPrecision<First, Rest...>
    : Choose<First::topic == Topic::precision, Identity<First>, FindPrecision<Rest...>> {};

/// The templates of this layer call it `D`. A description names it as its `Operators`.
template <class... Operators>
struct List {
  static constexpr Spec spec = gather<Operators...>();
  using Precision = typename FindPrecision<Operators...>::type;
};

template <class Self, Topic About>
struct Operator {
  using Operators = List<Self>;
  static constexpr Topic topic = About;
  INLAY_FN static constexpr void apply(Spec& /*spec*/) {}
};

template <class T, class = void>
inline constexpr bool is_description = false;
template <class T>
inline constexpr bool is_description<T, Void<typename T::Operators>> = true;

/// What a description says of A (0), B (1) or C (2).
template <class D, int I>
struct Operand {
  using Precision = Choose<I == 0, typename D::Precision::a_type,
                           Choose<I == 1, typename D::Precision::b_type, typename D::Precision::c_type>>;
  using Value = Choose<D::spec.type == dx::type::complex, dx::complex<Precision>, Precision>;

  static constexpr int rows = D::spec.rows(I);
  static constexpr int cols = D::spec.cols(I);
  static constexpr dx::arrangement order = D::spec.operands[I].order;
  static constexpr bool is_conjugated = D::spec.operands[I].is_conjugated;
  static constexpr int length = D::spec.length(I);
  static constexpr int lines = D::spec.lines(I);
  static constexpr int leading = D::spec.leading(I);
  static constexpr int promised = D::spec.operands[I].alignment;
  static constexpr int alignment = D::spec.alignment(I);
};

/// Its type is deduced, so that its message comes before any other.
template <class D>
INLAY_FN constexpr auto check_size() {
  static_assert(D::spec.m > 0 && D::spec.depth() > 0,
                "A description needs Size<M, N, K>, or Size<M, N> and Function<function::TRSM>.");
}

template <class D>
using SumIn = TypeFor<D::spec.sum().real, D::spec.sum().complex>;

/// Up to eight warps: enough for 64 sums in each thread of a product, or a lane for each system's row or
/// column.
INLAY_FN constexpr int suggested_threads(const Spec& spec) {
  if (spec.by_thread) return 1;
  if (spec.is_solve()) {
    const int sides = spec.side == dx::side::left ? spec.n : spec.m;
    return min(256, round_up(spec.batches * max(sides, spec.depth()), 32));
  }
  const i64 results = i64{spec.m} * spec.n;
  const i64 bytes = results * spec.sum().bytes();
  if (results <= 1024) return bytes <= 8 << 10 ? 32 : 64;
  return results < 8192 && bytes <= 32 << 10 ? 128 : 256;
}

/// The threads that execute a description.
template <class D>
struct Block {
  static constexpr int suggested = suggested_threads(D::spec);
  static constexpr int x = D::spec.block[0] > 0 ? D::spec.block[0] : suggested;
  static constexpr int y = D::spec.block[1];
  static constexpr int z = D::spec.block[2];
  static constexpr int threads = x * y * z;
};

}  // namespace inlay::detail::desc
