// The mdspans that are refused at compile time.
#include <inlay/interop/mdspan.cuh>

namespace inlay::test {

using Square = ::cuda::std::extents<int, 2, 2>;

struct OwnLayout {
  template <class Extents>
  struct mapping : ::cuda::std::layout_left::mapping<Extents> {  // NOLINT(readability-identifier-naming)
    using layout_type = OwnLayout;
  };
};

struct OwnAccessor : ::cuda::std::default_accessor<float> {};

float misuse_mdspan(float* data) {
#if defined(RANK_FOUR)
  // error: An mdspan operand has rank 1, 2 or 3: slice its other indices.
  matrix(::cuda::std::mdspan<float, ::cuda::std::extents<int, 2, 2, 2, 2>>(data));
#endif
#if defined(OWN_LAYOUT)
  // error: An mdspan operand has layout_left, layout_right or layout_stride: convert it, or give its pointer
  // and a layout to inlay::matrix.
  matrix(::cuda::std::mdspan<float, Square, OwnLayout>(data, OwnLayout::mapping<Square>{}));
#endif
#if defined(OWN_ACCESSOR)
  // error: An mdspan operand has the default accessor: convert it, and use inlay::transformed or
  // inlay::aligned for what its own accessor did.
  matrix(::cuda::std::mdspan<float, Square, ::cuda::std::layout_left, OwnAccessor>(data));
#endif
  return matrix(::cuda::std::mdspan<float, Square>(data))(1, 1);
}

}  // namespace inlay::test
