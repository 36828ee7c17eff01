// What the tests of CuTe's tensors share.
#pragma once

#include <inlay/interop/cute.cuh>

#include "interop/checks.cuh"

namespace inlay::test {

// clang-format off
using cute::_, cute::_1, cute::_2, cute::_4, cute::_8, cute::_16, cute::_32, cute::_64;
// clang-format on
using cute::Shape, cute::Stride, cute::half_t;

template <class T, class Layout>
auto cute_twin(const Layout& layout, unsigned seed, std::size_t shift = 0) {
  const auto make = [layout](T* data) { return cute::make_tensor(cute::make_gmem_ptr(data), layout); };
  return twin<T>(cute::cosize(layout), seed, make, shift);
}

/// 32 × 32, row-major, with pieces of 8 elements permuted by the row.
using SwizzledRows =
    decltype(cute::composition(cute::Swizzle<2, 3, 3>{}, cute::Layout<Shape<_32, _32>, Stride<_32, _1>>{}));

/// 32 × 16, in column-major blocks of 8 × 4 with gaps between them.
using Blocked = cute::Layout<Shape<Shape<_8, _4>, Shape<_4, _4>>,
                             Stride<Stride<_1, cute::Int<40>>, Stride<_8, cute::Int<160>>>>;

}  // namespace inlay::test
