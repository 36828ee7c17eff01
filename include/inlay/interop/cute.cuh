// Makes operands of CuTe's tensors and layouts, and elements of CUTLASS's narrow types. It needs CUTLASS's
// headers.
#pragma once

#include <cute/tensor.hpp>

#include "../dx/tensor.hpp"
#include "complex.hpp"

namespace inlay {

// cutlass::tfloat32_t is left out: it keeps bits below TF32's, which only tensor cores ignore.
// clang-format off
template <> struct NativeScalar<cutlass::half_t> : detail::Identity<Half> {};
template <> struct NativeScalar<cutlass::bfloat16_t> : detail::Identity<BFloat16> {};
template <> struct NativeScalar<cutlass::float_e4m3_t> : detail::Identity<Float8E4M3> {};
template <> struct NativeScalar<cutlass::float_e5m2_t> : detail::Identity<Float8E5M2> {};
// clang-format on

namespace detail {

template <>
inline constexpr bool desc::is_wildcard<cute::Underscore> = true;

/// A power of two that is known to divide a CuTe integer, or each of a tuple.
template <class I>
inline constexpr int cute_divisor = divisor_of<decltype(own_integer(I{}))>;
template <class... I>
inline constexpr int cute_divisor<cute::tuple<I...>> = power_of_two_in((cute_divisor<I> | ... | 0));
template <u32 Known, u32 Unknown>
inline constexpr int cute_divisor<cute::MixedBits<Known, Unknown>> = power_of_two_in(Known | Unknown);

/// Mode I, as one extent and one stride if CuTe can see that they serve, or else as a flat tuple of them.
template <int I, class Layout>
INLAY_FN constexpr auto cute_mode(const Layout& layout) {
  const auto mode = cute::layout<I>(layout);
  if constexpr (decltype(cute::depth(mode))::value == 0) {
    return mode;
  } else {
    return cute::coalesce(mode);
  }
}
template <int I, class Layout>
using CuteMode = decltype(cute_mode<I>(Layout{}));

template <int I, class Layout>
inline constexpr bool has_one_stride = decltype(cute::depth(CuteMode<I, Layout>{}))::value == 0;

/// The run, as core/layout.hpp defines it, of one mode by itself.
template <class Mode>
inline constexpr int mode_run = 1;
template <class Extent>
inline constexpr int mode_run<cute::Layout<Extent, cute::_1>> = max_divisor;
template <class First, class... Extents, class... Strides>
inline constexpr int
    mode_run<cute::Layout<cute::tuple<First, Extents...>, cute::tuple<cute::_1, Strides...>>> =
        cute_divisor<cute::tuple<First, Strides...>>;

/// The run of index I in a layout of rank 2. A swizzle neither reads nor changes the bits below `Base`.
template <int I, class Layout>
inline constexpr int cute_run = 1;
template <int I, class Shape, class Stride>
inline constexpr int cute_run<I, cute::Layout<Shape, Stride>> =
    detail::min(mode_run<CuteMode<I, cute::Layout<Shape, Stride>>>,
                cute_divisor<Bare<decltype(CuteMode<1 - I, cute::Layout<Shape, Stride>>{}.stride())>>);
template <int I, int Bits, int Base, int Shift, class Offset, class Inner>
inline constexpr int cute_run<I, cute::ComposedLayout<cute::Swizzle<Bits, Base, Shift>, Offset, Inner>> =
    detail::min(detail::min(1 << Base, cute_divisor<Offset>), cute_run<I, Inner>);

/// A CuTe layout of rank 2 that two strides cannot express. CuTe works out each offset.
template <class Layout>
struct CuteMap {
  Layout layout;

  static constexpr int row_run = cute_run<0, Layout>;
  static constexpr int col_run = cute_run<1, Layout>;

  INLAY_FN constexpr auto rows() const { return own_integer(cute::size<0>(layout)); }
  INLAY_FN constexpr auto cols() const { return own_integer(cute::size<1>(layout)); }
  INLAY_FN constexpr auto operator()(int row, int col) const { return stored(layout(row, col)); }
  INLAY_FN constexpr i64 storage_size() const { return cute::cosize(layout); }
};

/// A vector becomes a matrix of one column.
template <class Layout>
INLAY_FN constexpr auto with_two_modes(const Layout& layout) {
  return cute::append<2>(layout, cute::Layout<cute::_1, cute::_0>{});
}

template <class Shape, class Stride>
struct Foreign<cute::Layout<Shape, Stride>> {
  static constexpr bool is_tensor = false;
  using Layout = cute::Layout<Shape, Stride>;

  template <class T>
  INLAY_FN static constexpr auto view(T* data, const Layout& layout) {
    static_assert(Layout::rank <= 3, "A CuTe operand has rank 1, 2 or 3: group or slice its modes.");
    if constexpr (Layout::rank == 1) {
      return matrix(data, with_two_modes(layout));
    } else if constexpr (Layout::rank > 2) {
      static_assert(has_one_stride<2, Layout>,
                    "The third mode of a CuTe operand counts items that are one stride apart: slice it.");
      const auto items = cute_mode<2>(layout);
      return batched(matrix(data, cute::take<0, 2>(layout)), own_integer(items.shape()),
                     own_integer(items.stride()));
    } else if constexpr (has_one_stride<0, Layout> && has_one_stride<1, Layout>) {
      const auto down = cute_mode<0>(layout);
      const auto across = cute_mode<1>(layout);
      return matrix(data, strided(own_integer(down.shape()), own_integer(across.shape()),
                                  own_integer(down.stride()), own_integer(across.stride())));
    } else {
      return matrix(data, CuteMap<Layout>{layout});
    }
  }
};

/// Stands for the offset of a layout whose swizzle acts on addresses, not on indices.
template <class Offset>
inline constexpr bool is_pointer_flag = false;
template <int Bits>
inline constexpr bool is_pointer_flag<cute::smem_ptr_flag_bits<Bits>> = true;

template <class Outer, class Offset, class Inner>
struct Foreign<cute::ComposedLayout<Outer, Offset, Inner>> {
  static constexpr bool is_tensor = false;
  using Layout = cute::ComposedLayout<Outer, Offset, Inner>;

  template <class T>
  INLAY_FN static constexpr auto view(T* data, const Layout& layout) {
    static_assert(Layout::rank <= 2, "A swizzled CuTe operand has rank 1 or 2: slice its other modes.");
    static_assert(!is_pointer_flag<Offset>,
                  "This CuTe layout swizzles addresses: use cute::as_position_independent_swizzle_layout.");
    return matrix(data, CuteMap<decltype(with_two_modes(layout))>{with_two_modes(layout)});
  }
};

/// Whether an iterator is a pointer, perhaps tagged with its memory.
template <class Iterator>
inline constexpr bool is_plain_pointer = false;
template <class T>
inline constexpr bool is_plain_pointer<T*> = true;
template <class T>
inline constexpr bool is_plain_pointer<cute::gmem_ptr<T*>> = true;
template <class T>
inline constexpr bool is_plain_pointer<cute::smem_ptr<T*>> = true;
template <class T>
inline constexpr bool is_plain_pointer<cute::rmem_ptr<T*>> = true;

template <class Engine, class Layout>
struct Foreign<cute::Tensor<Engine, Layout>> {
  static constexpr bool is_tensor = true;

  INLAY_FN static constexpr auto view(const cute::Tensor<Engine, Layout>& tensor) {
    static_assert(
        is_plain_pointer<typename Engine::iterator>,
        "A CuTe operand needs a plain pointer: use cute::as_position_independent_swizzle_tensor, or "
        "keep the swizzle in its layout.");
    const auto whole = matrix(cute::raw_pointer_cast(tensor.data()), tensor.layout());
    if constexpr (is_batch<Bare<decltype(whole)>>) {
      return whole.of(placed(whole.first));
    } else {
      return placed(whole);
    }
  }

 private:
  /// CuTe's tag on the pointer is a promise of its memory.
  template <class V>
  INLAY_FN static constexpr auto placed(const V& view) {
    if constexpr (cute::is_smem<Engine>::value) {
      return in_shared(view);
    } else if constexpr (cute::is_gmem<Engine>::value) {
      return in_global(view);
    } else {
      return view;
    }
  }
};

}  // namespace detail
}  // namespace inlay
