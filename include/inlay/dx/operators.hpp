// The operators. A description is the type of their sum.
#pragma once

#include "spec.hpp"

#define INLAY_DX_APPLY INLAY_FN static constexpr void apply(detail::desc::Spec& spec)

namespace inlay::dx {

/// A is M × K, B is K × N and C is M × N. For TRSM, B is M × N, and K is left out.
template <unsigned M, unsigned N, unsigned K = 0>
struct Size : detail::desc::Operator<Size<M, N, K>, detail::desc::Topic::size> {
  static_assert(M > 0 && N > 0, "Size needs at least one row and one column.");
  INLAY_DX_APPLY { spec.m = M, spec.n = N, spec.k = K; }
};

template <function F>
struct Function : detail::desc::Operator<Function<F>, detail::desc::Topic::function> {
  INLAY_DX_APPLY { spec.function = F; }
};

template <class A, class B = A, class C = A>
struct Precision : detail::desc::Operator<Precision<A, B, C>, detail::desc::Topic::precision> {
  static_assert(!detail::is_complex<A> && !detail::is_complex<B> && !detail::is_complex<C>,
                "Precision takes real types: add Type<type::complex> for complex numbers.");
  static_assert(detail::is_integer<A> == detail::is_integer<C> &&
                    detail::is_integer<B> == detail::is_integer<C>,
                "Precision's types are all floating-point or all integers: convert in a load transform.");
  using a_type = A;
  using b_type = B;
  using c_type = C;
  INLAY_DX_APPLY {
    spec.operands[0].precision = detail::type_of<A>().real;
    spec.operands[1].precision = detail::type_of<B>().real;
    spec.operands[2].precision = detail::type_of<C>().real;
  }
};

template <type T>
struct Type : detail::desc::Operator<Type<T>, detail::desc::Topic::type> {
  INLAY_DX_APPLY { spec.type = T; }
};

template <arrangement A, arrangement B = col_major, arrangement C = col_major>
struct Arrangement : detail::desc::Operator<Arrangement<A, B, C>, detail::desc::Topic::arrangement> {
  INLAY_DX_APPLY { spec.operands[0].order = A, spec.operands[1].order = B, spec.operands[2].order = C; }
};

/// The arrangement of A and B in the terms of column-major BLAS.
template <transpose_mode A, transpose_mode B>
struct TransposeMode : detail::desc::Operator<TransposeMode<A, B>, detail::desc::Topic::arrangement> {
  INLAY_DX_APPLY {
    for (int i = 0; i < 2; ++i) {
      const transpose_mode mode = i == 0 ? A : B;
      spec.operands[i].order = mode == transpose_mode::non_transposed ? col_major : row_major;
      spec.operands[i].is_conjugated = mode == transpose_mode::conj_transposed;
    }
  }
};

/// Of the plain layouts in shared memory, in elements.
template <unsigned A, unsigned B, unsigned C = 0>
struct LeadingDimension
    : detail::desc::Operator<LeadingDimension<A, B, C>, detail::desc::Topic::leading_dimension> {
  INLAY_DX_APPLY { spec.operands[0].leading = A, spec.operands[1].leading = B, spec.operands[2].leading = C; }
};

/// Promises that the operands' pointers are multiples of so many bytes.
template <unsigned A, unsigned B, unsigned C = B>
struct Alignment : detail::desc::Operator<Alignment<A, B, C>, detail::desc::Topic::alignment> {
  static_assert(detail::is_power_of_two(A) && detail::is_power_of_two(B) && detail::is_power_of_two(C),
                "An alignment must be a power of two.");
  INLAY_DX_APPLY {
    spec.operands[0].alignment = A, spec.operands[1].alignment = B, spec.operands[2].alignment = C;
  }
};
using MaxAlignment = Alignment<16, 16, 16>;

/// 100 × the compute capability. It sets a pipeline's target; all else runs on any GPU.
template <unsigned Architecture, sm_modifier Modifier = generic>
struct SM : detail::desc::Operator<SM<Architecture, Modifier>, detail::desc::Topic::sm> {
  static_assert(Architecture >= 700, "SM takes 100 times the compute capability, such as 900.");
  INLAY_DX_APPLY { spec.sm = Architecture, spec.modifier = Modifier; }
};

struct Block : detail::desc::Operator<Block, detail::desc::Topic::execution> {};

struct Thread : detail::desc::Operator<Thread, detail::desc::Topic::execution> {
  INLAY_DX_APPLY { spec.by_thread = true; }
};

template <unsigned X, unsigned Y = 1, unsigned Z = 1>
struct BlockDim : detail::desc::Operator<BlockDim<X, Y, Z>, detail::desc::Topic::block_dim> {
  static_assert(1ULL * X * Y * Z - 1 < 1024, "A block holds 1 to 1024 threads.");
  INLAY_DX_APPLY { spec.block[0] = X, spec.block[1] = Y, spec.block[2] = Z; }
};

/// Promises that the launch equals the description's block_dim.
struct StaticBlockDim : detail::desc::Operator<StaticBlockDim, detail::desc::Topic::static_block_dim> {};

/// The description is a pipeline's tile.
struct WithPipeline : detail::desc::Operator<WithPipeline, detail::desc::Topic::pipeline> {};

/// It has no effect: every pipeline streams its inputs.
struct EnableInputStreaming : detail::desc::Operator<EnableInputStreaming, detail::desc::Topic::streaming> {};

/// Lets a pipeline of float or double be emulated, to so many fraction bits.
template <int Bits>
struct RequiredMantissaBits
    : detail::desc::Operator<RequiredMantissaBits<Bits>, detail::desc::Topic::mantissa_bits> {
  static_assert(Bits >= 1, "Ask for at least one mantissa bit, or leave RequiredMantissaBits out.");
  INLAY_DX_APPLY { spec.mantissa_bits = Bits; }
};

template <side S>
struct Side : detail::desc::Operator<Side<S>, detail::desc::Topic::side> {
  INLAY_DX_APPLY { spec.side = S; }
};

/// The triangle as execute() sees it, after any view.
template <fill_mode F>
struct FillMode : detail::desc::Operator<FillMode<F>, detail::desc::Topic::fill_mode> {
  INLAY_DX_APPLY { spec.fill_mode = F; }
};

template <diag Kind>
struct Diag : detail::desc::Operator<Diag<Kind>, detail::desc::Topic::diag> {
  INLAY_DX_APPLY { spec.diag = Kind; }
};

template <unsigned Systems>
struct BatchesPerBlock : detail::desc::Operator<BatchesPerBlock<Systems>, detail::desc::Topic::batches> {
  static_assert(Systems >= 1, "A block solves at least one system.");
  INLAY_DX_APPLY { spec.batches = Systems; }
};

}  // namespace inlay::dx

#undef INLAY_DX_APPLY
