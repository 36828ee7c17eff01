// What can be asked of a description, or of one operator.
#pragma once

#include "operators.hpp"
#include "shared_memory.hpp"

namespace inlay::detail::desc {

template <class T, T Value>
struct Constant {
  using value_type = T;
  static constexpr T value = Value;
  INLAY_FN constexpr operator T() const { return Value; }
};

template <class T, T A, T B, T C>
struct ForEachOperand {
  static constexpr T a = A;
  static constexpr T b = B;
  static constexpr T c = C;
  static constexpr Tuple<T, T, T> value{A, B, C};
};

template <class Description, int I>
using OperandOf = Operand<typename Description::Operators, I>;

template <class T>
INLAY_FN constexpr bool has_all([[maybe_unused]] bool whole, [[maybe_unused]] bool executes) {
  if constexpr (is_description<T>) {
    constexpr Spec spec = T::Operators::spec;
    return (!whole || (spec.has(Topic::size) && spec.has(Topic::function) && spec.has(Topic::sm))) &&
           (!executes || spec.has(Topic::execution));
  } else {
    return false;
  }
}

template <class X>
inline constexpr dx::transpose_mode transpose_mode_for =
    X::is_conjugated            ? dx::transpose_mode::conj_transposed
    : X::order == dx::row_major ? dx::transpose_mode::transposed
                                : dx::transpose_mode::non_transposed;

}  // namespace inlay::detail::desc

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the interface fixes these names
namespace inlay::dx {

/// The trait `name`, with `value`, and name_v. Its arguments may use the description B.
#define INLAY_DX_TRAIT(name, Type, expression)                 \
  template <class B>                                           \
  struct name : detail::desc::Constant<Type, (expression)> {}; \
  template <class B>                                           \
  inline constexpr Type name##_v = name<B>::value;

INLAY_DX_TRAIT(function_of, function, B::Operators::spec.function)
INLAY_DX_TRAIT(type_of, type, B::Operators::spec.type)
INLAY_DX_TRAIT(sm_of, unsigned, B::Operators::spec.sm)
INLAY_DX_TRAIT(sm_modifier_of, sm_modifier, B::Operators::spec.modifier)
INLAY_DX_TRAIT(side_of, side, B::Operators::spec.side)
INLAY_DX_TRAIT(fill_mode_of, fill_mode, B::Operators::spec.fill_mode)
INLAY_DX_TRAIT(diag_of, diag, B::Operators::spec.diag)
INLAY_DX_TRAIT(batches_per_block_of, unsigned, B::Operators::spec.batches)
INLAY_DX_TRAIT(required_mantissa_bits_of, int, B::Operators::spec.mantissa_bits)
INLAY_DX_TRAIT(is_blas, bool, detail::desc::has_all<B>(false, false))
INLAY_DX_TRAIT(is_blas_execution, bool, detail::desc::has_all<B>(false, true))
INLAY_DX_TRAIT(is_complete_blas, bool, detail::desc::has_all<B>(true, false))
INLAY_DX_TRAIT(is_complete_blas_execution, bool, detail::desc::has_all<B>(true, true))

#undef INLAY_DX_TRAIT

/// The trait `name`, with a, b, c and `value`; and name_v, name_v_a, name_v_b and name_v_c.
#define INLAY_DX_TRAIT(name, Type, member)                                                \
  template <class B>                                                                      \
  struct name : detail::desc::ForEachOperand<Type, detail::desc::OperandOf<B, 0>::member, \
                                             detail::desc::OperandOf<B, 1>::member,       \
                                             detail::desc::OperandOf<B, 2>::member> {};   \
  template <class B>                                                                      \
  inline constexpr auto name##_v = name<B>::value;                                        \
  template <class B>                                                                      \
  inline constexpr Type name##_v_a = name<B>::a;                                          \
  template <class B>                                                                      \
  inline constexpr Type name##_v_b = name<B>::b;                                          \
  template <class B>                                                                      \
  inline constexpr Type name##_v_c = name<B>::c;

INLAY_DX_TRAIT(arrangement_of, arrangement, order)
INLAY_DX_TRAIT(alignment_of, unsigned, alignment)
INLAY_DX_TRAIT(leading_dimension_of, unsigned, leading)

#undef INLAY_DX_TRAIT

/// For TRSM, k is the order of A.
template <class B>
struct size_of {
  static constexpr unsigned m = B::Operators::spec.m;
  static constexpr unsigned n = B::Operators::spec.n;
  static constexpr unsigned k = B::Operators::spec.depth();
  static constexpr detail::desc::Three value{m, n, k};
};
template <class B>
inline constexpr auto size_of_v = size_of<B>::value;
template <class B>
inline constexpr unsigned size_of_v_m = size_of<B>::m;
template <class B>
inline constexpr unsigned size_of_v_n = size_of<B>::n;
template <class B>
inline constexpr unsigned size_of_v_k = size_of<B>::k;

template <class B>
struct precision_of {
  using a_type = typename B::Operators::Precision::a_type;
  using b_type = typename B::Operators::Precision::b_type;
  using c_type = typename B::Operators::Precision::c_type;
};
template <class B>
using precision_of_a_t = typename precision_of<B>::a_type;
template <class B>
using precision_of_b_t = typename precision_of<B>::b_type;
template <class B>
using precision_of_c_t = typename precision_of<B>::c_type;

template <class B>
struct transpose_mode_of {
  static constexpr transpose_mode a_transpose_mode =
      detail::desc::transpose_mode_for<detail::desc::OperandOf<B, 0>>;
  static constexpr transpose_mode b_transpose_mode =
      detail::desc::transpose_mode_for<detail::desc::OperandOf<B, 1>>;
};
template <class B>
inline constexpr transpose_mode transpose_mode_of_a = transpose_mode_of<B>::a_transpose_mode;
template <class B>
inline constexpr transpose_mode transpose_mode_of_b = transpose_mode_of<B>::b_transpose_mode;

template <class B>
struct block_dim_of {
  static constexpr dim3 value = B::block_dim;
};
template <class B>
inline constexpr dim3 block_dim_of_v = B::block_dim;

template <class B>
struct suggested_alignment_of : detail::desc::ForEachOperand<unsigned, 16, 16, 16> {
  using type = MaxAlignment;
};
template <class B>
using suggested_alignment_of_t = MaxAlignment;
template <class B>
inline constexpr auto suggested_alignment_of_v = suggested_alignment_of<B>::value;

/// Leading dimensions that keep the plain layouts free of bank conflicts.
template <class B, unsigned Architecture>
struct suggested_leading_dimension_of {
  static constexpr unsigned lda = detail::desc::suggested_leading(B::Operators::spec, 0, Architecture);
  static constexpr unsigned ldb = detail::desc::suggested_leading(B::Operators::spec, 1, Architecture);
  static constexpr unsigned ldc = detail::desc::suggested_leading(B::Operators::spec, 2, Architecture);
  static constexpr detail::desc::Three value{lda, ldb, ldc};
  using type = LeadingDimension<lda, ldb, ldc>;
};
template <class B, unsigned Architecture>
using suggested_leading_dimension_of_t = typename suggested_leading_dimension_of<B, Architecture>::type;
template <class B, unsigned Architecture>
inline constexpr auto suggested_leading_dimension_of_v =
    suggested_leading_dimension_of<B, Architecture>::value;

template <unsigned Architecture>
struct device_info {
  /// The most bytes that one block can have.
  INLAY_FN static constexpr unsigned shared_memory() { return detail::shared_capacity(Architecture / 10); }
};

/// Whether A, B and C fit that GPU's shared memory.
template <class B, unsigned Architecture>
struct is_supported_smem_restrict
    : detail::desc::Constant<bool,
                             (get_shared_storage_size<B>() <= device_info<Architecture>::shared_memory())> {};
template <class B, unsigned Architecture>
inline constexpr bool is_supported_smem_restrict_v = is_supported_smem_restrict<B, Architecture>::value;

/// Whether A and B do.
template <class B, unsigned Architecture>
struct is_supported_rmem_restrict
    : detail::desc::Constant<bool, (get_shared_storage_size_ab<B>() <=
                                    device_info<Architecture>::shared_memory())> {};
template <class B, unsigned Architecture>
inline constexpr bool is_supported_rmem_restrict_v = is_supported_rmem_restrict<B, Architecture>::value;

}  // namespace inlay::dx
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
