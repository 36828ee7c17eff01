// The CuTe tensors and layouts that are refused at compile time.
#include <inlay/interop/cute.cuh>

namespace inlay::test {

float misuse_cute(float* data) {
  using namespace cute;
  using Square = Layout<Shape<_8, _8>>;
#if defined(RANK_FOUR)
  // error: A CuTe operand has rank 1, 2 or 3: group or slice its modes.
  matrix(data, Layout<Shape<_2, _2, _2, _2>>{});
#endif
#if defined(UNEVEN_ITEMS)
  // error: The third mode of a CuTe operand counts items that are one stride apart: slice it.
  matrix(data, Layout<Shape<_2, _2, Shape<_2, _2>>, Stride<_1, _2, Stride<_8, _4>>>{});
#endif
#if defined(SWIZZLED_ITEMS)
  // error: A swizzled CuTe operand has rank 1 or 2: slice its other modes.
  matrix(data, composition(Swizzle<1, 2, 3>{}, Layout<Shape<_8, _8, _2>>{}));
#endif
#if defined(SWIZZLED_ADDRESSES)
  // error: This CuTe layout swizzles addresses: use cute::as_position_independent_swizzle_layout.
  matrix(data, ComposedLayout<Swizzle<1, 4, 3>, smem_ptr_flag_bits<32>, Square>{});
#endif
#if defined(SWIZZLED_POINTER)
  // error: A CuTe operand needs a plain pointer: use cute::as_position_independent_swizzle_tensor, or keep
  // the swizzle in its layout.
  matrix(make_tensor(make_smem_ptr(data, Swizzle<1, 4, 3>{}), Square{}));
#endif
  return matrix(make_tensor(data, Square{}))(1, 1);
}

}  // namespace inlay::test
