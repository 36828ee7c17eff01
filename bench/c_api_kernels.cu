// Three whole products, each written twice: on the C API's functions if LINKED, and otherwise on the headers.
// c_api_kernels.py builds them, and defines the sizes, the types and the functions' names.
// A is row-major, and B and C are column-major. Each block makes one tile of C.
#include <cuda_fp16.h>

#if !defined(LINKED)
#include <inlay/dx.cuh>
#endif

#if !defined(ORDER)
#define ORDER 4096
#define INPUT float
#define SUM float
#define ROWS 32
#define COLS 32
#define DEPTH 32
#define THREADS 128
#endif

using Byte = signed char;

extern __shared__ __align__(1024) char memory[];

__device__ inline int first_of_a(int step) { return blockIdx.x * ROWS * ORDER + step; }
__device__ inline int first_of_b(int step) { return blockIdx.y * COLS * ORDER + step; }
__device__ inline int first_of_c() { return blockIdx.y * COLS * ORDER + blockIdx.x * ROWS; }

[[maybe_unused]] constexpr int input_bytes[] = {ROWS * DEPTH * sizeof(INPUT), COLS* DEPTH * sizeof(INPUT)};

/// Copies `Lines` lines of `Bytes` each, 16 bytes at a time.
template <int Lines, int Bytes>
__device__ void copy_lines(void* to, int to_stride, const void* from, int from_stride) {
  for (int i = threadIdx.x * 16; i < Lines * Bytes; i += THREADS * 16) {
    *reinterpret_cast<uint4*>(static_cast<char*>(to) + i / Bytes * to_stride + i % Bytes) =
        *reinterpret_cast<const uint4*>(static_cast<const char*>(from) + i / Bytes * from_stride + i % Bytes);
  }
}

/// All three tiles lie densely in shared memory.
template <class Multiply>
__device__ void through_pointers(const INPUT* a, const INPUT* b, SUM* c, Multiply multiply) {
  constexpr int line = DEPTH * sizeof(INPUT);
  auto* const left = reinterpret_cast<INPUT*>(memory);
  auto* const right = reinterpret_cast<INPUT*>(memory + input_bytes[0]);
  auto* const sums = reinterpret_cast<SUM*>(memory + input_bytes[0] + input_bytes[1]);
  for (int step = 0; step < ORDER; step += DEPTH) {
    copy_lines<ROWS, line>(left, line, a + first_of_a(step), ORDER * sizeof(INPUT));
    copy_lines<COLS, line>(right, line, b + first_of_b(step), ORDER * sizeof(INPUT));
    __syncthreads();
    multiply(SUM{1}, left, right, static_cast<SUM>(step > 0), sums);
    __syncthreads();
  }
  copy_lines<COLS, ROWS * sizeof(SUM)>(c + first_of_c(), ORDER * sizeof(SUM), sums, ROWS * sizeof(SUM));
}

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)

#if defined(LINKED)

struct libmathdx_tensor_0s_0s {
  void* ptr;
};
struct libmathdx_pipeline {
  void* ptr;
};
using Tensor = libmathdx_tensor_0s_0s;
using Pipeline = libmathdx_pipeline;
#define FUNCTION extern "C" __device__ void

#if defined(POINTERS)

FUNCTION EXECUTE(SUM*, INPUT*, INPUT*, SUM*, SUM*);

KERNEL(THREADS) product(INPUT* a, INPUT* b, SUM* c, void* /*pipeline*/) {
  through_pointers(a, b, c,
                   [](SUM alpha, INPUT* x, INPUT* y, SUM beta, SUM* z) { EXECUTE(&alpha, x, y, &beta, z); });
}

#elif defined(TENSORS)

FUNCTION CREATE(Tensor);
FUNCTION LOAD_A(Tensor, Tensor);
FUNCTION LOAD_B(Tensor, Tensor);
FUNCTION WAIT();
FUNCTION EXECUTE(Tensor, Tensor, Tensor);
FUNCTION STORE(Tensor, Tensor);

KERNEL(THREADS) product(INPUT* a, INPUT* b, SUM* c, void* /*pipeline*/) {
  alignas(16) char sums[SUM_BYTES];
  CREATE({sums});
  for (int step = 0; step < ORDER; step += DEPTH) {
    LOAD_A({a + first_of_a(step)}, {memory});
    LOAD_B({b + first_of_b(step)}, {memory + input_bytes[0]});
    WAIT();
    EXECUTE({memory}, {memory + input_bytes[0]}, {sums});
    __syncthreads();
  }
  STORE({sums}, {c + first_of_c()});
}

#else

FUNCTION MAKE(Pipeline, Tensor, Tensor);
FUNCTION OPEN(Pipeline, Pipeline, char*, int*, int*);
FUNCTION CREATE(Pipeline, Tensor);
FUNCTION EXECUTE(Pipeline, Tensor);
FUNCTION STORE(Tensor, Tensor);
FUNCTION CLOSE(Pipeline);

KERNEL(1) prepare(INPUT* a, INPUT* b, SUM* /*c*/, void* pipeline) { MAKE({pipeline}, {a}, {b}); }

KERNEL(LAUNCHED) product(INPUT* /*a*/, INPUT* /*b*/, SUM* c, void* pipeline) {
  alignas(16) char sums[SUM_BYTES];
  alignas(16) char tile[TILE_BYTES];
  int row = blockIdx.x;
  int col = blockIdx.y;
  OPEN({pipeline}, {tile}, memory, &row, &col);
  CREATE({tile}, {sums});
  EXECUTE({tile}, {sums});
  STORE({sums}, {c + first_of_c()});
  CLOSE({tile});
}

#endif
#else

namespace dx = inlay::dx;

using Sized = decltype(dx::Size<ROWS, COLS, DEPTH>() + dx::Precision<INPUT, INPUT, SUM>() +
                       dx::Function<dx::function::MM>() + dx::MaxAlignment() + dx::Block() +
                       dx::BlockDim<THREADS>() + dx::SM<900, dx::arch_specific>());
constexpr dim3 grid(ORDER / ROWS, ORDER / COLS);

#if defined(PIPELINE)

using Gemm = decltype(Sized() + dx::WithPipeline());

template <class Handle>
__global__ void __launch_bounds__(Handle::max_threads_per_block)
    product(const __grid_constant__ Handle pipeline, SUM* c) {
  auto tile = pipeline.get_tile(memory, blockIdx.x, blockIdx.y);
  tile.execute([&](auto& sums) {
    sums.partition_and_store(dx::make_tensor(c + first_of_c(), Gemm::get_layout_gmem_c(inlay::Int<ORDER>{})));
  });
}

extern "C" void launch(INPUT* a, INPUT* b, SUM* c, unsigned /*shared_bytes*/) {
  static const auto pipeline = dx::suggest_pipeline<STAGES, Gemm, dx::internal_accumulator, dx::STRATEGY>(
      dx::make_gmem_tensor<dx::row_major>(a, ORDER, ORDER),
      dx::make_gmem_tensor<dx::col_major>(b, ORDER, ORDER));
  inlay::launch(product<decltype(pipeline->get_device_handle())>,
                {grid, pipeline->get_block_dim(), pipeline->buffer_size()}, pipeline->get_device_handle(), c);
}

#else

using Gemm = Sized;

KERNEL(THREADS) product(INPUT* a, INPUT* b, SUM* c) {
#if defined(POINTERS)
  through_pointers(a, b, c, [](auto... operands) { Gemm().execute(operands...); });
#else
  constexpr inlay::Int<ORDER> leading;
  auto left = dx::make_tensor(reinterpret_cast<INPUT*>(memory), Gemm::suggest_layout_smem_a());
  auto right =
      dx::make_tensor(reinterpret_cast<INPUT*>(memory + input_bytes[0]), Gemm::suggest_layout_smem_b());
  auto sums = Gemm::suggest_accumulator();
  for (int step = 0; step < ORDER; step += DEPTH) {
    dx::copy<Gemm, 16>(dx::make_tensor(a + first_of_a(step), Gemm::get_layout_gmem_a(leading)), left);
    dx::copy<Gemm, 16>(dx::make_tensor(b + first_of_b(step), Gemm::get_layout_gmem_b(leading)), right);
    dx::copy_wait();
    Gemm().execute(left, right, sums);
    __syncthreads();
  }
  sums.partition_and_store(dx::make_tensor(c + first_of_c(), Gemm::get_layout_gmem_c(leading)));
#endif
}

extern "C" void launch(INPUT* a, INPUT* b, SUM* c, unsigned shared_bytes) {
  inlay::launch(product, {grid, THREADS, shared_bytes}, a, b, c);
}

#endif
#endif
