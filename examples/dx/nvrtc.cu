// A product and a triangular solve, whose sizes are chosen at run time and whose kernels NVRTC compiles.
// Run it from the root of Inlay's sources. With --compile-only it needs no GPU.
#include <nvrtc.h>

#include "../support.cuh"

// The program defines M, N and K. The host learns what the launch needs by reading `needs` from the module.
constexpr char gemm_source[] = R"(
#include <inlay/dx.cuh>
namespace dx = inlay::dx;
using Gemm = decltype(dx::Size<M, N, K>() + dx::Precision<float>() + dx::Function<dx::function::MM>() +
                      dx::Arrangement<dx::col_major, dx::col_major>() + dx::Block());

__device__ unsigned needs[] = {Gemm::max_threads_per_block, dx::get_shared_storage_size_ab<Gemm>()};

extern "C" __global__ void kernel(const float* a, const float* b, float* c) {
  extern __shared__ __align__(16) dx::byte memory[];
  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<Gemm>(memory);
  const auto a_shared = dx::make_tensor(a_memory, Gemm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Gemm::get_layout_smem_b());
  dx::copy<Gemm>(dx::make_tensor(a, Gemm::get_layout_gmem_a()), a_shared);
  dx::copy<Gemm>(dx::make_tensor(b, Gemm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();
  Gemm().execute(a_shared, b_shared).partition_and_store(dx::make_tensor(c, Gemm::get_layout_gmem_c()));
})";

constexpr char trsm_source[] = R"(
#include <inlay/dx.cuh>
namespace dx = inlay::dx;
using Trsm = decltype(dx::Size<M, N>() + dx::Precision<float>() + dx::Function<dx::function::TRSM>() +
                      dx::FillMode<dx::fill_mode::lower>() + dx::Arrangement<dx::col_major, dx::col_major>() +
                      dx::Block());

__device__ unsigned needs[] = {Trsm::max_threads_per_block, dx::get_shared_storage_size<Trsm>()};

extern "C" __global__ void kernel(const float* a, const float* b, float* x) {
  extern __shared__ __align__(16) dx::byte memory[];
  const auto [a_memory, b_memory] = dx::slice_shared_memory_ab<Trsm>(memory);
  const auto a_shared = dx::make_tensor(a_memory, Trsm::get_layout_smem_a());
  const auto b_shared = dx::make_tensor(b_memory, Trsm::get_layout_smem_b());
  dx::copy<Trsm>(dx::make_tensor(a, Trsm::get_layout_gmem_a()), a_shared);
  dx::copy<Trsm>(dx::make_tensor(b, Trsm::get_layout_gmem_b()), b_shared);
  dx::copy_wait();
  Trsm().execute(a_shared, b_shared);
  __syncthreads();
  dx::copy<Trsm>(b_shared, dx::make_tensor(x, Trsm::get_layout_gmem_b()));
})";

constexpr int m = 24, n = 10, k = 18;

void check_nvrtc(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(status));
}

/// Machine code for a GPU of this compute capability, such as 90. Inlay's are the only headers that it needs.
std::string compile(const char* source, int sm) {
  const std::string text = "constexpr int M = " + std::to_string(m) + ", N = " + std::to_string(n) +
                           ", K = " + std::to_string(k) + ";" + source;
  const std::string architecture = "-arch=sm_" + std::to_string(sm);
  const char* options[] = {"-std=c++17", "-Iinclude", architecture.c_str()};

  nvrtcProgram program = nullptr;
  check_nvrtc(nvrtcCreateProgram(&program, text.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const bool compiled = nvrtcCompileProgram(program, 3, options) == NVRTC_SUCCESS;
  size_t size = 0;
  check_nvrtc(compiled ? nvrtcGetCUBINSize(program, &size) : nvrtcGetProgramLogSize(program, &size));
  std::string output(size, '\0');
  check_nvrtc(compiled ? nvrtcGetCUBIN(program, output.data()) : nvrtcGetProgramLog(program, output.data()));
  check_nvrtc(nvrtcDestroyProgram(&program));
  if (!compiled) throw std::runtime_error(output);
  std::printf("Compiled %zu bytes for sm_%d\n", size, sm);
  return output;
}

void compile_and_run(const char* source, const float* a, const float* b, float* c) {
  cudaDeviceProp gpu{};
  check_cuda(cudaGetDeviceProperties(&gpu, 0));
  const std::string code = compile(source, 10 * gpu.major + gpu.minor);

  cudaLibrary_t library = nullptr;
  cudaKernel_t kernel = nullptr;
  void* address = nullptr;
  size_t bytes = 0;
  unsigned needs[2] = {};
  check_cuda(cudaLibraryLoadData(&library, code.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  check_cuda(cudaLibraryGetKernel(&kernel, library, "kernel"));
  check_cuda(cudaLibraryGetGlobal(&address, &bytes, library, "needs"));
  check_cuda(cudaMemcpy(needs, address, sizeof(needs), cudaMemcpyDeviceToHost));

  void* arguments[] = {&a, &b, &c};
  check_cuda(cudaLaunchKernel(static_cast<const void*>(kernel), 1, needs[0], arguments, needs[1], nullptr));
  wait_for_kernels();
  check_cuda(cudaLibraryUnload(library));
}

bool gemm() {
  const Matrices<float> a(m, k), b(k, n), c(m, n);
  compile_and_run(gemm_source, a.data(), b.data(), c.data());
  return check_product("GEMM", a, b, c, sum_error<float>(k));
}

bool trsm() {
  const Matrices<float> a(m, m, dx::col_major, 1, /*diagonal=*/3), b(m, n), x(m, n);
  compile_and_run(trsm_source, a.data(), b.data(), x.data());
  return check("TRSM", b.read(), product<float>(lower_triangle(a.read()), x.read()));
}

int main(int count, char** arguments) {
  if (count == 1) return run_example(gemm, trsm);
  return run_example([&] {
    if (count > 2 || arguments[1] != std::string("--compile-only"))
      throw std::invalid_argument("the only argument is --compile-only");
    return !compile(gemm_source, 90).empty() && !compile(trsm_source, 90).empty();
  });
}
