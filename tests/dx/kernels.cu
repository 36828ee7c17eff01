// Kernels as cuBLASDx programs write them, in CUDA's own types. They keep their sums in registers, and need
// only the compat folder on the include path, under nvcc and under NVRTC.
#include <cublasdx.hpp>

using namespace cublasdx;

#if INLAY_HAS_SM90A
using Target = SM<900, arch_specific>;
#else
using Target = SM<800>;
#endif

#if defined(__CUDACC_RTC__)
using Narrow = inlay::Half;  // cuda_fp16.h is not on the include path
#else
using Narrow = __half;
#endif

using Common = decltype(Function<function::MM>() + Block() + MaxAlignment() + Target());

template <class G, class A = typename G::a_value_type, class C = typename G::c_value_type>
__global__ void __launch_bounds__(G::max_threads_per_block)
    product(C alpha, const A* a, const A* b, C beta, C* c) {
  CUBLASDX_SKIP_IF_NOT_APPLICABLE_SM(G);
  extern __shared__ __align__(16) byte memory[];
  const auto [shared_a, shared_b] =
      shared_memory::slice<A, A>(memory, alignment_of_v_a<G>, G::suggest_layout_smem_a(), alignment_of_v_b<G>,
                                 G::suggest_layout_smem_b());
  copy<G, alignment_of_v_a<G>>(make_tensor(a, G::get_layout_gmem_a()), shared_a);
  copy<G, alignment_of_v_b<G>>(make_tensor(b, G::get_layout_gmem_b()), shared_b);
  copy_wait();
  const auto sums = G().execute(shared_a, shared_b);
  const auto output = make_tensor(c, G::get_layout_gmem_c());
  auto fragment = sums.make_partition_and_copy(output);
  axpby(alpha * 0.5F, sums.get_results(), beta, fragment);
  sums.partition_and_copy(fragment, output);
}

using Real = decltype(Common() + Size<128, 64, 32>() + Precision<Narrow, Narrow, float>());
using Imaginary = decltype(Common() + Size<16, 16, 16>() + Precision<Narrow>() + Type<type::complex>());
template __global__ void product<Real>(float, const Narrow*, const Narrow*, float, float*);
template __global__ void product<Imaginary>(complex<Narrow>, const complex<Narrow>*, const complex<Narrow>*,
                                            complex<Narrow>, complex<Narrow>*);

/// It has no launch bounds.
extern "C" __global__ void full_block(double* c) {
  using G = decltype(Common() + Size<128, 128, 32>() + Precision<double>() + BlockDim<1024>());
  extern __shared__ __align__(16) byte inputs[];
  const auto [a, b] = slice_shared_memory_ab<G>(inputs);
  G().execute(1, a, b, 0, make_tensor(c, G::get_layout_gmem_c()));
}

__global__ void solve(const double* a, double* b, unsigned count) {
  // Only the whole sum makes sense, and NVRTC looks into each part of it.
  using S = decltype(Size<6, 2>() + LeadingDimension<6, 2>() + Thread() + Function<function::TRSM>() +
                     Arrangement<row_major, row_major>() + Precision<double>());
  const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;
  if (item >= count) return;
  S().execute(get_batch(make_gmem_tensor_batched<row_major>(a, 6, 6, count), S::get_layout_gmem_a(), item),
              get_batch(make_gmem_tensor_batched<row_major>(b, 6, 2, count), S::get_layout_gmem_b(), item));
}

#if !defined(__CUDACC_RTC__)

using Tile = decltype(Common() + Size<128, 128, 64>() + Precision<Narrow, Narrow, float>() + WithPipeline());

template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block, 1)
    pipelined(const __grid_constant__ Handle handle, float alpha, float beta, float* c, int m, int n) {
  extern __shared__ __align__(handle.buffer_alignment()) char buffer[];
  auto tile = handle.get_tile(buffer, blockIdx.x, blockIdx.y);
  tile.execute([&](auto& sums) {
    sums.axpby(alpha, beta,
               get_tile(make_gmem_tensor<col_major>(c, m, n), Tile::c_shape, blockIdx.x, blockIdx.y));
  });
}

void launch(const Narrow* a, const Narrow* b, float* c, int m, int n, int k) {
  const auto made =
      suggest_pipeline<Tile>(make_gmem_tensor<row_major>(a, m, k), make_gmem_tensor<col_major>(b, k, n), 0);
  pipelined<<<1, made->get_block_dim(), made->buffer_size()>>>(made->get_device_handle(), 1, 0, c, m, n);
}

#endif
