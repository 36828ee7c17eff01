// An fp16 product across the whole GPU, timed beside cuBLAS. Its arguments are m, n and k.
#include <cstdlib>

#include "pipelined_product.cuh"

#if !defined(INLAY_SIMULATED)
#include "../cublas.cuh"
#endif

constexpr int tile_n = dx::sm_of_v<Target> == 900 ? 256 : 128;

using Gemm = decltype(dx::Size<128, tile_n, 64>() + dx::Precision<Half, Half, float>() +
                      dx::Function<dx::function::MM>() +
                      dx::Arrangement<dx::row_major, dx::col_major, dx::row_major>() + dx::Block() +
                      dx::MaxAlignment() + dx::WithPipeline() + Target());

bool race(int m, int n, int k) {
  std::printf("%d x %d x %d in fp16, summed in fp32\n", m, n, k);
  const Matrices<Half> a(m, k, dx::row_major), b(k, n), c(m, n, dx::row_major);
  const double ms = milliseconds([&] { pipelined_product<Gemm>(a, b, c); });
  bool right = check_product("Inlay", a, b, c, sum_error<float>(k), ms);

#if !defined(INLAY_SIMULATED)
  // cuBLAS is column-major, so it computes Cᵀ = Bᵀ·Aᵀ. It may round parts of a sum to fp16 unless told not
  // to.
  const Cublas cublas;
  check_cublas(cublasSetMathMode(cublas.handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
  const Matrices<Half> d(m, n, dx::row_major);
  const float one = 1, zero = 0;
  const double cublas_ms = milliseconds([&] {
    check_cublas(cublasGemmEx(cublas.handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, k, &one, b.data(), CUDA_R_16F, k,
                              a.data(), CUDA_R_16F, k, &zero, d.data(), CUDA_R_16F, n, CUBLAS_COMPUTE_32F,
                              CUBLAS_GEMM_DEFAULT));
  });
  right = check_product("cuBLAS", a, b, d, sum_error<float>(k), cublas_ms) && right;
  std::printf("Inlay runs at %.2f times cuBLAS's speed\n", cublas_ms / ms);
#endif
  return right;
}

int extent(const char* name, const std::string& text) {
  constexpr long largest = 65536;
  char* end = nullptr;
  const long value = std::strtol(text.c_str(), &end, 10);
  if (*end == '\0' && value >= 1 && value <= largest) return static_cast<int>(value);
  throw std::invalid_argument(std::string(name) + " must be a whole number from 1 to " +
                              std::to_string(largest) + ", but it is '" + text + "'");
}

int main(int count, char** arguments) {
  return run_example([&] {
    if (count == 1) return race(sized(4096, 136), sized(4096, 72), sized(4096, 136));
    if (count != 4) throw std::invalid_argument("give three arguments, m n k, or none");
    const int m = extent("m", arguments[1]), n = extent("n", arguments[2]), k = extent("k", arguments[3]);
    if (k % 8 != 0)
      throw std::invalid_argument(
          "k must be a multiple of 8, since MaxAlignment promises lines of whole 16 bytes");
    return race(m, n, k);
  });
}
