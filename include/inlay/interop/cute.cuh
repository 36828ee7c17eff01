// Makes operands of CuTe's tensors and layouts, and elements of CUTLASS's narrow types. It needs CUTLASS's
// headers.
#pragma once

#include <cute/tensor.hpp>

#include "../core/foreign.hpp"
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

/// A CuTe layout of rank 1 or 2 that two strides cannot express. CuTe works out each offset.
template <class Layout>
struct CuteMap {
  static constexpr bool is_column = decltype(cute::rank(declval<Layout>()))::value == 1;
  Layout layout;

  INLAY_FN constexpr auto rows() const { return own_integer(cute::size<0>(layout)); }
  INLAY_FN constexpr auto cols() const {
    if constexpr (is_column) {
      return Int<1>{};
    } else {
      return own_integer(cute::size<1>(layout));
    }
  }
  INLAY_FN constexpr i64 operator()(int row, [[maybe_unused]] int col) const {
    if constexpr (is_column) {
      return layout(row);
    } else {
      return layout(row, col);
    }
  }
  INLAY_FN constexpr i64 storage_size() const { return cute::cosize(layout); }
};

template <class Shape, class Stride>
struct Foreign<cute::Layout<Shape, Stride>> {
  static constexpr bool is_tensor = false;
  using Layout = cute::Layout<Shape, Stride>;
  static constexpr int rank = decltype(cute::rank(declval<Shape>()))::value;

  template <class T>
  INLAY_FN static constexpr auto view(T* data, const Layout& layout) {
    constexpr bool is_flat = decltype(cute::depth(layout))::value <= 1;
    static_assert(rank <= 2 || (rank == 3 && is_flat),
                  "A CuTe operand has rank 1 or 2, or is flat and of rank 3: group or slice its modes.");
    if constexpr (!is_flat) {
      return matrix(data, CuteMap<Layout>{layout});
    } else if constexpr (rank == 1) {
      return vector(data, extent<0>(layout), stride<0>(layout));
    } else {
      const auto first =
          matrix(data, strided(extent<0>(layout), extent<1>(layout), stride<0>(layout), stride<1>(layout)));
      if constexpr (rank == 2) {
        return first;
      } else {
        return batched(first, extent<2>(layout), stride<2>(layout));
      }
    }
  }

 private:
  template <int I>
  INLAY_FN static constexpr auto extent(const Layout& layout) {
    return own_integer(cute::get<I>(layout.shape()));
  }
  template <int I>
  INLAY_FN static constexpr auto stride(const Layout& layout) {
    return own_integer(cute::get<I>(layout.stride()));
  }
};

template <class Outer, class Offset, class Inner>
struct Foreign<cute::ComposedLayout<Outer, Offset, Inner>> {
  static constexpr bool is_tensor = false;
  using Layout = cute::ComposedLayout<Outer, Offset, Inner>;

  template <class T>
  INLAY_FN static constexpr auto view(T* data, const Layout& layout) {
    static_assert(decltype(cute::rank(layout))::value <= 2,
                  "A swizzled CuTe operand has rank 1 or 2: slice its other modes.");
    return matrix(data, CuteMap<Layout>{layout});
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
    if constexpr (cute::is_smem<Engine>::value && is_view<Bare<decltype(whole)>>) {
      return in_shared(whole);
    } else {
      return whole;
    }
  }
};

}  // namespace detail
}  // namespace inlay
