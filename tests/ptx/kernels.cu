// Every form of every wrapper that the target has, to be assembled for each architecture.

#include "kernels.cuh"

namespace inlay::test {

template __global__ void mma_kernel(const Half*, const Half*, float*);
template __global__ void mma_kernel(const i8*, const i8*, int*);
template __global__ void mma_kernel(const i8*, const u8*, int*);
template __global__ void mma_kernel(const u8*, const i8*, int*);
template __global__ void mma_kernel(const u8*, const u8*, int*);
template __global__ void mma_kernel(const BFloat16*, const BFloat16*, float*);
template __global__ void mma_kernel(const TFloat32*, const TFloat32*, float*);
template __global__ void mma_kernel(const double*, const double*, double*);

template __global__ void ldmatrix_kernel<false, 1>(const u16*, u32*);
template __global__ void ldmatrix_kernel<false, 2>(const u16*, u32*);
template __global__ void ldmatrix_kernel<false, 4>(const u16*, u32*);
template __global__ void ldmatrix_kernel<true, 1>(const u16*, u32*);
template __global__ void ldmatrix_kernel<true, 2>(const u16*, u32*);
template __global__ void ldmatrix_kernel<true, 4>(const u16*, u32*);

template __global__ void cp_async_kernel<4>(const u8* const*, const u8*, u8*);
template __global__ void cp_async_kernel<8>(const u8* const*, const u8*, u8*);
template __global__ void cp_async_kernel<16>(const u8* const*, const u8*, u8*);
template __global__ void ring_kernel<3>(const u32*, u32*, size_t);

}  // namespace inlay::test
