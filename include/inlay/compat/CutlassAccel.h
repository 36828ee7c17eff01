// The CutlassAccel facade over Inlay's host library: link libinlay.so. A GPU runs cuBLAS, or Inlay's own
// kernels in a file that defines AI_USE_CUTLASS. The CPU runs whatever they cannot.
#pragma once

#include <cstdint>
#include <string>

#include "../host/context.hpp"
#include "../host/options.hpp"

namespace inlay::detail::facade {

/// How a call runs.
struct Route {
  Backend backend = Backend::cublas;  ///< The first to be tried.
  Precision precision = Precision::native;
  bool may_fall_back = true;
};

INLAY_EXPORT Precision precision();
/// False, and nothing changes, if there is no such precision.
INLAY_EXPORT bool set_precision(Precision precision);

INLAY_EXPORT bool gemm(Route route, const float* a, const float* b, float* c, std::int64_t m, std::int64_t n,
                       std::int64_t k, std::string& outcome);
INLAY_EXPORT bool linear(Route route, const float* w, const float* x, const float* bias, float* y,
                         std::int64_t batch, std::int64_t in, std::int64_t out, bool relu,
                         std::string& outcome);

}  // namespace inlay::detail::facade

// NOLINTBEGIN(readability-identifier-naming, google-global-names-in-headers): CutlassAccel's names
namespace _CutlassAccel {

/// What inputs may be rounded to before they are multiplied. Sums and results stay in fp32.
enum class Precision {
  Fp32 = static_cast<int>(inlay::Precision::native),
  Tf32 = static_cast<int>(inlay::Precision::tf32),
  Fp16 = static_cast<int>(inlay::Precision::fp16),
  Bf16 = static_cast<int>(inlay::Precision::bf16),
};

/// For every thread's later calls. A process starts with Fp32. False if the value is none of the four.
inline bool SetPrecision(Precision precision) {
  return inlay::detail::facade::set_precision(static_cast<inlay::Precision>(precision));
}

inline Precision GetPrecision() { return static_cast<Precision>(inlay::detail::facade::precision()); }

// A namespace for each choice, so that the files of one program may choose differently.
#if defined(AI_USE_CUTLASS)
inline namespace on_inlay {
#define INLAY_FIRST_BACKEND inlay::Backend::inlay
#else
inline namespace on_cublas {
#define INLAY_FIRST_BACKEND inlay::Backend::cublas
#endif

/// C = A·B, where A is M × K, B is K × N and C is M × N, all row-major and tight. It returns when C is
/// complete. `detail` then says what ran, as in "cublas_tf32"; after `false`, it holds the error.
inline bool Gemm(const float* A, const float* B, float* C, std::int64_t M, std::int64_t N, std::int64_t K,
                 std::string& detail) {
  namespace facade = inlay::detail::facade;
  return facade::gemm({INLAY_FIRST_BACKEND, facade::precision()}, A, B, C, M, N, K, detail);
}

/// y = x·Wᵀ + bias, and with `relu` the greater of that and 0. W is out × in, x is batch × in, y is
/// batch × out, and bias is null or has `out` elements. Otherwise as Gemm.
inline bool LinearFused(const float* W, const float* x, const float* bias, float* y, std::int64_t batch,
                        std::int64_t in, std::int64_t out, bool relu, std::string& detail) {
  namespace facade = inlay::detail::facade;
  return facade::linear({INLAY_FIRST_BACKEND, facade::precision()}, W, x, bias, y, batch, in, out, relu,
                        detail);
}

#undef INLAY_FIRST_BACKEND

}  // namespace on_inlay or on_cublas
}  // namespace _CutlassAccel

using _CutlassAccel::Precision;
// NOLINTEND(readability-identifier-naming, google-global-names-in-headers)
