// One row-major product of 1024³, four ways: a naive kernel, a tiled one, cuBLAS and Inlay. Then the two
// libraries in each precision, and a reference card. The simulator leaves cuBLAS out, and Inlay uses the CPU.
#include <cmath>
#include <inlay/host.hpp>

#include "support.cuh"

#if !defined(INLAY_SIMULATED)
#include "cublas.cuh"
#endif

constexpr int size = sized(1024, 48);
constexpr int tile = 16;
static_assert(size % tile == 0, "These two kernels have no tests for edges.");

/// Each thread reads a whole row and a whole column from global memory.
__global__ void naive(const float* a, const float* b, float* c) {
  const int row = blockIdx.y * tile + threadIdx.y;
  const int col = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (int i = 0; i < size; ++i) sum += a[row * size + i] * b[i * size + col];
  c[row * size + col] = sum;
}

/// The block shares each tile, so there are 16 times fewer reads from global memory.
__global__ void tiled(const float* a, const float* b, float* c) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int col = blockIdx.x * tile + x;
  float sum = 0;
  for (int start = 0; start < size; start += tile) {
    a_tile[y][x] = a[row * size + start + x];
    b_tile[y][x] = b[(start + y) * size + col];
    __syncthreads();
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  c[row * size + col] = sum;
}

/// A view says its own order. The backend is named, or the call might choose cuBLAS.
template <class T, class Result>
void by_inlay(const T* a, const T* b, Result* c) {
#if defined(INLAY_SIMULATED)
  const inlay::Context context = inlay::Context::cpu();
#else
  const inlay::Context context(0);
#endif
  const auto layout = inlay::row_major(size, size);
  inlay::Options options;
  options.backend = context.has_gpu() ? inlay::Backend::inlay : inlay::Backend::cpu;
  inlay::gemm(context, 1, inlay::matrix(a, layout), inlay::matrix(b, layout), 0, inlay::matrix(c, layout),
              options);
}

#if !defined(INLAY_SIMULATED)

/// cuBLAS is column-major, so it sees each of our matrices as its transpose. Given B before A, it computes
/// Bᵀ·Aᵀ = Cᵀ, which is the row-major C. `gemm` is cublasSgemm, cublasHgemm or cublasDgemm.
template <class Scalar, class Gemm>
auto by_cublas(const Cublas& cublas, Gemm gemm) {
  return [&cublas, gemm](const auto* a, const auto* b, auto* c) {
    const Scalar one(1.f), zero(0.f);
    check_cublas(gemm(cublas.handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one,
                      reinterpret_cast<const Scalar*>(b), size, reinterpret_cast<const Scalar*>(a), size,
                      &zero, reinterpret_cast<Scalar*>(c), size));
  };
}

/// The same through cublasGemmEx, for the types that have no call of their own.
template <class Sum>
auto by_cublas_ex(const Cublas& cublas, cudaDataType input, cudaDataType output,
                  cublasComputeType_t compute) {
  return [=, &cublas](const void* a, const void* b, void* c) {
    const Sum one = 1, zero = 0;
    check_cublas(cublasGemmEx(cublas.handle, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, b, input, size,
                              a, input, size, &zero, c, output, size, compute, CUBLAS_GEMM_DEFAULT));
  };
}

#endif

/// Times and checks one way to multiply, whose sums are kept in Sum.
struct Ladder {
  template <class T, class Sum = T, class Result = T, class Multiply>
  double climb(const char* name, const Multiply& multiply) {
    const Matrices<T> a(size, size, dx::row_major), b(size, size, dx::row_major);
    const Matrices<Result> c(size, size, dx::row_major);
    const double ms = milliseconds([&] { multiply(a.data(), b.data(), c.data()); });
    // The worst case in fp16 would pass any result, so there the roundings are taken to be independent.
    const double relative = sizeof(Sum) == 2 ? std::sqrt(size) * roundoff<Sum> : sum_error<Sum>(size);
    right = check_product(name, a, b, c, relative, ms) && right;
    return ms;
  }

  bool right = true;
};

bool climb_ladder() {
  using inlay::BFloat16;
  using Int8 = signed char;
  const auto by_kernel = [](auto kernel) {
    return [kernel](const float* a, const float* b, float* c) {
      inlay::launch(kernel, {{size / tile, size / tile}, {tile, tile}}, a, b, c);
    };
  };
  Ladder ladder;

  std::printf("\n%d x %d x %d in fp32\n", size, size, size);
  const double naive_ms = ladder.climb<float>("naive", by_kernel(naive));
  const auto rung = [&](const char* name, const auto& multiply) {
    std::printf("%36s %10.1f times the naive kernel's speed\n", "",
                naive_ms / ladder.climb<float>(name, multiply));
  };
  rung("tiled (16)", by_kernel(tiled));
#if !defined(INLAY_SIMULATED)
  const Cublas cublas;
  rung("cublasSgemm", by_cublas<float>(cublas, cublasSgemm));
#endif
  rung("inlay::gemm", by_inlay<float, float>);

  std::puts("\nThe other precisions");
  ladder.climb<double>("fp64, inlay::gemm", by_inlay<double, double>);
  ladder.climb<Half, float>("fp16, inlay::gemm", by_inlay<Half, Half>);
  ladder.climb<BFloat16, float, float>("bf16 into fp32, inlay::gemm", by_inlay<BFloat16, float>);
  ladder.climb<Int8, int, int>("int8 into int32, inlay::gemm", by_inlay<Int8, int>);
#if !defined(INLAY_SIMULATED)
  ladder.climb<double>("fp64, cublasDgemm", by_cublas<double>(cublas, cublasDgemm));
  ladder.climb<Half>("fp16, cublasHgemm (sums in fp16)", by_cublas<__half>(cublas, cublasHgemm));
  if constexpr (dx::sm_of_v<Target> >= 800) {
    ladder.climb<BFloat16, float, float>(
        "bf16 into fp32, cublasGemmEx",
        by_cublas_ex<float>(cublas, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F));
  }
  ladder.climb<Int8, int, int>("int8 into int32, cublasGemmEx",
                               by_cublas_ex<int>(cublas, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I));
#endif

  std::puts(R"(
Reference card: C = alpha A B + beta C, all row-major. A is m x k, and B is k x n.
            cuBLAS                                       Inlay
  Start     cublasCreate(&handle)                        inlay::Context gpu;
  Operands  ... is handle, CUBLAS_OP_N, CUBLAS_OP_N,     A = inlay::matrix(a, inlay::row_major(m, k)),
            n, m, k, &alpha, b, n, a, k, &beta, c, n     and so for B and C
  fp32      cublasSgemm(...) on float                    inlay::gemm(gpu, alpha, A, B, beta, C) on float
  fp16      cublasHgemm(...) on __half                   The same call on __half
  fp64      cublasDgemm(...) on double                   The same call on double
  Finish    cublasDestroy(handle)                        Nothing
  In a kernel, cuBLAS has no call                        inlay::gemm(inlay::this_block(), alpha, A, B, beta, C)
)");
  return ladder.right;
}

int main() { return run_example(climb_ladder); }
