// Calls that the wrappers refuse at compile time, here for sm_75.

#define INLAY_SM 75

#include "kernels.cuh"

namespace inlay::test {

struct Registers {
  u32 a[4];
  u32 b[2];
  u32 three[3];
  float floats[4];
  int integers[4];
  double doubles[4];
};

__global__ void misuse(Registers r, void* shared, const void* global) {
  ptx::mma<Half, Half>(r.floats, r.a, r.b);
  ptx::cp_async<16>(shared, global);
#if defined(MIXED_FLOATS)
  // error: mma multiplies two of Half, BFloat16 or TFloat32, or two 8-bit integers.
  ptx::mma<Half, BFloat16>(r.floats, r.a, r.b);
#endif
#if defined(WRONG_SUM)
  // error: mma sums integers in int, and the rest in float.
  ptx::mma<Half, Half>(r.integers, r.a, r.b);
#endif
#if defined(BFLOAT16_ON_SM_75)
  // error: mma on BFloat16 or TFloat32 needs sm_80.
  ptx::mma<BFloat16, BFloat16>(r.floats, r.a, r.b);
#endif
#if defined(DOUBLE_ON_SM_75)
  // error: mma on double needs sm_80.
  ptx::mma(r.doubles, {1.0, 2.0}, 3.0);
#endif
#if defined(THREE_MATRICES)
  // error: ldmatrix loads 1, 2 or 4 matrices.
  ptx::ldmatrix<false>(r.three, shared);
#endif
#if defined(TWO_BYTES)
  // error: cp.async copies 4, 8 or 16 bytes.
  ptx::cp_async<2>(shared, global);
#endif
}

}  // namespace inlay::test
