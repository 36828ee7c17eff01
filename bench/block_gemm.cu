// A block's product in cuBLASDx's style. block_gemm_build.py builds this one source against either library.
// Each block stages A and B once, and then adds their product many times, with a barrier after each.
#include <cublasdx.hpp>

#if !defined(INPUT)
#define INPUT float
#define SUM float
#define ROWS 32
#define COLS 32
#define DEPTH 32
#endif

using Sized = decltype(cublasdx::Size<ROWS, COLS, DEPTH>() + cublasdx::Precision<INPUT, INPUT, SUM>() +
                       cublasdx::Function<cublasdx::function::MM>() + cublasdx::MaxAlignment() +
                       cublasdx::Block() + cublasdx::SM<900>());
#if defined(THREADS)
using Gemm = decltype(Sized() + cublasdx::BlockDim<THREADS>());
#else
using Gemm = Sized;
#endif

constexpr unsigned distinct_outputs = 64;

/// The threads, and the shared memory of each kernel.
__device__ unsigned launch_facts[] = {Gemm::max_threads_per_block,
                                      cublasdx::get_shared_storage_size_ab<Gemm>(),
                                      cublasdx::get_shared_storage_size<Gemm>()};

__device__ __forceinline__ auto output_of_block(SUM* c) {
  return cublasdx::make_tensor(c + size_t{blockIdx.x % distinct_outputs} * Gemm::c_size,
                               Gemm::get_layout_gmem_c());
}

template <class A, class B>
__device__ __forceinline__ void stage(const INPUT* a, const INPUT* b, A& staged_a, B& staged_b) {
  cublasdx::copy<Gemm, 16>(cublasdx::make_tensor(a, Gemm::get_layout_gmem_a()), staged_a);
  cublasdx::copy<Gemm, 16>(cublasdx::make_tensor(b, Gemm::get_layout_gmem_b()), staged_b);
  cublasdx::copy_wait();
}

extern "C" __global__ void __launch_bounds__(Gemm::max_threads_per_block)
    in_registers(const INPUT* a, const INPUT* b, SUM* c, int repeats) {
  extern __shared__ __align__(16) char memory[];
  auto [place_a, place_b] = cublasdx::slice_shared_memory_ab<Gemm>(memory);
  auto staged_a = cublasdx::make_tensor(place_a, Gemm::suggest_layout_smem_a());
  auto staged_b = cublasdx::make_tensor(place_b, Gemm::suggest_layout_smem_b());
  auto output = output_of_block(c);
  stage(a, b, staged_a, staged_b);

  // Before 0.5, cuBLASDx keeps the sums apart from their arrangement.
#if defined(CUBLASDX_VERSION) && CUBLASDX_VERSION < 500
  auto places = Gemm::suggest_partitioner();
  auto sums = places.make_accumulator_fragment();
  cublasdx::clear(sums);
#else
  auto sums = Gemm::suggest_accumulator();
#endif
  for (int i = 0; i < repeats; ++i) {
    Gemm().execute(staged_a, staged_b, sums);
    __syncthreads();
  }
#if defined(CUBLASDX_VERSION) && CUBLASDX_VERSION < 500
  cublasdx::copy_fragment<16>(sums, output, places);
#else
  sums.partition_and_store(output);
#endif
}

extern "C" __global__ void __launch_bounds__(Gemm::max_threads_per_block)
    in_shared(const INPUT* a, const INPUT* b, SUM* c, int repeats) {
  extern __shared__ __align__(16) char memory[];
  auto [place_a, place_b, place_c] = cublasdx::slice_shared_memory<Gemm>(memory);
  auto staged_a = cublasdx::make_tensor(place_a, Gemm::get_layout_smem_a());
  auto staged_b = cublasdx::make_tensor(place_b, Gemm::get_layout_smem_b());
  auto staged_c = cublasdx::make_tensor(place_c, Gemm::get_layout_smem_c());
  auto output = output_of_block(c);
  for (unsigned i = threadIdx.x; i < Gemm::c_size; i += blockDim.x) place_c[i] = 0;
  stage(a, b, staged_a, staged_b);

  for (int i = 0; i < repeats; ++i) {
    Gemm().execute(SUM{1}, staged_a, staged_b, SUM{1}, staged_c);
    __syncthreads();
  }
  cublasdx::copy<Gemm, 16>(staged_c, output);
}
