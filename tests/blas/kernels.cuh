// Kernels that several tests of gemm share.
#pragma once

#include "support/product.hpp"

namespace inlay::test {

/// A block of any size multiplies one item, with run-time sizes, in global memory.
template <class P>
__global__ void in_any_block(P p) {
  gemm(this_block(), p.alpha, p.a[blockIdx.x], p.b[blockIdx.x], p.beta, p.c[blockIdx.x]);
}

/// The same in a warp, which may spend more registers.
template <class P>
__global__ void in_a_warp(P p) {
  gemm(this_warp(), p.alpha, p.a[blockIdx.x], p.b[blockIdx.x], p.beta, p.c[blockIdx.x]);
}

}  // namespace inlay::test
