// The fused kernels that hold the most must stay in registers.
#include <inlay/kernels/fused.cuh>

namespace inlay::detail {

using Wave = Complex<double>;
template __global__ void gemm_fft_kernel<Wave, 256, 8, 8>(const Wave*, const Wave*, Wave*, int);
template __global__ void gemm_gemm_kernel<double, 32>(const double*, const double*, const double*, double*,
                                                      int);

}  // namespace inlay::detail
