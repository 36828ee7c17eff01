#include "cli/bench/cufft.hpp"

#if INLAY_WITH_CUDA && __has_include(<cufft.h>)

#include <cufft.h>

#include <memory>

#include "cuda/library.hpp"
#include "text/text.hpp"

#define INLAY_FFT_FUNCTIONS(X) \
  X(cufftPlan1d)               \
  X(cufftDestroy)              \
  X(cufftSetStream)            \
  X(cufftExecC2C)              \
  X(cufftExecZ2Z)

namespace inlay::cli::bench {
namespace {

struct FftTable {
  INLAY_FFT_FUNCTIONS(INLAY_FUNCTION_POINTER)
};

const FftTable& cufft() {
  static const FftTable loaded = [] {
    FftTable table;
    cuda::Library library("cuFFT", detail::text("libcufft.so.{}", CUFFT_VER_MAJOR), "INLAY_CUFFT_LIBRARY");
    INLAY_FFT_FUNCTIONS(INLAY_BIND_FUNCTION)
    if (!library.status().loaded()) throw Error(library.status().failure);
    return table;
  }();
  return loaded;
}

void check_cufft(cufftResult status, const char* action) {
  if (status == CUFFT_SUCCESS) return;
  throw Error(detail::text("cuFFT cannot {}: status {}", action, static_cast<int>(status)));
}

}  // namespace

Work cufft_of_columns(const Gpu& gpu, const Operand& operand) {
  const bool is_double = operand.type.real == Real::fp64;
  cufftHandle plan = 0;
  check_cufft(cufft().cufftPlan1d(&plan, static_cast<int>(operand.rows), is_double ? CUFFT_Z2Z : CUFFT_C2C,
                                  static_cast<int>(operand.cols * operand.batch)),
              "make a plan");
  const std::shared_ptr<void> owner(nullptr,
                                    [plan, destroy = cufft().cufftDestroy](void*) { destroy(plan); });
  check_cufft(cufft().cufftSetStream(plan, gpu.stream()), "take a stream");
  return [owner, plan, is_double, data = operand.data] {
    auto* const singles = static_cast<cufftComplex*>(data);
    auto* const doubles = static_cast<cufftDoubleComplex*>(data);
    check_cufft(is_double ? cufft().cufftExecZ2Z(plan, doubles, doubles, CUFFT_FORWARD)
                          : cufft().cufftExecC2C(plan, singles, singles, CUFFT_FORWARD),
                "transform");
  };
}

}  // namespace inlay::cli::bench

#else

namespace inlay::cli::bench {

Work cufft_of_columns(const Gpu&, const Operand&) { throw Error("Inlay was built without cuFFT"); }

}  // namespace inlay::cli::bench

#endif
